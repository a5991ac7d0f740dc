"""Quarter turns, anticlockwise as `numpy.rot90` makes them, that bring a sideways frame and its camera upright."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from theodolite.capture.grids import Grids, Intrinsics, Lens
from theodolite.capture.images import colour_size, orientation
from theodolite.capture.model import Shot
from theodolite.geometry import Array
from theodolite.geometry.camera import Camera

_BY_EXIF = {8: 1, 3: 2, 6: 3}
_OLD_FROM_TURNED = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


def turns_by_gravity(poses: Sequence[Array | None], up: Array) -> int:
    """One turn for the whole capture. Frames that look straight down or up have no say."""
    x, y, _ = sum((up @ pose[:3, :3] for pose in poses if pose is not None), np.array([0.0, -0.1, 0.0]))
    return int(np.argmax([-y, x, y, -x]))


def stored_grid(photo: Path, stated: tuple[float, float] | None) -> tuple[tuple[int, int], int]:
    """The (width, height) that a pose and a camera of the `stated` size were found for, and the turns from there.

    COLMAP and nerfstudio ignore the EXIF orientation. A size of the upright shape shows that another program did not.
    """
    (width, height), turns = colour_size(photo), _BY_EXIF.get(orientation(photo), 0)
    if turns % 2 == 0:
        return (width, height), turns
    applied = stated and width != height and (stated[0] > stated[1]) == (width > height)
    return ((width, height), 0) if applied else ((height, width), turns)


def turned(shot: Shot, turns: int) -> Shot:
    """The camera and pose for the shot's pictures, once they have been turned."""
    pose = shot.world_from_camera
    return replace(
        shot,
        camera=shot.camera and _turned_camera(shot.camera, turns),
        world_from_camera=None if pose is None else pose @ np.linalg.matrix_power(_OLD_FROM_TURNED, turns),
    )


def given_camera(given: Intrinsics, stored: tuple[int, int], turns: int, distortion: tuple[float, ...] = ()) -> Camera:
    """The user's values on the stored grid. Their centre tells whether they were meant for it or the upright one."""
    lens, upright = Lens.given(given), stored[::-1]
    if turns % 2 and lens.off_centre(upright) < lens.off_centre(stored):
        return replace(_turned_camera(Grids(upright).place(lens)[0], 4 - turns), distortion=distortion)
    return replace(Grids(stored).place(lens)[0], distortion=distortion)


def _turned_camera(camera: Camera, turns: int) -> Camera:
    for _ in range(turns):
        terms = camera.distortion and (*camera.distortion[:2], -camera.distortion[3], *camera.distortion[2::2])
        last = camera.width - 1
        camera = Camera(camera.height, camera.width, camera.fy, camera.fx, camera.cy, last - camera.cx, terms)
    return camera
