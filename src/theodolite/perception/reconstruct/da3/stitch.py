"""Cutting a long input into overlapping chunks, and bringing what each chunk saw into one world."""

import math
from dataclasses import dataclass, replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import nearest_rotation, rigid
from theodolite.perception.reconstruct.da3.surfaces import typical
from theodolite.perception.reconstruct.estimate import Group, Placement
from theodolite.scene.doubt import Trust

MOST_FRAMES, OVERLAP = 48, 8
MOST_TURN_DEG, MOST_SHIFT, MOST_STRETCH = 6.0, 0.12, 0.12  # between two chunks' placings of a frame; shift by depth


@dataclass(frozen=True, eq=False)
class Similarity:
    scale: float
    rotation: Array
    shift: Array
    doubt: Trust  # what moving by it adds

    def moved(self, placement: Placement) -> Placement:
        pose, old, new = placement.world_from_camera, placement.trust, self.doubt
        pose = rigid(self.rotation @ pose[:3, :3], self.scale * self.rotation @ pose[:3, 3] + self.shift)
        trust = replace(
            old,
            turn_deg=math.hypot(old.turn_deg, new.turn_deg),
            shift_m=math.hypot(old.shift_m * self.scale, new.shift_m),
            stretch=math.hypot(old.stretch, new.stretch),
        )
        return Placement(placement.camera, pose, depth_of(placement) * np.float32(self.scale), trust)


def depth_of(placement: Placement) -> Array:
    assert placement.depth is not None
    return placement.depth


def chunks(count: int) -> list[range]:
    """As few as will do, of nearly equal length."""
    pieces = max(1, math.ceil((count - OVERLAP) / (MOST_FRAMES - OVERLAP)))
    starts = [round(i * (count - OVERLAP) / pieces) for i in range(pieces + 1)]
    return [range(starts[i], starts[i + 1] + OVERLAP) for i in range(pieces)]


def fit_poses(poses: Array, targets: Array, scale: float) -> tuple[Similarity, Array, Array]:
    """The similarity of this scale that best takes poses onto targets, and each one's miss in degrees and in length.

    Its rotation comes from where the cameras point, which holds even if they stand in a line or on one spot.
    """
    turns = targets[:, :3, :3] @ poses[:, :3, :3].mT
    apart = _degrees(turns[:, None] @ turns.mT)
    rotation = nearest_rotation(turns[apart[np.argmin(apart.sum(1))] <= MOST_TURN_DEG].sum(0))
    shifts = targets[:, :3, 3] - scale * poses[:, :3, 3] @ rotation.T
    shift = np.median(shifts, axis=0)
    misses = _degrees(turns @ rotation.T), np.linalg.norm(shifts - shift, axis=1)
    return Similarity(scale, rotation, shift, Trust()), *misses


def join(chunk: Group, group: Group, so_far: Trust) -> Similarity | None:
    """From a chunk's world to a group's, if most of the frames in both agree. `so_far` is the last join's doubt."""
    ratios = {}
    for frame in sorted(chunk.keys() & group.keys()):
        new, old = depth_of(chunk[frame])[::4, ::4], depth_of(group[frame])[::4, ::4]
        if (both := (new > 0) & (old > 0)).mean() > 0.05:
            ratios[frame] = np.median(old[both] / new[both])
    if len(ratios) < 2:
        return None
    scale = float(np.median(list(ratios.values())))
    poses, targets = (np.array([side[frame].world_from_camera for frame in ratios]) for side in (chunk, group))
    fitted, turns, shifts = fit_poses(poses, targets, scale)
    stretches = np.abs(np.array(list(ratios.values())) / scale - 1)
    reach = np.median([typical(depth_of(group[frame])) for frame in ratios])
    agree = (turns <= MOST_TURN_DEG) & (shifts <= MOST_SHIFT * reach) & (stretches <= MOST_STRETCH)
    if 2 * agree.sum() <= len(agree):
        return None
    # The shared frames are neighbours and err together, so their number buys no precision.
    turn, shift, stretch = (1.645 * math.sqrt(np.mean(miss[agree] ** 2)) for miss in (turns, shifts, stretches))
    doubt = Trust(
        0.0, math.hypot(turn, so_far.turn_deg), math.hypot(shift, so_far.shift_m), math.hypot(stretch, so_far.stretch)
    )
    return replace(fitted, doubt=doubt)


def _degrees(rotations: Array) -> Array:
    return np.degrees(np.arccos(((np.trace(rotations, axis1=-2, axis2=-1) - 1) / 2).clip(-1, 1)))
