"""The sides of an outline: how much of each was seen, and the doubt that they leave."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.plan.faces import DOOR_M, Face
from theodolite.perception.plan.grid import Grid
from theodolite.perception.plan.outline import lies_on

STEP_M = 0.9  # a side this short may be a step between two walls, and need not be seen
LONGEST_UNSEEN_M = 3.0
LEAST_WALLED = 0.6
LOWEST_CEILING_M = 2.4
RECESS = 0.25  # how deep a recess may hide in an unseen stretch, for each metre by which it is wider than a door


@dataclass(frozen=True, eq=False)
class Side:
    start: Array
    end: Array
    spans: Array  # (n, 2): the stretches seen to be wall, in metres from the start
    top: float = 0.0
    doubt: float = 0.0  # of its line
    wardrobe_m: float = 0.0  # how far behind it the wall is, if it is only the front of a wardrobe

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end)

    @property
    def along(self) -> Array:
        return (self.end - self.start) / self.length

    @property
    def inward(self) -> Array:
        return self.along[::-1] * [-1, 1]

    @property
    def walled(self) -> float:
        return float(np.diff(self.spans).sum())

    @property
    def is_wall(self) -> bool:
        return self.walled > 0.3

    @property
    def gaps(self) -> Array:
        """The lengths of the unseen stretches; the first and the last, at its ends, may be 0."""
        return np.diff([0, *self.spans.ravel(), self.length])[::2]

    @property
    def recess_m(self) -> float:
        """How far the room may go on behind it unseen."""
        return RECESS * max(0.0, float(self.gaps.max()) - DOOR_M)


def sides_of(corners: Array, faces: Sequence[Face]) -> list[Side]:
    sides = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        own = [
            (face, spans[np.diff(spans)[:, 0] > 0] - start @ face.along)
            for face in faces
            if lies_on(face, start, end)
            and np.diff(spans := face.seen_between(start @ face.along, end @ face.along)).any()
        ]
        spans = np.sort(np.vstack([np.zeros((0, 2)), *(spans for _, spans in own)]), axis=0)
        top, doubt = np.max([(face.top, face.doubt) for face, _ in own] or [(0.0, 0.3)], axis=0)
        sides.append(Side(start, end, spans, float(top), float(doubt)))
    return [replace(side, wardrobe_m=_wardrobe(before, side, after)) for before, side, after in with_neighbours(sides)]


def with_shelves(side: Side, grid: Grid, swept: Array) -> Side:
    """A side may be the front of shelves if rays went a little way behind most of it. `swept` stops at no wall."""
    depths = np.arange(0.15, STEP_M, 0.05)
    behind = np.linspace(side.start, side.end, 40)[:, None] - depths[:, None] * side.inward
    steps = int(np.median(np.cumprod(swept[grid.index(behind)], axis=1).sum(axis=1)))
    shelved = 0 < steps < len(depths) and side.top < LOWEST_CEILING_M
    return replace(side, wardrobe_m=max(side.wardrobe_m, float(depths[steps]) + 0.05)) if shelved else side


def _wardrobe(before: Side, side: Side, after: Side) -> float:
    """A side may be furniture if it stands a step before its neighbour and was not seen up to the ceiling."""
    steps = before.length * (before.along @ side.inward > 0.5), after.length * (after.along @ side.inward < -0.5)
    return max(float(step) if step < STEP_M else 0.0 for step in steps) if side.top < LOWEST_CEILING_M else 0.0


def walled_share(sides: Sequence[Side]) -> float:
    return sum(side.walled for side in sides) / sum(side.length for side in sides)


def close_room(sides: Sequence[Side]) -> bool:
    unseen = sum(side.length for side in sides if not side.is_wall)
    wide = any(side.gaps.max() > (LONGEST_UNSEEN_M if side.is_wall else STEP_M) for side in sides)
    return not wide and unseen < 2 * STEP_M and walled_share(sides) > LEAST_WALLED


def area_doubt(sides: Sequence[Side]) -> float:
    moved = [side.length * math.hypot(side.doubt, side.wardrobe_m) for side in sides]
    return math.hypot(*moved, *(side.recess_m * side.gaps.max() for side in sides))


def extent_doubt(sides: Sequence[Side], axis: int) -> float:
    """Of the outline's extent along an axis, from the side at either extreme."""
    across = [side for side in sides if abs(side.along[axis]) < 0.9] or sides
    extremes = (pick(across, key=lambda side: side.start[axis] + side.end[axis]) for pick in (min, max))
    return math.hypot(*(math.hypot(side.doubt, side.recess_m, side.wardrobe_m) for side in extremes))


def with_neighbours(sides: Sequence[Side]) -> Iterator[tuple[Side, Side, Side]]:
    return zip([sides[-1], *sides[:-1]], sides, [*sides[1:], sides[0]], strict=True)
