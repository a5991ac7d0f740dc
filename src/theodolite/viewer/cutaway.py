"""Opens the room like a doll's house: the ceiling and the walls that face away from the eye are left out."""

import numpy as np

from theodolite.geometry import Array
from theodolite.toolkit.exports.exhibit import Exhibit

ALWAYS, CEILING, FIRST_WALL = range(3)
_THICK = 0.07  # of a wall's height: how far before its face a point still counts as wall


def parts(shown: Exhibit) -> Array:
    """The part that each point of the cloud is in. Objects are always shown, even those that hang on a wall."""
    part = np.full(len(shown.points), ALWAYS)
    for number, wall in enumerate(shown.walls, FIRST_WALL):
        (along, inward, _), thick = wall.box.local(shown.points).T, _THICK * wall.box.height
        beside = (np.abs(along) < wall.box.size[0] / 2 + thick) & (inward < thick) & (inward > -4 * thick)
        part[beside & (shown.points[:, 2] > wall.box.bottom + thick / 2)] = number
    if shown.state.plan and (ceiling := shown.state.plan.ceiling_m):
        part[shown.points[:, 2] > (1 - _THICK) * ceiling] = CEILING
    hidden = np.flatnonzero(part != ALWAYS)
    for thing in shown.things:
        part[hidden[thing.box.distance(shown.points[hidden]) == 0]] = ALWAYS
    return part


def in_the_way(shown: Exhibit, eye: Array) -> Array:
    """For each part, whether the eye is behind it."""
    ceiling = shown.state.plan.ceiling_m if shown.state.plan else None
    return np.array([False, eye[2] > (ceiling or np.inf), *(wall.box.local(eye)[1] < 0 for wall in shown.walls)])
