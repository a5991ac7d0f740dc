"""How large the room is, whether its walls close it, and how far to trust that."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.polygons import area
from theodolite.perception.plan.faces import Face
from theodolite.perception.plan.grid import Grid
from theodolite.perception.plan.outline import find_outline
from theodolite.perception.plan.sides import (
    Side,
    area_doubt,
    close_room,
    extent_doubt,
    sides_of,
    walled_share,
    with_shelves,
)
from theodolite.perception.plan.sweep import before_lines, within_walls
from theodolite.perception.plan.terrain import HEAD_M
from theodolite.scene.plan import Outline

MOST_LEFT_OUT_M2 = 0.6  # of swept floor beyond the outline of a closed room
LEAST_BEYOND_M2 = 0.15  # of floor seen through an opening, to be worth a mention
HIDDEN_NOTCH = 0.9  # the share of the floor that no ray passed over which may be no floor at all


class Extent(NamedTuple):
    outline: Outline
    area_m2: float
    sides: list[Side]
    inside: Array  # on the grid


def find_extent(
    fans: Sequence[Array], all_swept: Array, faces: Sequence[Face], grid: Grid, cloud: Array
) -> Extent | None:
    """None if the frames swept next to no floor. `all_swept` is what the fans cover, beyond doorways too."""
    fans = within_walls(fans, faces)
    if not (sides := _sides(swept := _swept(fans, grid), faces, grid)):
        return None
    inside = grid.filled([corners := np.array([side.start for side in sides])])
    closed = close_room(sides) and grid.area(grid.grown(swept, -0.1) > inside) < MOST_LEFT_OUT_M2
    if closed:
        sides = [with_shelves(side, grid, all_swept) for side in sides]
        unswept = grid.area(grid.grown(inside, -0.1) > grid.grown(swept, 0.1))
        size, doubt = area(corners), math.hypot(area_doubt(sides), HIDDEN_NOTCH * unswept)
        extent, doubts = np.ptp(corners, axis=0), np.array([extent_doubt(sides, axis) for axis in (0, 1)])
    else:
        if not (sides := _sides(swept := _swept(before_lines(fans, faces), grid), faces, grid)):
            return None
        inside = grid.filled([corners := np.array([side.start for side in sides])])
        # All that bounds the room from below is the floor that was swept. It may as well be twice the size.
        size, doubt = grid.area(grid.grown(swept & inside, -grid.cell)), area(corners)
        doubts = np.ptp(corners, axis=0)
        extent = np.minimum(doubts, np.ptp(grid.centres(swept & inside), axis=0))
    covered = grid.grown(grid.marked(cloud.compress(cloud[:, 2] < HEAD_M, axis=0)), 0.1, -0.1)
    order, seen = np.argsort(-extent), grid.area(covered & inside) / grid.area(inside)
    beyond = grid.area(grid.grown(all_swept, -0.1) > grid.grown(inside, 0.3)) > LEAST_BEYOND_M2
    lengths, errors = tuple(extent[order].tolist()), tuple(doubts[order].tolist())
    outline = Outline(corners, closed, doubt, lengths, errors, seen, walled_share(sides), beyond)
    return Extent(outline, size, sides, inside)


def _swept(fans: Sequence[Array], grid: Grid) -> Array:
    return grid.filled([points[1:] for points in fans])


def _sides(swept: Array, faces: Sequence[Face], grid: Grid) -> list[Side]:
    samples = grid.centres(grid.grown(swept, -0.1)[::2, ::2]) * 2 - grid.origin
    if len(samples) < 10:
        return []
    # The walls of a room that was only glimpsed through a door have no swept floor before them.
    faces = [
        face
        for face in faces
        if swept[grid.index(np.linspace(face.ends[0], face.ends[1], 20) + 0.3 * face.normal)].mean() > 0.3
    ]
    return sides_of(find_outline(faces, samples, 4 * grid.cell**2), faces)
