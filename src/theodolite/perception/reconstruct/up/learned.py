"""GeoCalib's opinion of up, for users who have installed it."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import about_up, unit
from theodolite.perception.reconstruct.up.view import View, independent, varied

MOST_FRAMES = 3
SIDE = 640
LEAST_SPREAD = np.radians(1.5)  # its own figure leaves out the errors that all of its pixels share
ASTRAY = 0.1


class Opinions(NamedTuple):
    ups: Array  # in the world, one for each frame that it saw
    spreads: Array  # standard deviations, in radians
    worth: float

    def log_ratio(self, ups: Array) -> Array:
        """The evidence for each up, by Student's t on the sphere."""
        squares = 2 * (1 - ups @ self.ups.T) / self.spreads**2
        return self.worth * np.log(ASTRAY + (1 - ASTRAY) * 2 / self.spreads**2 / (1 + squares / 4) ** 3).mean(axis=1)

    def centre(self) -> Array:
        return unit(self.spreads**-2 @ self.ups)


def installed() -> bool:
    return find_spec("geocalib") is not None


def ask(views: Sequence[View], rough_up: Array) -> tuple[Opinions | None, list[str]]:
    """It learnt from pictures that roll by less than 45°, so `rough_up` says which way round to show each."""
    try:
        network = _network()
    except Exception as error:  # a download, an unpickling or another package's import, each with its own errors
        cause = (str(error).splitlines() or [type(error).__name__])[0].rstrip(".")
        return None, [f"GeoCalib is installed but could not be loaded ({cause}), so up was found without it."]
    few = varied(views, MOST_FRAMES)
    rows = np.array([_opinion(network, _upright_pinhole(view.within(SIDE), rough_up)) for view in few])
    rows = rows[np.isfinite(rows).all(axis=1) & (rows[:, 3] > 0)]  # it gives a spread of 0 where it has none
    if not len(rows):
        return None, []
    return Opinions(rows[:, :3], np.hypot(rows[:, 3], LEAST_SPREAD), min(len(rows), independent(few))), []


@cache
def _network() -> Any:
    import geocalib  # type: ignore[import-not-found, unused-ignore]

    from theodolite.perception.networks import device

    return geocalib.GeoCalib().to(device())


def _opinion(network: Any, view: View) -> Array:
    import torch

    from theodolite.perception.networks import device

    image = torch.from_numpy(view.colour).to(device()).permute(2, 0, 1) / 255
    result = network.calibrate(image, priors={"focal": torch.tensor(float(view.camera.fy), device=device())})
    # What it calls gravity points up: (0, -1, 0) for a level camera.
    up = result["gravity"].vec3d[0].cpu().numpy()
    return np.append(view.rotation @ up, float(result["gravity_uncertainty"]))


def _upright_pinhole(view: View, up: Array) -> View:
    """The picture as GeoCalib takes it to be: the right way up, with square pixels, centred and undistorted."""
    x, y, _ = up @ view.rotation
    quarters = round(np.arctan2(x, -y) / (np.pi / 2))
    width, height = (view.camera.width, view.camera.height)[:: -1 if quarters % 2 else 1]
    ideal = Camera(width, height, view.camera.fy, view.camera.fy, (width - 1) / 2, (height - 1) / 2)
    turn = np.eye(4)
    turn[:3, :3] = about_up(quarters * np.pi / 2)
    pixels = view.camera.project(ideal.unproject(np.ones((height, width))) @ turn[:3, :3].T).astype(np.float32)
    colour = cv2.remap(view.colour, pixels[..., 0], pixels[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return View(colour, ideal, view.world_from_camera @ turn)
