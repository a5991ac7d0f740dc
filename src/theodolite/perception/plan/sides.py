"""The sides of an outline: how much of each was seen, the walls that they make, and the doubt that they leave."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.poses import about_up
from theodolite.perception.plan.faces import ABOVE_FURNITURE_M, DOOR_M, FURNITURE_LENGTH_M, Face
from theodolite.perception.plan.outline import STEP_M, lies_on
from theodolite.scene.doubt import TOP, Doubt
from theodolite.scene.plan import Wall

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
    return sides


def inner_sides(corners: Array, faces: Sequence[Face]) -> list[Side]:
    """The faces within the outline that are too long or too tall to be furniture, such as a partition's."""
    room = shapely.Polygon(corners).buffer(-0.15)
    return [
        Side(face.ends[0], face.ends[1], face.spans - face.spans[0, 0], face.top, face.doubt)
        for face in faces
        if face.length > (DOOR_M if face.top > ABOVE_FURNITURE_M else FURNITURE_LENGTH_M)
        and room.contains(shapely.Point(face.ends.mean(axis=0)))
    ]


def walled_share(sides: Sequence[Side]) -> float:
    return sum(side.walled for side in sides) / sum(side.length for side in sides)


def close_room(sides: Sequence[Side]) -> bool:
    unseen = sum(side.length for side in sides if not side.is_wall)
    wide = any(side.gaps.max() > (LONGEST_UNSEEN_M if side.is_wall else STEP_M) for side in sides)
    return not wide and unseen < 2 * STEP_M and walled_share(sides) > LEAST_WALLED


def area_doubt(sides: Sequence[Side]) -> float:
    errors = [error for side in sides for error in (side.length * side.doubt, side.recess_m * side.gaps.max())]
    # A side that stands a step before its neighbour, and was not seen up to the ceiling, may be a wardrobe's front.
    for before, side, after in _with_neighbours(sides):
        steps = [before.length * (before.along @ side.inward > 0.5), after.length * (after.along @ side.inward < -0.5)]
        if side.top < LOWEST_CEILING_M:
            errors.append(side.length * max(step if step < STEP_M else 0.0 for step in steps))
    return math.hypot(*errors)


def extent_doubt(sides: Sequence[Side], axis: int) -> float:
    """Of the outline's extent along an axis, from the side at either extreme."""
    across = [side for side in sides if abs(side.along[axis]) < 0.9]
    extremes = (pick(across, key=lambda side: side.start[axis] + side.end[axis]) for pick in (min, max))
    return math.hypot(*(math.hypot(side.doubt, side.recess_m) for side in extremes))


def walls_of(sides: Sequence[Side], ceiling: tuple[float, float] | None, closed: bool = False) -> list[Wall]:
    """A wall runs into a corner if it was seen to near one. Else it stops where it was last seen, and is cut there."""
    walls, own_gap, other_gap = [], *((DOOR_M + 0.2, LONGEST_UNSEEN_M) if closed else (0.5, DOOR_M))
    for before, side, after in _with_neighbours(sides):
        if not side.is_wall:
            continue
        short, faces, cut = [0.0, 0.0], [0.0, 0.0], []
        for end, (gap, other) in enumerate(((float(side.gaps[0]), before), (float(side.gaps[-1]), after))):
            if other is not side and other.is_wall and gap < own_gap and other.gaps[end - 1] < other_gap:
                faces[end] = math.hypot(other.doubt, other.recess_m, 0.05 * gap)
            else:
                short[end], faces[end] = gap, max(0.5, gap)
                cut.append(end)
        height, height_doubt = ceiling or (side.top, max(0.3, 3.0 - side.top))
        middle = side.start + side.along * (short[0] + side.length - short[1]) / 2
        axes = about_up(math.atan2(side.along[1], side.along[0]))
        box = Box(np.append(middle, height / 2), np.array([side.length - sum(short), 0, height]), axes)
        facing_deg = math.degrees(math.atan2(2 * side.doubt, np.ptp(side.spans)))
        doubt = Doubt(side.doubt, (*faces, 0.0, 0.0, 0.0, height_doubt), (*cut, *[TOP] * (not ceiling)), facing_deg)
        walls.append(Wall(box, doubt))
    return walls


def _with_neighbours(sides: Sequence[Side]) -> Iterator[tuple[Side, Side, Side]]:
    return zip([sides[-1], *sides[:-1]], sides, [*sides[1:], sides[0]], strict=True)
