"""What every other frame says of the place where one frame saw an object: it is there, or it is gone.

A frame that sees the room behind that place is the evidence for motion. One that merely has no detection there is not.
"""

from collections.abc import Sequence
from itertools import groupby, product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap, Sight
from theodolite.geometry.poses import unit
from theodolite.perception.motion import looks, pi3_mos
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch, grown

GONE_SHARE, THERE_SHARE = 0.15, 0.03  # seen through, of the points that a frame has a clear line to
LEAST_SHARE = 0.06  # of all the points, for a frame to have a say
MOST_DISCORD = 0.15  # the same share of all else in the two frames; beyond it, one of them is wrong
SLACK_M, SLACK_PER_M = 0.025, 0.012  # by which even good poses misplace a thing
TYPICAL_RANGE_M = 2.0


class Testimony(NamedTuple):
    there: frozenset[int]  # with the patch's own frame
    gone: frozenset[int]
    stirring: bool = False  # a network for motion says that it moves in its own frame

    @property
    def unsettled(self) -> bool:
        return bool(self.gone) or self.stirring


_SHIFTS = np.array(list(product(range(-3, 4), range(-3, 4), (-0.7, 0, 0.7))), np.float32)
_NEAREST: WeakKeyDictionary[DepthMap, Array] = WeakKeyDictionary()
_TESTIMONIES: WeakKeyDictionary[Patch, Testimony] = WeakKeyDictionary()


def testimony(frames: Frames, patch: Patch) -> Testimony:
    if patch not in _TESTIMONIES:
        verdicts = {n: True if n == patch.frame else _verdict(frames, patch, n) for n in frames.numbers}
        said = _credible({n: there for n, there in verdicts.items() if there is not None})
        moving = pi3_mos.moving_pixels(frames, patch.frame)
        _TESTIMONIES[patch] = said._replace(stirring=moving is not None and bool(moving[patch.mask].mean() >= 0.5))
    return _TESTIMONIES[patch]


def testimonies(frames: Frames, patches: Sequence[Patch]) -> dict[Patch, Testimony]:
    """Of one object's views. A mask that spills onto a moving thing is outvoted by the others of the same place."""
    said, kept = {patch: testimony(frames, patch) for patch in patches}, {}
    for patch, own in said.items():
        peers = [one for other, one in said.items() if other.frame in own.there or patch.frame in one.there]
        gone = (n for n in own.gone if sum(n in one.there for one in peers) <= 1 + sum(n in one.gone for one in peers))
        kept[patch] = own._replace(gone=frozenset(gone))
    return kept


def empty(frames: Frames, number: int, points: Array, source: int) -> tuple[Array, Sight]:
    """Which of the source frame's points this frame sees through, wherever within their error they may lie."""
    view, trusts = frames[number], [frames.scene.state.frames[n].trust for n in (number, source)]
    if view not in _NEAREST:
        typical = min(TYPICAL_RANGE_M, float(np.median(view.depth[view.depth > 0])))
        slack = SLACK_M + SLACK_PER_M * typical + 2 * trusts[0].misplacement_m(typical) + 2 * view.roughness * typical
        side = 2 * round(slack * view.camera.fx / typical) + 1
        # A hole may be the thing itself, too near or too dark for the sensor. A speck or an edge's shadow is not.
        specks = (view.depth == 0) & ~grown(grown(view.depth == 0, -side / 6), side / 6)
        _NEAREST[view] = cv2.erode(np.where(specks, 1e3, view.depth), np.ones((side, side), np.uint8))
    sight, ranges = view.sight(points), np.linalg.norm(points - frames[source].position, axis=1)
    margin = view.same_surface(sight.depth) + 2 * frames[source].noise(ranges)
    margin += sum(trust.misplacement_m(TYPICAL_RANGE_M) + trust.stretch * ranges for trust in trusts)
    return sight.seen_through & (_NEAREST[view][sight.rows, sight.columns] > sight.depth + margin), sight


def _verdict(frames: Frames, patch: Patch, number: int) -> bool | None:
    points = patch.points[:: 1 + len(patch.points) // 400]
    through, sight = empty(frames, number, points, patch.frame)
    clear = (sight.visible | sight.seen_through).sum()
    for sign in (-2, 2):  # the error of its depth is a sideways one to a frame that looks from the side
        if through.any():
            along = sign * patch.view.noise(patch.range_m) * unit(points - patch.view.position)
            through &= empty(frames, number, points + along, patch.frame)[0]

    def alike(which: Array) -> float:
        shown = looks.colours_at(frames, number, sight.rows[which], sight.columns[which])
        return looks.share_alike(shown, looks.colours_of(frames, patch))

    if through.mean() >= LEAST_SHARE and through.sum() >= GONE_SHARE * (sight.inside & ~sight.hidden).sum():
        # Depth from colour loses thin and bare things that the picture still shows.
        if frames[number].roughness and alike(through) > 0.5:
            return None
        sound = _in_accord(frames, patch, number, through.sum() / clear)
        return False if sound and not _has_drifted(patch, frames[number]) else None
    if sight.visible.sum() >= max(LEAST_SHARE * len(points), 0.5 * clear) and through.sum() <= THERE_SHARE * clear:
        # A flat thing leaves a surface at nearly its own depth behind, of another colour.
        return True if alike(sight.visible) > 0.3 else None
    return None


def _in_accord(frames: Frames, patch: Patch, number: int, own_share: float) -> bool:
    """Whether the two frames agree on the rest of the room far better than on the object."""
    step = max(1, max(patch.mask.shape) // 40)
    rest = patch.view.point_map(step)[((patch.view.depth > 0) & ~patch.loose_mask)[::step, ::step]]
    shares = []
    for points, source, other in ((rest, patch.frame, number), (frames[number].sample(40), number, patch.frame)):
        through, sight = empty(frames, other, points, source)
        shares.append(through.sum() / max(1, (sight.visible | sight.seen_through).sum()))
    return bool(shares[0] < min(MOST_DISCORD, own_share / 3) and shares[1] < 2 * MOST_DISCORD)


def _has_drifted(patch: Patch, view: DepthMap) -> bool:
    """Whether a small error of pose explains it: some shift brings the object back, and suits what is round it too."""
    step = max(1, max(patch.mask.shape) // 80)
    beside = grown(patch.mask[::step, ::step].copy(), 8) & ((patch.view.depth > 0) & ~patch.loose_mask)[::step, ::step]
    shifts = _SHIFTS * (SLACK_M + SLACK_PER_M * patch.range_m)
    own, around = (
        view.sight(points[:: 1 + len(points) // 100] + shifts[:, None])
        for points in (patch.points, patch.view.point_map(step)[beside])
    )
    seen, through = own.visible.mean(axis=1), own.seen_through.mean(axis=1)
    suited = (around.visible.sum(axis=1) - around.seen_through.sum(axis=1)) / max(1, around.visible.shape[1])
    return bool(((seen > 0.3) & (through < 0.25 * seen) & (suited >= suited[len(shifts) // 2] - 0.02)).any())


def _credible(verdicts: dict[int, bool]) -> Testimony:
    """A thing does not vanish for one frame, or again and again: that is the depth's fault."""
    runs = [(there, list(numbers)) for there, numbers in groupby(verdicts, verdicts.__getitem__)]
    absences = [run for i, (there, run) in enumerate(runs) if not there and (len(run) > 1 or i in (0, len(runs) - 1))]
    flickers = sum(not there for there, _ in runs[1:-1]) > 1
    gone = frozenset() if flickers else frozenset(number for run in absences for number in run)
    return Testimony(frozenset(filter(verdicts.__getitem__, verdicts)), gone)
