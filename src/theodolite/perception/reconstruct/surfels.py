"""Small patches of surface, each with the direction that it faces."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.clouds import voxel_means
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import unit

CELL_M = 0.05


class Surfels(NamedTuple):
    """One for each cube of side CELL_M, so that counts measure area and not how long the camera lingered."""

    points: Array
    normals: Array  # towards the cameras that saw them
    noise: Array  # of the depth that they came from


def surfels(maps: Sequence[DepthMap]) -> Surfels:
    patches = np.vstack([np.zeros((0, 7), np.float32), *map(_patches, maps)])
    means, _ = voxel_means(patches[:, :3], CELL_M, patches, patches[:, 6] ** -2.0)
    flat = np.linalg.norm(means[:, 3:6], axis=1) > 0.85
    return Surfels(means[flat, :3], unit(means[flat, 3:6]), means[flat, 6])


def _patches(depth_map: DepthMap) -> Array:
    """Rows of point, normal and noise. Inverse depth is linear across a plane, so averaging it keeps planes flat."""
    step = max(1, round(max(depth_map.depth.shape) / 240))
    sampled = depth_map.depth[::step, ::step]
    known = (sampled > 0).astype(np.float32)
    inverse = known / np.maximum(sampled, 1e-3)
    share = cv2.blur(known, (3, 3))[::3, ::3]
    inverse = cv2.blur(inverse, (3, 3))[::3, ::3] / np.maximum(share, 1e-3)
    depth = np.where(share > 0.95, 1 / np.maximum(inverse, 1e-3), 0)
    points = depth_map.camera.unproject(np.ones_like(depth_map.depth), 3 * step) * depth[..., None]

    middle, left, right, above, below = (
        np.s_[1:-1, 1:-1],
        np.s_[1:-1, :-2],
        np.s_[1:-1, 2:],
        np.s_[:-2, 1:-1],
        np.s_[2:, 1:-1],
    )
    bend = np.abs(inverse[left] + inverse[right] - 2 * inverse[middle])
    bend += np.abs(inverse[above] + inverse[below] - 2 * inverse[middle])
    nearest = np.minimum.reduce([depth[part] for part in (middle, left, right, above, below)])
    smooth = (nearest > 0) & (bend < 0.012)
    normals = unit(np.cross((points[below] - points[above])[smooth], (points[right] - points[left])[smooth]))
    rotation = depth_map.world_from_camera[:3, :3]
    placed = points[middle][smooth] @ rotation.T + depth_map.position
    return np.column_stack([placed, normals @ rotation.T, depth_map.noise(depth[middle][smooth])])
