"""The rigid motion that takes one set of an object's views to another, and how far the views pin it down.

Two views may share little surface, so the nearness of points only proposes motions. Each is then judged by what the
views saw: no part may come to lie in empty space or beside the mask. A turn is known only if that rules out all others.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from theodolite.geometry import Array
from theodolite.geometry.poses import transform
from theodolite.perception.motion.judge import Judge
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.patches import Patch

STARTS = 24  # headings
CLOSE_CALL = 0.03  # by which a rival's worth must fall short
MOST_CONFLICT, LEAST_CONTACT = 0.12, 0.08
OTHER_TURN_DEG = 25.0
MOST_RESIDUAL = 0.15  # of its radius; beyond it the views share too little surface to tell a turn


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


def fit(earlier: Sequence[Patch], later: Sequence[Patch], likely_deg: float = 0.0) -> Fit:
    """Of turns that fit equally well, the one nearest to `likely_deg` is taken."""
    source, target = pooled(earlier, 3000), pooled(later, 3000)
    judge, rng = Judge(earlier, later), np.random.default_rng(0)
    middle = np.percentile(source, [2, 98], axis=0).mean(axis=0)
    radius = float(np.percentile(np.linalg.norm(source - middle, axis=1), 90))
    poses = _proposals(source, target, radius)
    worth = judge(poses)[0]
    # The best for each heading is refined, so that a rival gets as fair a hearing as the winner.
    sector = np.rint(heading_deg(poses) / 30).astype(int) % 12
    poses = poses[[np.argmax(np.where(sector == one, worth, -np.inf)) for one in np.unique(sector)]]
    poses = _refined(poses, judge, middle, radius, rng, tilt=False)
    worth = judge(poses)[0]
    best = poses[np.argmax(worth + CLOSE_CALL / 4 * np.cos(np.radians(heading_deg(poses) - likely_deg)))]
    tilted = _refined(best[None], judge, middle, radius, rng, tilt=True)
    if judge(tilted)[0][0] > worth.max() + CLOSE_CALL:
        best = tilted[0]

    near = [_nudged(best[None], middle, radius, size, 40, rng, tilt=False)[0] for size in (0.05, 0.15)]
    poses = np.concatenate([best[None], poses, *near])
    worth, conflict, contact = judge(poses)
    off_deg = np.abs((heading_deg(poses) - heading_deg(best) + 180) % 360 - 180)
    off_m = np.linalg.norm((poses - best)[:, :3] @ np.append(middle, 1), axis=1)
    close = worth > worth[0] - CLOSE_CALL / 2
    rivals = (off_deg > OTHER_TURN_DEG) & (
        (worth > worth[0] - CLOSE_CALL) | (conflict < 1.3 * conflict[0] + CLOSE_CALL / 2)
    )
    holds = bool(conflict[0] < MOST_CONFLICT and contact[0] > LEAST_CONTACT)
    placed = transform(best, source)  # one side may be a part of the other, which has nothing to match the rest
    residual = min(float(np.median(KDTree(a).query(b[::8])[0])) for a, b in ((placed, target), (target, placed)))
    spread = max(2.0, float(off_deg[close].max()))
    pinned = holds and residual < max(0.05, MOST_RESIDUAL * radius) and spread < OTHER_TURN_DEG / 2
    turn = spread if pinned and not rivals.any() else None
    return Fit(best, holds, residual, max(0.015, float(off_m[close].max())), turn)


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


def _refined(poses: Array, judge: Judge, middle: Array, radius: float, rng: np.random.Generator, tilt: bool) -> Array:
    """Random search in ever smaller steps. Those that have fallen far behind are given up."""
    for size in np.geomspace(0.2, 0.015, 10):
        tries = _nudged(poses, middle, radius, size, max(10, 40 // len(poses)), rng, tilt)
        tries[:, 0] = poses
        worth = judge(tries.reshape(-1, 4, 4))[0].reshape(len(poses), -1)
        poses = tries[np.arange(len(poses)), worth.argmax(axis=1)][worth.max(axis=1) > worth.max() - 0.05 - size]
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


def heading_deg(poses: Array) -> Array:
    return np.degrees(np.arctan2(poses[..., 1, 0] - poses[..., 0, 1], poses[..., 0, 0] + poses[..., 1, 1]))
