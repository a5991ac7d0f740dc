"""Flat shapes and boxes in a camera's picture, cut off where they leave it."""

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.scene.state import Instance
from theodolite.scene.store import Draft

# The corners of each face in turn, as Box.corners numbers them: the low and the high face along each axis.
FACES = np.array([[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]])
_LATTICE = (np.indices((4, 4, 4)).reshape(3, -1).T - 1.5) / 3.4


def view_planes(camera: Camera) -> Array:
    """The normals (3, 4) of the sides of the field of view, a little widened, pointing inwards."""
    across, down = 0.55 * camera.width / camera.fx, 0.55 * camera.height / camera.fy
    return np.array([[1, 0, across], [-1, 0, across], [0, 1, down], [0, -1, down]]).T


def clipped(corners: Array, planes: Array) -> Array:
    """What is in view of a convex polygon or a segment (n, 3) in camera axes; perhaps no corners at all."""
    inside = corners @ planes >= 0
    if not inside.any(axis=0).all():
        return corners[:0]
    for normal in planes.T[~inside.all(axis=0)]:
        sides, kept = (corners @ normal).tolist(), []
        for i, side in enumerate(sides):
            if (side >= 0) != (sides[i - 1] >= 0):
                kept.append(corners[i] + (corners[i - 1] - corners[i]) * (side / (side - sides[i - 1])))
            if side >= 0:
                kept.append(corners[i])
        corners = np.reshape(kept, (-1, 3))
    return corners[corners[:, 2] > 1e-4]


def samples(scene: Draft, thing: Instance) -> Array:
    """64 points spread over a thing: its own if it has any, else through its box."""
    if thing.points:
        points = scene.blobs.array(thing.points)
        return points[np.arange(len(_LATTICE)) * len(points) // len(_LATTICE)]
    return thing.box.centre + (_LATTICE * thing.box.size) @ thing.box.axes.T
