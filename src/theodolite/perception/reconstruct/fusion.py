"""All the frames together: one coloured cloud, and the few frames that cover it."""

from collections.abc import Sequence

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.clouds import voxel_keys, voxel_means
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import transform

CLOUD = np.dtype([("xyz", "<f4", 3), ("rgb", "u1", 3)])
CELL_M = 0.02
FRAMES_AT_ONCE = 32
FEWEST_KEY_FRAMES, MOST_KEY_FRAMES = 12, 32


def fuse(maps: Sequence[DepthMap], colours: Sequence[Array], cell: float = CELL_M) -> Array:
    """One point for each cube of side `cell`, in which near views count for more than far ones."""
    values, weights = np.zeros((0, 6), np.float32), np.zeros(0)
    for start in range(0, len(maps), FRAMES_AT_ONCE):
        chunk = slice(start, start + FRAMES_AT_ONCE)
        new_values, new_weights = zip(*map(_coloured_points, maps[chunk], colours[chunk]), strict=True)
        values, weights = np.vstack([values, *new_values]), np.concatenate([weights, *new_weights])
        values, weights = voxel_means(values[:, :3], cell, values, weights)
    cloud = np.empty(len(values), CLOUD)
    cloud["xyz"], cloud["rgb"] = values[:, :3], values[:, 3:]
    return cloud


def key_frames(maps: Sequence[DepthMap], colours: Sequence[Array]) -> list[int]:
    """Greedily, the frame that adds most: surface not yet seen twice or so, seen from near, in a sharp picture."""
    cubes, worth = [], []
    for depth_map, colour in zip(maps, colours, strict=True):
        points = depth_map.sample(40)
        keys, first = np.unique(voxel_keys(points, 0.2), return_index=True)
        sharpness = cv2.Laplacian(colour[::2, ::2, 1], cv2.CV_32F).std() + 1
        cubes.append(keys)
        worth.append(sharpness**0.5 / (1 + (np.linalg.norm(points[first] - depth_map.position, axis=1) / 2.5) ** 4))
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


def _coloured_points(depth_map: DepthMap, colour: Array) -> tuple[Array, Array]:
    step = max(1, round(max(depth_map.depth.shape) / 160))
    depth = depth_map.depth[::step, ::step]
    # A pixel that is far from both of its neighbours along a row or a column hangs between two surfaces.
    keep = depth > 0
    for grid, kept in ((depth, keep), (depth.T, keep.T)):
        jump = np.abs(np.diff(grid, axis=0)) > 0.06 * grid[1:]
        kept[1:-1] &= ~(jump[1:] & jump[:-1])
    points = transform(depth_map.world_from_camera, depth_map.camera.unproject(depth_map.depth, step)[keep])
    return np.column_stack([points, colour[::step, ::step][keep]]), depth_map.noise(depth[keep]) ** -2
