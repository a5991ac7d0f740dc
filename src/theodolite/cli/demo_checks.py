"""What the demo measures, and the true values from the room's own geometry."""

import math
from typing import NamedTuple

from theodolite.synthetic.model import Room, Thing

TABLE, SOFA, TV, CHAIR = LABELS = ("dining table", "sofa", "tv", "chair")


class Check(NamedTuple):
    what: str
    call: tuple[str, ...]
    field: str  # of the reading's first row
    true: float | int | str


def checks(room: Room) -> list[Check]:
    first = {thing.label: thing for thing in reversed(room.things)}
    table, sofa, tv = first[TABLE], first[SOFA], first[TV]
    chairs = sum(thing.label == CHAIR for thing in room.things)
    angle = _angle_to_the_right(sofa, tv, table)
    size = ("size", "--of", SOFA)
    side = ("side", "--at", SOFA, "--facing", TV, "--of", TABLE)
    return [
        Check("Top of the dining table", ("elevation", "--of", TABLE), "top_m", table.top),
        Check("Length of the sofa", size, "length_m", float(sofa.size[0])),
        Check("Height of the sofa", size, "height_m", float(sofa.size[2])),
        Check("Sofa to TV, between centres", ("distance", "--a", SOFA, "--b", TV), "centre_m", _apart(sofa, tv)),
        Check("Number of chairs", ("count", "--of", CHAIR), "count", chairs),
        Check("At the sofa facing the TV, the table is", side, "left_or_right", "right" if angle > 0 else "left"),
        Check("Its angle from straight ahead", side, "angle_deg", angle),
    ]


def _apart(a: Thing, b: Thing) -> float:
    return math.dist(a.centre, b.centre)


def _angle_to_the_right(at: Thing, facing: Thing, target: Thing) -> float:
    (ax, ay), (bx, by) = (facing.centre - at.centre)[:2], (target.centre - at.centre)[:2]
    return math.degrees(math.atan2(ay * bx - ax * by, ax * bx + ay * by))
