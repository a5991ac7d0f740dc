"""The rigid motion that takes one set of an object's views to another, and how far the views pin it down.

Two views may share little surface, so the nearness of points only proposes motions. Each is then judged by what the
views saw: no part may come to lie in empty space or beside the mask. A turn is known only if that rules out all others.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from theodolite.geometry import Array
from theodolite.geometry.poses import transform
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.patches import Patch

STARTS = 24  # headings
MOST_VIEWS = 5  # on either side
CONTACT = 0.06  # the worth of a point on the other view's surface, against 1 for a point in its empty space
CLOSE_CALL = 0.03  # by which a rival's worth must fall short
MOST_CONFLICT, LEAST_CONTACT = 0.07, 0.08
OTHER_TURN_DEG = 25.0


class Fit(NamedTuple):
    later_from_earlier: Array
    holds: bool  # the views are of one rigid shape
    residual_m: float
    shift_m: float  # this and the next are half-widths of 90% intervals
    turn_deg: float | None  # None if another turn fits as well


def carried(patch: Patch, new_from_old: Array) -> Patch:
    """As if the object and the camera had both been moved."""
    view = replace(patch.view, world_from_camera=new_from_old @ patch.view.world_from_camera)
    return replace(patch, view=view, points=transform(new_from_old, patch.points))


def fit(earlier: Sequence[Patch], later: Sequence[Patch]) -> Fit:
    source, target = pooled(earlier, 3000), pooled(later, 3000)
    judge, rng = _Judge(earlier, later), np.random.default_rng(0)
    middle = np.percentile(source, [2, 98], axis=0).mean(axis=0)
    radius = float(np.percentile(np.linalg.norm(source - middle, axis=1), 90))
    poses = _proposals(source, target, radius)
    worth = judge(poses)[0]
    # The best for each heading is refined, so that a rival gets as fair a hearing as the winner.
    sector = np.rint(_heading_deg(poses) / 30).astype(int) % 12
    poses = poses[[np.argmax(np.where(sector == one, worth, -np.inf)) for one in np.unique(sector)]]
    poses = _refined(poses, judge, middle, radius, rng, tilt=False)
    worth = judge(poses)[0]
    best = poses[np.argmax(worth)]
    tilted = _refined(best[None], judge, middle, radius, rng, tilt=True)
    if judge(tilted)[0][0] > worth.max() + CLOSE_CALL:
        best = tilted[0]

    near = [_nudged(best[None], middle, radius, size, 40, rng, tilt=False)[0] for size in (0.05, 0.15)]
    poses = np.concatenate([best[None], poses, *near])
    worth, conflict, contact = judge(poses)
    off_deg = np.abs((_heading_deg(poses) - _heading_deg(best) + 180) % 360 - 180)
    off_m = np.linalg.norm((poses - best)[:, :3] @ np.append(middle, 1), axis=1)
    close = worth > worth[0] - CLOSE_CALL / 2
    rivals = (off_deg > OTHER_TURN_DEG) & ((worth > worth[0] - CLOSE_CALL) | (conflict < conflict[0] + CLOSE_CALL / 3))
    holds = bool(conflict[0] < MOST_CONFLICT and contact[0] > LEAST_CONTACT)
    gaps = np.sort(KDTree(target).query(transform(best, source))[0])
    residual = float(np.sqrt(np.mean(gaps[: max(3, int(len(gaps) * max(0.3, contact[0])))] ** 2)))
    turn = max(2.0, float(off_deg[close].max())) if holds and not rivals.any() else None
    return Fit(best, holds, residual, max(0.015, float(off_m[close].max())), turn)


class _Judge:
    """For each of some motions: its worth, and the shares of the points in conflict with a view and on its surface."""

    def __init__(self, earlier: Sequence[Patch], later: Sequence[Patch]) -> None:
        self.points = [pooled(side, 220) for side in (earlier, later)]
        spread = (np.unique(np.linspace(0, len(side) - 1, MOST_VIEWS).astype(int)) for side in (later, earlier))
        self.views = [[_fields(side[i]) for i in some] for side, some in zip((later, earlier), spread, strict=True)]

    def __call__(self, poses: Array) -> tuple[Array, Array, Array]:
        conflict, contact = np.zeros((2, len(poses)))
        for points, views, moves in zip(self.points, self.views, (poses, np.linalg.inv(poses)), strict=True):
            wrong, on = np.zeros((2, len(poses), len(points)), np.float32)
            for patch, beside, nearest in views:
                move = (np.linalg.inv(patch.view.world_from_camera) @ moves).astype(np.float32)
                local = points @ move[:, :3, :3].transpose(0, 2, 1) + move[:, None, :3, 3]
                rows, columns, inside = patch.view.camera.locate(local)
                seen, aside, depth = patch.view.depth[rows, columns], beside[rows, columns], local[..., 2]
                give = 0.012 + 1.5 * patch.view.noise(patch.range_m)
                known = inside & (seen > 0)
                miss = np.maximum(aside / patch.slack_m, (nearest[rows, columns] - depth) / give)
                wrong = np.maximum(wrong, (miss - 0.4).clip(0, 1) * (known & (depth < seen + give)))
                on = np.maximum(on, (1 - ((depth - seen) / (2 * give)) ** 2) * (known & (aside == 0)))
            conflict += wrong.mean(axis=1) / 2
            contact += on.mean(axis=1) / 2
        return CONTACT * contact - conflict, conflict, contact


def _fields(patch: Patch) -> tuple[Patch, Array, Array]:
    """For each pixel, how far it is beside the mask, and the least depth round it."""
    beside = cv2.distanceTransform((~patch.mask).view(np.uint8), cv2.DIST_L2, 3) * patch.range_m / patch.view.camera.fx
    side = 2 * max(1, round(0.4 * patch.slack_m * patch.view.camera.fx / patch.range_m)) + 1
    depth = patch.view.depth
    return patch, beside, cv2.erode(np.where(depth > 0, depth, 1e3), np.ones((side, side), np.uint8))


def _proposals(source: Array, target: Array, radius: float) -> Array:
    """Upright motions from iterated closest points, started at every heading, at the same height and top to top."""
    swap = len(source) > len(target)  # the part is fitted to the whole
    moving, fixed = (target, source) if swap else (source, target)
    (low, high), (fixed_low, fixed_high) = (np.percentile(points, [2, 98], axis=0) for points in (moving, fixed))
    rises = [0.0] + [fixed_high[2] - high[2]] * bool(abs(fixed_high[2] - high[2]) > 0.04)
    yaw = np.tile(np.linspace(0, 2 * np.pi, STARTS, endpoint=False), len(rises))
    poses = np.tile(np.eye(4), (len(yaw), 1, 1))
    poses[:, :3, :3] = Rotation.from_rotvec(np.outer(yaw, [0, 0, 1])).as_matrix()
    poses[:, :3, 3] = (fixed_low + fixed_high) / 2 - poses[:, :3, :3] @ (low + high) / 2
    poses[:, 2, 3] = np.repeat(rises, STARTS)
    found, tree, few = [poses], KDTree(fixed), moving[:: 1 + len(moving) // 120]
    for reach in np.geomspace(0.5, 0.06, 10) * radius:
        at = few @ poses[:, :3, :3].transpose(0, 2, 1) + poses[:, None, :3, 3]
        gaps, nearest = tree.query(at)
        weights = 1 / (1 + (gaps / reach) ** 2) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        a, b = at @ [1, 1j, 0], fixed[nearest] @ [1, 1j, 0]
        a_mean, b_mean = (weights * a).sum(axis=1), (weights * b).sum(axis=1)
        turn = np.angle((weights * (b - b_mean[:, None]) * (a - a_mean[:, None]).conj()).sum(axis=1))
        step, shift = np.tile(np.eye(4), (len(yaw), 1, 1)), b_mean - np.exp(1j * turn) * a_mean
        step[:, :3, :3] = Rotation.from_rotvec(np.outer(turn, [0, 0, 1])).as_matrix()
        step[:, 0, 3], step[:, 1, 3] = shift.real, shift.imag
        poses = step @ poses
    poses = np.concatenate([*found, poses])
    return np.linalg.inv(poses) if swap else poses


def _refined(poses: Array, judge: _Judge, middle: Array, radius: float, rng: np.random.Generator, tilt: bool) -> Array:
    for size in np.geomspace(0.2, 0.015, 12):
        tries = _nudged(poses, middle, radius, size, 40 if tilt else 12, rng, tilt)
        tries[:, 0] = poses
        poses = tries[np.arange(len(poses)), judge(tries.reshape(-1, 4, 4))[0].reshape(len(poses), -1).argmax(axis=1)]
    return poses


def _nudged(
    poses: Array, middle: Array, radius: float, size: float, count: int, rng: np.random.Generator, tilt: bool
) -> Array:
    """(poses, count, 4, 4): each turned about the object's middle by about `size` radians, and shifted to match."""
    turns, shifts = rng.normal(0, size, (2, count, 3)) * np.array([[tilt, tilt, 1], [1, 1, 0.2]])[:, None]
    nudges = np.tile(np.eye(4), (count, 1, 1))
    nudges[:, :3, :3] = Rotation.from_rotvec(turns).as_matrix()
    nudges[:, :3, 3] = middle - nudges[:, :3, :3] @ middle + 0.7 * radius * shifts
    return poses[:, None] @ nudges


def _heading_deg(poses: Array) -> Array:
    return np.degrees(np.arctan2(poses[..., 1, 0] - poses[..., 0, 1], poses[..., 0, 0] + poses[..., 1, 1]))
