"""Writes a room as an RGB-D scan in the 7-Scenes layout."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from theodolite.geometry import Array
from theodolite.synthetic.model import Room
from theodolite.synthetic.noise import noisy_depth, noisy_pose
from theodolite.synthetic.render import View, render
from theodolite.synthetic.walk import scan_camera

__all__ = ["scan_camera", "write_scan"]


def write_scan(
    room: Room,
    folder: Path | str,
    *,
    width: int = 640,
    noise: float = 0.0,
    scale: float = 1.0,
    seed: int = 0,
    capture_from_world: Array | None = None,
    moments: Sequence[Room] = (),
) -> list[View]:
    """Writes one frame for each of the room's cameras and returns the views free of noise.

    `noise` scales the errors in depth and pose, with 1 for a Kinect. `scale` multiplies every length, as a
    badly calibrated sensor does. `capture_from_world` moves the written poses into another world, such as
    one that is not level. `moments` are the room as it is in each frame, if things move.
    """
    if noise < 0:
        raise ValueError(f"Noise must be 0 or more, not {noise}.")
    folder, camera, rng = Path(folder), scan_camera(width), np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    intrinsics = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    np.savetxt(folder / "camera-intrinsics.txt", intrinsics)
    views = []
    for number, world_from_camera in enumerate(room.cameras):
        view = render(moments[number] if moments else room, world_from_camera, camera)
        millimetres = np.rint(noisy_depth(view.depth, camera, noise, rng) * scale * 1000)
        millimetres[millimetres >= 65535] = 0
        pose = noisy_pose(world_from_camera, noise, rng)
        pose[:3, 3] *= scale
        name = f"frame-{number:06d}"
        Image.fromarray(view.colour).save(folder / f"{name}.color.png", compress_level=1)
        Image.fromarray(millimetres.astype(np.uint16)).save(folder / f"{name}.depth.png", compress_level=1)
        np.savetxt(folder / f"{name}.pose.txt", pose if capture_from_world is None else capture_from_world @ pose)
        views.append(view)
    return views
