"""The walls that can be named and measured."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.poses import about_up
from theodolite.perception.plan.faces import ABOVE_FURNITURE_M, DOOR_M, FURNITURE_LENGTH_M, Face
from theodolite.perception.plan.sides import LONGEST_UNSEEN_M, Side, with_neighbours
from theodolite.scene.doubt import TOP, Doubt
from theodolite.scene.plan import Outline, Wall

Ceiling = tuple[float, float] | None  # its height and doubt


def find_walls(
    outline: Outline, sides: Sequence[Side], faces: Sequence[Face], ceiling: Ceiling, ahead: Array
) -> list[Wall]:
    """Clockwise from the one that faces most nearly against `ahead`; then those within the outline."""
    walls = _walls_of(sides, ceiling, outline.closed)[::-1]
    first = min(range(len(walls)), key=lambda i: walls[i].box.axes[:, 1] @ ahead, default=0)
    inner = [wall for side in _inner_sides(outline.corners, faces) for wall in _walls_of([side], ceiling, False)]
    return [*walls[first:], *walls[:first], *inner]


def _inner_sides(corners: Array, faces: Sequence[Face]) -> list[Side]:
    """The faces within the outline that are too long or too tall to be furniture, such as a partition's."""
    room = shapely.Polygon(corners).buffer(-0.15)
    return [
        Side(face.ends[0], face.ends[1], face.spans - face.spans[0, 0], face.top, face.doubt)
        for face in faces
        if face.length > (DOOR_M if face.top > ABOVE_FURNITURE_M else FURNITURE_LENGTH_M)
        and room.contains(shapely.Point(face.ends.mean(axis=0)))
    ]


def _walls_of(sides: Sequence[Side], ceiling: Ceiling, closed: bool) -> list[Wall]:
    """A wall runs into a corner if it was seen to near one. Else it stops where it was last seen, and is cut there."""
    walls, own_gap, other_gap = [], *((DOOR_M + 0.2, LONGEST_UNSEEN_M) if closed else (0.5, DOOR_M))
    for before, side, after in with_neighbours(sides):
        if not side.is_wall:
            continue
        short, faces, cut = [0.0, 0.0], [0.0, 0.0], []
        for end, (gap, other) in enumerate(((float(side.gaps[0]), before), (float(side.gaps[-1]), after))):
            if other is not side and other.is_wall and gap < own_gap and other.gaps[end - 1] < other_gap:
                faces[end] = math.hypot(other.doubt, other.recess_m, other.wardrobe_m, 0.05 * gap)
            else:
                short[end], faces[end] = gap, max(0.5, gap)
                cut.append(end)
        height, height_doubt = ceiling or (side.top, max(0.3, 3.0 - side.top))
        middle = side.start + side.along * (short[0] + side.length - short[1]) / 2
        axes = about_up(math.atan2(side.along[1], side.along[0]))
        box = Box(np.append(middle, height / 2), np.array([side.length - sum(short), 0, height]), axes)
        facing_deg = math.degrees(math.atan2(2 * side.doubt, np.ptp(side.spans)))
        doubt = Doubt(
            math.hypot(side.doubt, side.wardrobe_m),
            (*faces, 0.0, 0.0, 0.0, height_doubt),
            (*cut, *[TOP] * (not ceiling)),
            facing_deg,
        )
        walls.append(Wall(box, doubt))
    return walls
