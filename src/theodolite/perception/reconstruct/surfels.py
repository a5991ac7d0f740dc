"""Small patches of surface, each with the direction that it faces."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.clouds import voxel_means
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import unit
from theodolite.perception.threads import in_threads

CELL_M = 0.05


class Surfels(NamedTuple):
    """One for each cube of side CELL_M, so that counts measure area and not how long the camera lingered."""

    points: Array
    normals: Array  # towards the cameras that saw them
    noise: Array  # of the depth that they came from


def surfels(maps: Sequence[DepthMap]) -> Surfels:
    patches = np.hstack([np.zeros((7, 0), np.float32), *in_threads(_patches, maps)], dtype=float).T
    means, _ = voxel_means(patches[:, :3], CELL_M, patches, 1 / patches[:, 6] ** 2)
    flat = np.linalg.norm(means[:, 3:6], axis=1) > 0.85
    return Surfels(means[flat, :3], unit(means[flat, 3:6]), means[flat, 6])


def _patches(depth_map: DepthMap) -> Array:
    """Columns of point, normal and noise. Inverse depth is linear across a plane, so its mean keeps planes flat."""
    step = max(1, round(max(depth_map.depth.shape) / 240))
    sampled = depth_map.depth[::step, ::step].copy()
    known = (sampled > 0).astype(np.float32)
    inverse = known / np.maximum(sampled, 1e-3)
    share = cv2.blur(known, (3, 3))[::3, ::3]
    inverse = cv2.blur(inverse, (3, 3))[::3, ::3] / np.maximum(share, 1e-3)
    depth = np.where(share > 0.95, 1 / np.maximum(inverse, 1e-3), 0)
    points = np.multiply(depth_map.camera.ray_grid(3 * step).transpose(2, 0, 1), depth, order="C")

    middle, left, right, above, below = (
        np.s_[..., 1:-1, 1:-1],
        np.s_[..., 1:-1, :-2],
        np.s_[..., 1:-1, 2:],
        np.s_[..., :-2, 1:-1],
        np.s_[..., 2:, 1:-1],
    )
    bend = np.abs(inverse[left] + inverse[right] - 2 * inverse[middle])
    bend += np.abs(inverse[above] + inverse[below] - 2 * inverse[middle])
    nearest = np.minimum.reduce([depth[part] for part in (middle, left, right, above, below)])
    smooth = np.flatnonzero((nearest > 0) & (bend < 0.012))
    (a, b, c), (x, y, z) = points[below] - points[above], points[right] - points[left]
    found = np.stack([*points[middle], b * z - c * y, c * x - a * z, a * y - b * x, depth_map.noise(depth[middle])])
    found, rotation = found.reshape(7, -1).take(smooth, axis=1), depth_map.world_from_camera[:3, :3]
    normals = found[3:6] / np.maximum(np.linalg.norm(found[3:6], axis=0), 1e-12)
    return np.vstack([rotation @ found[:3] + depth_map.position[:, None], rotation @ normals, found[6]])
