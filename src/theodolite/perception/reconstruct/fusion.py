"""All the frames together: one coloured cloud, and the few frames that cover it."""

from collections.abc import Sequence

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.clouds import voxel_keys, voxel_means
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.threads import in_threads

CLOUD = np.dtype([("xyz", "<f4", 3), ("rgb", "u1", 3)])
CELL_M = 0.02
FRAMES_AT_ONCE = 32
FEWEST_KEY_FRAMES, MOST_KEY_FRAMES = 12, 32


def fuse(maps: Sequence[DepthMap], colours: Sequence[Array], cell: float = CELL_M) -> Array:
    """One point for each cube of side `cell`, in which near views count for more than far ones."""
    fused = np.zeros((7, 0), np.float32)
    for start in range(0, len(maps), FRAMES_AT_ONCE):
        chunk = range(start, min(start + FRAMES_AT_ONCE, len(maps)))
        fused = np.hstack([fused, *in_threads(lambda i: _coloured_points(maps[i], colours[i]), chunk)])
        means, weights = voxel_means(fused[:3].T, cell, fused[:6].T, fused[6])
        fused = np.vstack([means.T, weights], dtype=np.float32)
    values = fused[:6].T
    cloud = np.empty(len(values), CLOUD)
    cloud["xyz"], cloud["rgb"] = values[:, :3], values[:, 3:]
    return cloud


def key_frames(maps: Sequence[DepthMap], colours: Sequence[Array]) -> list[int]:
    """Greedily, the frame that adds most: surface not yet seen twice or so, seen from near, in a sharp picture."""
    cubes, worth = zip(*in_threads(lambda i: _worth(maps[i], colours[i]), range(len(maps))), strict=True)
    _, cube = np.unique(np.concatenate(cubes), return_inverse=True)
    frame, value = np.repeat(np.arange(len(maps)), list(map(len, cubes))), np.concatenate(worth)
    typical = np.median(np.bincount(frame, value, len(maps)))
    wanted = np.ones(len(cube))
    chosen: list[int] = []
    while len(chosen) < min(len(maps), MOST_KEY_FRAMES):
        gain = np.bincount(frame, value * wanted[cube], len(maps))
        gain[chosen] = -1
        if len(chosen) >= FEWEST_KEY_FRAMES and gain.max() < 0.2 * typical:
            break
        chosen.append(int(np.argmax(gain)))
        wanted[cube[frame == chosen[-1]]] *= 0.4
    return chosen


def _worth(depth_map: DepthMap, colour: Array) -> tuple[Array, Array]:
    """The cubes that a frame sees, and what its view of each is worth."""
    points = depth_map.sample(40)
    keys, first = np.unique(voxel_keys(points, 0.2), return_index=True)
    sharpness = cv2.Laplacian(colour[::2, ::2, 1], cv2.CV_32F).std() + 1
    return keys, sharpness**0.5 / (1 + (np.linalg.norm(points[first] - depth_map.position, axis=1) / 2.5) ** 4)


def _coloured_points(depth_map: DepthMap, colour: Array) -> Array:
    """Columns of point, colour and weight."""
    step = max(1, round(max(depth_map.depth.shape) / 160))
    depth = depth_map.depth[::step, ::step].copy()
    # A pixel that is far from both of its neighbours along a row or a column hangs between two surfaces.
    keep = depth > 0
    for grid, kept in ((depth, keep), (depth.T, keep.T)):
        jump = np.abs(np.diff(grid, axis=0)) > 0.06 * grid[1:]
        kept[1:-1] &= ~(jump[1:] & jump[:-1])
    at = np.flatnonzero(keep)
    depth, (rows, columns) = depth.take(at), np.divmod(at, keep.shape[1])
    pose, rays = depth_map.world_from_camera.astype(np.float32), depth_map.camera.ray_grid(step).reshape(-1, 3)
    points = pose[:3, :3] @ rays.take(at, axis=0).T * depth + pose[:3, 3:]
    rgb = colour.reshape(-1, 3).take(step * (rows * colour.shape[1] + columns), axis=0)
    return np.vstack([points, rgb.T, 1 / depth_map.noise(depth) ** 2], dtype=np.float32)
