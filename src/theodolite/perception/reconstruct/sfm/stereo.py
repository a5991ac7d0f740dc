"""One frame's depth from a few others, by sweeping a plane through the room."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert

PLANES = 64
WINDOW = (7, 7)
STEP_COST, JUMP_COST = 0.12, 1.2  # of changing depth by one plane and by more, against a match's cost of 0 to 1
NO_MATCH = 0.7
GRAIN = 1.5  # grey levels of noise


class Picture(NamedTuple):
    grey: Array  # float32, without lens distortion
    camera: Camera
    world_from_camera: Array


def sweep(own: Picture, others: Sequence[Picture], near: float, far: float) -> Array:
    """Depth, or 0 where no plane is plainly best."""
    inverse = np.linspace(1 / far, 1 / near, PLANES)
    costs = _costs(own, others, inverse)
    total = _smoothed(np.ascontiguousarray(costs.transpose(1, 0, 2)))
    total += _smoothed(np.ascontiguousarray(costs.transpose(2, 0, 1))).transpose(2, 1, 0)
    best = total.argmin(axis=1).clip(1, PLANES - 2)
    around = best + np.arange(-1, 2)[:, None, None]
    before, at, after = np.take_along_axis(total.transpose(1, 0, 2), around, axis=0)
    between = ((before - after) / (2 * (before + after - 2 * at).clip(1e-6))).clip(-0.5, 0.5)
    plane = cv2.medianBlur((best + between).astype(np.float32), 3)
    own_cost = np.take_along_axis(costs, best[None], axis=0)[0]
    sure = (cv2.blur(own_cost - costs.mean(axis=0), WINDOW) < -0.04) & (best > 1) & (best < PLANES - 2)
    return (sure / (inverse[0] + plane * (inverse[1] - inverse[0]))).astype(np.float32)


def _costs(own: Picture, others: Sequence[Picture], inverse: Array) -> Array:
    """(planes, rows, columns): one minus the correlation, in the better half of the views, as some may be blocked."""
    size, pattern = own.grey.shape[::-1], _pattern(own.grey)
    moves = [invert(other.world_from_camera) @ own.world_from_camera for other in others]
    patterns, from_pixels = [_pattern(other.grey) for other in others], np.linalg.inv(_matrix(own.camera))
    energy, costs = cv2.sqrBoxFilter(pattern, -1, WINDOW) + 0.05, np.empty((len(inverse), *own.grey.shape), np.float32)
    for cost, nearness in zip(costs, inverse, strict=True):
        best = second = np.zeros_like(pattern) - 1
        for other, move, its in zip(others, moves, patterns, strict=True):
            warp = _matrix(other.camera) @ (move[:3, :3] + np.outer(move[:3, 3], [0, 0, nearness])) @ from_pixels
            warped = cv2.warpPerspective(its, warp, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
            score = cv2.blur(warped * pattern, WINDOW) / np.sqrt(energy * (cv2.sqrBoxFilter(warped, -1, WINDOW) + 0.05))
            best, second = np.maximum(best, score), np.maximum(second, np.minimum(best, score))
        cost[:] = 1 - (best if len(others) == 1 else (best + second.clip(0)) / 2).clip(1 - NO_MATCH)
    return costs


def _pattern(grey: Array) -> Array:
    """The picture without its brightness and contrast, so that a strong edge counts no more than faint grain."""
    detail = grey - cv2.GaussianBlur(grey, (0, 0), 2)
    return detail / np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 2) + GRAIN**2)


def _matrix(camera: Camera) -> Array:
    return np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])


def _smoothed(costs: Array) -> Array:
    """Semi-global matching along the first axis of (lines, planes, pixels), both ways."""
    total = np.zeros_like(costs)
    for lines in (range(len(costs)), reversed(range(len(costs)))):
        path = np.zeros_like(costs[0])
        for line in lines:
            path -= path.min(axis=0)
            stepped = path + np.float32(STEP_COST)
            np.minimum(path, JUMP_COST, out=path)
            np.minimum(path[1:], stepped[:-1], out=path[1:])
            np.minimum(path[:-1], stepped[1:], out=path[:-1])
            path += costs[line]
            total[line] += path
    return total
