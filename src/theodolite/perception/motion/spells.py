"""An object's views, cut into the spells for which it stood still."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.motion.judge import Judge
from theodolite.perception.motion.witness import Testimony, testimonies
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.patches import Patch

CREEP = 0.18  # the share of the points in conflict beyond which two views are not of one position


@dataclass(frozen=True, eq=False)
class Spell:
    patches: list[Patch]  # in the order of their frames
    shown: list[int]  # the frames that show it there
    gone: frozenset[int]
    stirring: bool

    @cached_property
    def middle(self) -> Array:
        return np.percentile(pooled(self.patches, 400), [2, 98], axis=0).mean(axis=0)

    @property
    def unsettled(self) -> bool:
        return bool(self.gone) or self.stirring

    @property
    def left(self) -> bool:
        return self.stirring or any(number > self.shown[-1] for number in self.gone)

    @property
    def came(self) -> bool:
        return self.stirring or any(number < self.shown[0] for number in self.gone)


def spells_of(frames: Frames, patches: Sequence[Patch], *, finely: bool = False) -> list[Spell]:
    """With `finely`, for what is known to move, a spell also ends where its masks begin to disagree."""
    runs, heard = list[list[Patch]](), testimonies(frames, patches)
    for patch in sorted(patches, key=lambda patch: patch.frame):
        if runs and not any(_parted(heard, earlier, patch) for earlier in runs[-1]):
            runs[-1].append(patch)
        else:
            runs.append([patch])
    if finely:
        runs = [piece for run in runs for piece in _cut_where_it_crept(run)]
        runs = _without_first_steps(runs) if len(runs) > 2 else runs
    spells: list[Spell] = []
    for i, run in enumerate(runs):
        said, first, last = [heard[patch] for patch in run], run[0].frame, run[-1].frame
        there = frozenset[int]().union(*(one.there for one in said))
        gone = frozenset[int]().union(*(one.gone for one in said))
        ends = {*gone, *spells[-1].shown[-1:]} if spells else {*gone}
        ends |= {later[0].frame for later in runs[i + 1 : i + 2]}
        after = max((number for number in ends if number < first), default=-1)
        before = min((number for number in ends if number > last), default=1 << 30)
        shown = sorted(number for number in there if after < number < before)
        spells.append(Spell(run, shown, gone, any(one.stirring for one in said)))
    return spells


def _without_first_steps(runs: list[list[Patch]]) -> list[list[Patch]]:
    """Next to a gradual move, a view may be a small step on the way, which would blur the shape. It stands apart."""
    first, *between, last = runs
    before = [first[:-1], first[-1:]] if between[0][0].frame - first[-1].frame <= 2 else [first]
    after = [last[:1], last[1:]] if last[0].frame - between[-1][-1].frame <= 2 else [last]
    return [run for run in (*before, *between, *after) if run]


def _parted(heard: dict[Patch, Testimony], earlier: Patch, later: Patch) -> bool:
    if any(earlier.frame <= number <= later.frame for number in heard[earlier].gone | heard[later].gone):
        return True
    return (heard[earlier].unsettled or heard[later].unsettled) and lie_apart(earlier, later)


def _cut_where_it_crept(run: list[Patch]) -> list[list[Patch]]:
    pieces = [run[:1]]
    for patch in run[1:]:
        if Judge(pieces[-1][:2], [patch])(np.eye(4)[None])[1][0] > CREEP:
            pieces.append([])
        pieces[-1].append(patch)
    return pieces


def lie_apart(a: Patch, b: Patch) -> bool:
    gaps = np.maximum(a.points.min(axis=0) - b.points.max(axis=0), b.points.min(axis=0) - a.points.max(axis=0))
    return bool(gaps[:2].max() > 0.1)


def may_follow(earlier: Spell, later: Spell) -> bool:
    """Whether they can be one thing that moved. Each place must have been seen empty, and never both taken at once."""
    first, last = later.patches[0].frame, earlier.patches[-1].frame
    apart = last < first and earlier.shown[-1] < later.patches[-1].frame and later.shown[0] > earlier.patches[0].frame
    at_once = len(set(earlier.shown) & set(later.shown)) > 1
    return apart and not at_once and earlier.unsettled and later.unsettled and (earlier.left or later.came)
