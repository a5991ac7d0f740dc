"""Checks a capture's poses against its depth, by reprojection, rather than trusting the layout.

Under the right reading of the poses, one frame's points land on the surfaces that another frame saw. Under a wrong
one, many float in space that the other frame saw to be empty.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from theodolite.errors import EvidenceError
from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import FLIP_YZ, invert, stretched

CONVENTIONS: dict[str, Callable[[Array], Array]] = {
    "as the layout declares": lambda pose: pose,
    "with the other camera axes (OpenGL against OpenCV)": lambda pose: pose @ FLIP_YZ,
    "as world-to-camera": invert,
    "as world-to-camera with the other camera axes (OpenGL against OpenCV)": lambda pose: invert(pose) @ FLIP_YZ,
}

# Factors that bring positions to the depth's unit, and whether that unit, not the positions', is the wrong one:
# depth is stored at 1,000 or 5,000 a metre, and positions in metres, centimetres or millimetres.
UNIT_SLIPS = {1.0: False, 5.0: True, 0.2: True, 0.01: False, 0.001: False}

POINTS_PER_FRAME = 250
SOUND = 0.7  # least share of agreeing points, of those that agree or float, for poses to be believed


@dataclass(frozen=True)
class Checked:
    maps: list[DepthMap]  # with poses, and depth, in metres
    strays: list[int]  # frames whose pose contradicts the others
    agreement: float | None  # None where no two frames overlap
    turned: bool  # the rotations are not as declared
    notes: list[str]


def check_poses(maps: Sequence[DepthMap], *, metric: bool) -> Checked:
    """With `metric` false, the scale of the positions is fitted to the depth as well."""
    samples = _samples(maps)
    pairs = _pairs(len(maps))
    few = pairs[:: max(1, len(pairs) // 48)]
    scales = np.array(list(UNIT_SLIPS)) if metric else np.append(1.0, np.geomspace(1e-3, 1e2, 200))
    readings = np.array([[convert(one.world_from_camera) for one in maps] for convert in CONVENTIONS.values()])
    counts = _count(maps, samples, readings, scales, few).sum(axis=0)
    which, step = _choose(counts[..., 0], counts[..., 1])
    poses, scale = readings[which], float(scales[step])
    if not metric and step:
        finer = scale * np.geomspace(0.9, 1 / 0.9, 41)
        agreeing = _count(maps, samples, poses[None], finer, few).sum(axis=0)[0, :, 0]
        scale = float(np.median(finer[agreeing >= 0.99 * agreeing.max()]))

    by_pair = _count(maps, samples, poses[None], np.array([scale]), pairs)[:, 0, 0]
    strays = _strays(pairs, by_pair, len(maps))
    agree, floating = by_pair[[i not in strays and j not in strays for i, j in pairs]].sum(axis=0)
    agreement = float(agree / (agree + floating)) if agree + floating >= POINTS_PER_FRAME / 5 else None
    unproven = agreement is None and (floating or not metric)
    if len(maps) > 1 and (len(strays) > len(maps) / 3 or (agreement is not None and agreement < SOUND) or unproven):
        raise _contradiction(by_pair.sum(axis=0))

    depth_is_off = metric and UNIT_SLIPS[scale]
    notes = [f"The poses fit the depth only when read {list(CONVENTIONS)[which]}, so they were."] * bool(which)
    if depth_is_off:
        notes.append(f"The depth fits the poses only when {'divided' if scale > 1 else 'multiplied'} by 5, so it was.")
        maps, scale = [replace(depth_map, depth=depth_map.depth / np.float32(scale)) for depth_map in maps], 1.0
    elif scale != 1:
        notes.append(f"The positions fit the depth only when multiplied by {scale:.4g}, so they were.")
    placed = [replace(old, world_from_camera=stretched(pose, scale)) for old, pose in zip(maps, poses, strict=True)]
    return Checked(placed, strays, agreement, bool(which), notes)


def _samples(maps: Sequence[DepthMap]) -> Array:
    """Points (frames, 3, n) in each camera's axes. NaN, which no camera sees, fills up where there is no depth."""
    steps = [max(1, round((one.depth.size / POINTS_PER_FRAME) ** 0.5)) for one in maps]
    grids = [one.camera.unproject(one.depth, step).reshape(-1, 3) for one, step in zip(maps, steps, strict=True)]
    samples = np.full((len(maps), 3, max(map(len, grids), default=0)), np.nan, np.float32)
    for sample, points in zip(samples, grids, strict=True):
        sample[:, : len(points)] = np.where(points[:, 2] > 0, points.T, np.nan)
    return samples


def _pairs(count: int) -> list[tuple[int, int]]:
    """Both ways round, near and far apart: neighbours in a dense capture agree under any convention."""
    gaps = range(1, count) if count <= 8 else sorted({1, 2, max(3, count // 8)})
    return [pair for gap in gaps for i in range(count - gap) for pair in ((i, i + gap), (i + gap, i))]


def _count(
    maps: Sequence[DepthMap], samples: Array, readings: Array, scales: Array, pairs: list[tuple[int, int]]
) -> Array:
    """Points that agree, and that float: (pairs, readings of the poses, scales of the positions, 2)."""
    counts = np.zeros((len(pairs), len(readings), len(scales), 2))
    sources, targets = np.array(pairs, dtype=int).reshape(-1, 2).T
    for target in np.unique(targets):
        rows = np.flatnonzero(targets == target)
        back = np.array([invert(pose) for pose in readings[:, target]])
        moves = (back @ readings[:, sources[rows]].swapaxes(0, 1)).astype(np.float32)[:, :, None, :3]
        shifts = scales[:, None, None].astype(np.float32) * moves[..., 3:]
        sight = maps[target].sight_from_camera((moves[..., :3] @ samples[sources[rows], None, None] + shifts).mT)
        counts[rows] = np.stack([sight.visible.sum(axis=-1), sight.seen_through.sum(axis=-1)], axis=-1)
    return counts


def _choose(agree: Array, floating: Array) -> tuple[int, int]:
    """The declared reading, unless another one is plainly better."""
    merit = agree - 2 * floating
    which, step = np.unravel_index(np.argmax(merit), merit.shape)
    best = merit[which, step]
    if best < POINTS_PER_FRAME / 5:
        return 0, 0
    plainest = [(0, 0), (int(which), 0), (0, int(np.argmax(merit[0]))), (int(which), int(step))]
    return next(reading for reading in plainest if merit[reading] >= 0.95 * best)


def _strays(pairs: list[tuple[int, int]], by_pair: Array, count: int) -> list[int]:
    """Takes out the worst frame at a time, since a stray one also spoils its neighbours' figures."""
    ends, by_pair = np.array(pairs, dtype=int).reshape(-1, 2), by_pair.copy()
    strays: list[int] = []
    while len(strays) < count - 2:
        agree, floating = (np.bincount(ends.ravel(), np.repeat(by_pair[:, k], 2), count) for k in (0, 1))
        share = np.where(agree + floating >= POINTS_PER_FRAME / 2, agree / np.maximum(agree + floating, 1), 1)
        if share.min() >= 0.5:
            break
        strays.append(int(np.argmin(share)))
        by_pair[(ends == strays[-1]).any(axis=1)] = 0
    return sorted(strays)


def _contradiction(total: Array) -> EvidenceError:
    return EvidenceError(
        "poses_contradict_depth",
        f"The poses do not fit the depth: only {total[0] / max(total.sum(), 1):.0%} of the points that two frames "
        "should share land on the same surface, and no other pose convention or unit fits.",
        "Check that each pose belongs to its frame and that quaternions are x y z w; if the intrinsics may be wrong, "
        "give --intrinsics fx,fy,cx,cy.",
    )
