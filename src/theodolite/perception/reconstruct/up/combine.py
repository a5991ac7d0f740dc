"""Up from all the cues together. Each axis gets a score, in nats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import angle_between_deg, unit
from theodolite.perception.reconstruct.floor import find_floor, levels, refine_up
from theodolite.perception.reconstruct.surfels import Surfels
from theodolite.perception.reconstruct.up.view import View

__all__ = ["Up", "View", "find_up"]

# How often a capture is stored upright, on either side, or upside down.
STORED_TURNS = {0.0: 0.85, 90.0: 0.06, -90.0: 0.06, 180.0: 0.03}
CLEAR_LEAD = 1.0


class Up(NamedTuple):
    direction: Array
    tilt_deg: float  # half-width of the 90% interval; 90 if up is unknown
    notes: list[str]


def find_up(views: Sequence[View], surface: Surfels | None, *, hint: Array | None, exact: bool, metric: bool) -> Up:
    poses = np.array([view.world_from_camera for view in views])
    held = unit(-poses[:, :3, 1].mean(axis=0)) if hint is None else hint
    if surface is None or len(surface.points) < 50:
        return Up(held, 35.0, [])
    few = Surfels(*(part[:: max(1, len(part) // 4000)] for part in surface))
    axes = _candidates(few.normals, [held])
    scores = np.array([_score(surface, few, poses, up, hint) for up in axes])
    best = axes[int(np.argmax(scores))]
    rivals = [score for up, score in zip(axes, scores, strict=True) if angle_between_deg(up, best) > 30]
    up, tilt_deg = refine_up(surface, best)
    if scores.max() - max(rivals, default=-np.inf) < CLEAR_LEAD:
        return Up(up, 90.0, [])
    return Up(up, tilt_deg if exact else float(np.hypot(tilt_deg, 3.0)), [])


def _candidates(normals: Array, fallback: list[Array]) -> list[Array]:
    """Both senses of the commonest normals, and of the lines where pairs of them meet (for a floor never seen)."""
    modes: list[Array] = []
    left = normals
    while len(modes) < 5 and len(left) > 20:
        seeds = left[:: max(1, len(left) // 200)]
        mode = seeds[np.argmax((np.abs(seeds @ left.T) > 0.985).sum(axis=1))]
        for _ in range(4):
            along = left @ mode
            mode = unit((np.sign(along) * (np.abs(along) > 0.975)) @ left)
        if (np.abs(left @ mode) > 0.975).sum() < 0.02 * len(normals):
            break
        modes.append(mode)
        left = left[np.abs(left @ mode) < 0.9]
    meets = [unit(np.cross(a, b)) for i, a in enumerate(modes[:3]) for b in modes[:i]]
    if len(modes) == 1:  # one bare wall: up lies in it
        meets = [unit(fallback[0] - modes[0] * (modes[0] @ fallback[0]))]
    axes: list[Array] = []
    for axis in modes + meets:
        if axis.any() and all(abs(axis @ other) < 0.95 for other in axes):
            axes += [axis, -axis]
    return axes or fallback


def _score(surface: Surfels, few: Surfels, poses: Array, up: Array, up_hint: Array | None) -> float:
    along = np.abs(few.normals @ up)
    square = float(((along > 0.975) | (along < 0.17)).sum() / max(len(along), 1))
    camera_heights = poses[:, :3, 3] @ up
    score = 12 * square + _holding(poses, up) - min(3.0, 0.5 * (camera_heights.std() / 0.25) ** 2)
    if len(along):
        low, high = np.percentile(few.points @ up, [1, 99])
        score -= min(3.0, 2 * max(0.0, high - low - 3.0))  # rooms are wider than they are high
    if floor := find_floor(surface, up, poses[:, :3, 3]):
        score += 1.5 if 0.9 < np.median(camera_heights) - floor.height < 1.9 else 0.5
    score += 0.5 * bool(levels(surface, up))
    if up_hint is not None:
        score -= min(8.0, 0.5 * (angle_between_deg(up, up_hint) / 12) ** 2)
    return score


def _holding(poses: Array, up: Array) -> float:
    """How likely the cameras' tilt and roll are: people look ahead or down, and roll little."""
    x, y, z = (up @ poses[:, :3, :3]).T
    pitch, roll = np.degrees(np.arcsin(np.clip(z, -1, 1))), np.degrees(np.arctan2(x, -y))
    tilt = -0.5 * ((pitch + 20) / np.where(pitch > -20, 18, 28)) ** 2
    spread = 10 / np.maximum(np.cos(np.radians(pitch)), 0.1)
    likelihoods = []
    for turn, prior in STORED_TURNS.items():
        off = (roll - turn + 180) % 360 - 180
        steady = 360 / (spread * 2.5) * np.exp(-0.5 * (off / spread) ** 2)
        loose = 360 / (45 * 2.5) * np.exp(-0.5 * (off / 45) ** 2)
        # The frames of one capture are not independent: they count for about two.
        likelihoods.append(np.log(prior) + 2 * np.mean(tilt + np.log(0.75 * steady + 0.22 * loose + 0.03)))
    return float(np.logaddexp.reduce(likelihoods))
