"""Geometry on plain arrays of one world. Points that are NaN are left out."""

from typing import Any

import numpy as np

from theodolite.geometry import Array, poses
from theodolite.geometry.bearings import bearing_deg
from theodolite.geometry.boxes import Box, upright_box

_PLANE_TRIES, _PLANE_SAMPLE = 200, 2000


class Geometry:
    def centre(self, points: Array) -> Array:
        """The median of the points: a centre of the surface that was seen."""
        return np.median(_known(points), axis=0)

    def distance(self, a: Array, b: Array) -> float:
        """Between two points, or the nearest two of two sets of points. One stray point can shorten it."""
        from scipy.spatial import KDTree

        few, many = sorted([_known(a), _known(b)], key=len)
        tree = KDTree(many, compact_nodes=False, balanced_tree=False)
        bound = tree.query(few[:: 1 + len(few) // 200])[0].min()
        return float(min(bound, tree.query(few, distance_upper_bound=bound)[0].min()))

    def box(self, points: Array) -> Box:
        """The upright box round them: .centre, .size (longer level side, shorter, height), .top, .bottom, .axes."""
        return upright_box(_known(points))

    def angle(self, a: Array, b: Array) -> float:
        """Between two vectors, in degrees."""
        return poses.angle_between_deg(np.asarray(a, float), np.asarray(b, float))

    def bearing(self, at: Array, facing: Array, target: Array) -> float:
        """For someone at one point who faces another: the level angle to a third, -180 to 180, right positive."""
        (x, y, _), (u, v, _) = (self.centre(point) - self.centre(at) for point in (facing, target))
        if not (np.hypot(x, y) and np.hypot(u, v)):
            raise ValueError("There is no bearing to a point straight above or below the observer.")
        return bearing_deg(u * x + v * y, u * y - v * x)

    def plane(self, points: Array, within: float = 0.02) -> tuple[Array, Array]:
        """A point on the plane that most of the points lie on, and its normal."""
        known, random = _known(points), np.random.default_rng(0)
        sample = known[:: 1 + len(known) // _PLANE_SAMPLE]
        a, b, c = sample[random.integers(len(sample), size=(3, _PLANE_TRIES))]
        normals = poses.unit(np.cross(b - a, c - a))
        near = (np.abs(sample @ normals.T - np.vecdot(a, normals)) < within) & normals.any(axis=1)
        if not len(on := sample[near[:, np.argmax(near.sum(axis=0))]]):
            raise ValueError("These points span no plane.")
        normal = np.linalg.svd(on - on.mean(axis=0), full_matrices=False)[2][-1]
        return on.mean(axis=0), normal * (1 if normal[2] >= 0 else -1)

    def to_camera(self, pose: Array, points: Array) -> Array:
        """World points in the axes of the camera with this pose: x right, y down, z forward."""
        return poses.transform(poses.invert(np.asarray(pose, float)), np.asarray(points, float))


def _known(points: Any) -> Array:
    if (array := np.asarray(points, float)).shape[-1:] != (3,):
        raise ValueError(f"Points have the shape (..., 3), not {array.shape}. For a mask's, use world.points_of(mask).")
    if not len(known := array[np.isfinite(array).all(axis=-1)]):
        raise ValueError("There is no point with depth among these.")
    return known
