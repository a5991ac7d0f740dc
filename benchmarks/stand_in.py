"""Stands in for Depth Anything 3's two forward passes on posed RGB-D captures.

It answers with the sensor's depth and poses, spoilt in the ways that the network's are, and so tests what comes after
the network. The sizes of its errors are chosen, not measured: no figure that it yields is the network's accuracy.
"""

import hashlib
import tempfile
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from theodolite import Scene
from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import invert, rigid
from theodolite.perception.reconstruct.da3 import passes, weights
from theodolite.perception.reconstruct.da3.passes import Look, View
from theodolite.perception.reconstruct.da3.presets import Model
from theodolite.scene import frames
from theodolite.scene.store import Draft, load

LEAST_LIKENESS = 0.95


@dataclass(frozen=True)
class Errors:
    """Standard deviations. Those with no unit are shares of the depth or of the focal length."""

    pixel: float = 0.002
    smooth: float = 0.01
    focal: float = 0.015  # once for each pass, and a third as much again for each frame
    turn_deg: float = 0.3  # about each axis
    shift: float = 0.005  # along each axis
    edge_pixels: float = 1.2
    metric_frame: float = 0.04
    metric_bias: float = 0.03  # not random: the metric pass is this much too far in every frame


EXACT = Errors(0, 0, 0, 0, 0, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Truth:
    capture: int
    file: str
    colour: Array
    depth_map: DepthMap


class StandIn:
    """Knows each picture by its looks, at any size and turned by any quarter. It makes up the geometry of others.

    `wrong` are indices into `truths` of frames that get a grossly wrong pose, with nothing to show for it.
    """

    def __init__(
        self, *captures: Path | str, errors: Errors | None = None, wrong: Collection[int] = (), seed: int = 0
    ) -> None:
        self.errors, self.wrong, self.seed = errors or Errors(), wrong, seed
        self.truths = [truth for number, capture in enumerate(captures) for truth in measured(capture, number)]
        self.calls: list[tuple[str, int, bool]] = []  # the checkpoint, how many pictures, and whether with cameras
        self._looks = np.array([[_looks(np.rot90(t.colour, turns)) for turns in range(4)] for t in self.truths])

    @contextmanager
    def installed(self) -> Iterator[None]:
        identity = (uuid.uuid4().hex,)  # so that the cache never gives these answers to anyone else
        with (
            mock.patch.multiple(passes, run_geometry=self.run_geometry, run_metric=self.run_metric),
            mock.patch.multiple(weights, provide=lambda *_: None, identity=lambda _: identity),
        ):
            yield

    def run_geometry(self, model: Model, pictures: Sequence[Array], cameras: Array | None) -> list[View]:
        self.calls.append((model.checkpoint, len(pictures), cameras is not None))
        rng, errors = self._random(pictures), self.errors
        unit, focal_error = np.exp(rng.uniform(-1.5, 1.5)), rng.normal(0, errors.focal) * (cameras is None)
        worlds: dict[int, Array] = {}
        views = []
        for picture in pictures:
            number, truth = self.truth_of(picture)
            capture = self.truths[number].capture if number is not None else -1 - len(views)
            if capture not in worlds:  # unrelated rooms land on top of each other
                worlds[capture] = _jolt(rng, 60, 0.5) @ invert(truth.world_from_camera)
            depth, confidence = self._spoilt(truth.depth, rng)
            reach = float(np.median(depth))
            pose = worlds[capture] @ truth.world_from_camera @ _jolt(rng, errors.turn_deg, errors.shift * reach)
            if number in self.wrong:
                turn = Rotation.from_euler("y", rng.choice([-1, 1]) * rng.uniform(30, 150), degrees=True)
                pose = pose @ rigid(turn.as_matrix(), rng.normal(0, 0.3 * reach, 3))
            pose[:3, 3] /= unit
            focal = np.array([truth.camera.fx, truth.camera.fy]) * (1 + focal_error + rng.normal(0, errors.focal / 3))
            views.append(View(depth / np.float32(unit), confidence, invert(pose), focal))
        return views

    def run_metric(self, model: Model, picture: Array) -> Look:
        self.calls.append((model.checkpoint, 1, False))
        rng, (_, truth) = self._random([picture, picture]), self.truth_of(picture)
        error = (1 + self.errors.metric_bias) * np.exp(rng.normal(0, self.errors.metric_frame))
        canonical = self._spoilt(truth.depth, rng)[0] * error * 600 / (truth.camera.fx + truth.camera.fy)
        return Look(canonical.astype(np.float32), np.zeros(canonical.shape, bool))

    def truth_of(self, picture: Array) -> tuple[int | None, DepthMap]:
        """Which of `truths` it is, and what the sensor measured, on the picture's grid."""
        height, width = picture.shape[:2]
        likeness = self._looks @ _looks(picture)
        number, turns = np.unravel_index(np.argmax(likeness), likeness.shape)
        if likeness.max() < LEAST_LIKENESS:
            camera = Camera(width, height, 0.8 * width, 0.8 * width, (width - 1) / 2, (height - 1) / 2)
            return None, DepthMap(np.full((height, width), 2, np.float32), camera, np.eye(4))
        truth = self.truths[number].depth_map
        for _ in range(turns):
            truth = quarter_turned(truth)
        depth = cv2.resize(truth.depth, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        return int(number), DepthMap(depth, truth.camera.resized(width, height), truth.world_from_camera)

    def _spoilt(self, measured: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Depth with no holes, and a confidence that falls towards the middle of those that were filled."""
        errors = self.errors
        gaps, nearest = ndimage.distance_transform_edt(measured == 0, return_indices=True)
        depth = measured[tuple(nearest)]
        if errors.edge_pixels:
            depth = cv2.GaussianBlur(depth, (0, 0), errors.edge_pixels)
        smooth = cv2.resize(rng.normal(0, errors.smooth, (4, 4)), depth.shape[::-1], interpolation=cv2.INTER_CUBIC)
        depth = depth * np.exp(smooth + errors.pixel * rng.standard_normal(depth.shape, np.float32))
        return depth.astype(np.float32), (1 + 8 * np.exp(-gaps / 4) / np.sqrt(depth)).astype(np.float32)

    def _random(self, pictures: Sequence[Array]) -> np.random.Generator:
        digest = hashlib.sha256(b"".join(picture[::16, ::16].tobytes() for picture in pictures)).digest()
        return np.random.default_rng([self.seed, *digest[:8]])


def quarter_turned(view: DepthMap) -> DepthMap:
    """The same view with its picture turned as `np.rot90` turns it. Lens distortion is dropped."""
    old = view.camera
    camera = Camera(old.height, old.width, old.fy, old.fx, old.cy, old.width - 1 - old.cx)
    axes = rigid(np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]), np.zeros(3))
    return DepthMap(np.ascontiguousarray(np.rot90(view.depth)), camera, view.world_from_camera @ axes)


def measured(capture: Path | str, number: int = 0) -> list[Truth]:
    """From a scene, in which the depth is registered to the colour and the world is level."""
    with tempfile.TemporaryDirectory() as folder:
        Scene(folder).recon(str(capture))
        scene = Draft(Path(folder), load(Path(folder)))
        return [
            Truth(number, scene.state.frames[i].file, np.array(frames.colour(scene, i).convert("RGB")), depth_map)
            for i in frames.depth_frames(scene)
            for depth_map in [frames.depth_map(scene, i)]
        ]


def _looks(picture: Array) -> Array:
    small = cv2.resize(np.ascontiguousarray(picture), (24, 24), interpolation=cv2.INTER_AREA).ravel().astype(float)
    return (small - small.mean()) / max(np.linalg.norm(small - small.mean()), 1e-6)


def _jolt(rng: np.random.Generator, degrees: float, length: float) -> Array:
    return rigid(Rotation.from_rotvec(rng.normal(0, degrees, 3), degrees=True).as_matrix(), rng.normal(0, length, 3))
