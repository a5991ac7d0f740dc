"""How far a box or a frame may be from the truth."""

import math
from dataclasses import dataclass, replace

from theodolite.geometry import Array

BOTTOM, TOP = 4, 5  # faces of an upright box


@dataclass(frozen=True)
class Doubt:
    """Half-widths of 90% intervals. Faces are numbered 0 to 5: the low and the high one along each axis of the box."""

    position_m: float = 0.0  # of the whole object along any line, from pose error
    faces_m: tuple[float, ...] = (0.0,) * 6  # of each face, from depth noise and from what was not seen beyond it
    cut: tuple[int, ...] = ()  # faces at which it leaves every picture, so it may go on for any distance
    facing_deg: float = 0.0

    def scaled(self, factor: float) -> "Doubt":
        return replace(self, position_m=self.position_m * factor, faces_m=tuple(f * factor for f in self.faces_m))

    def of_side(self, axis: int) -> float:
        return math.hypot(*self.faces_m[2 * axis : 2 * axis + 2])

    def of_centre(self, direction: Array) -> float:
        """Along a unit vector in the box's axes."""
        return math.hypot(self.position_m, *(part * self.of_side(i) / 2 for i, part in enumerate(direction.tolist())))

    def of_surface(self, direction: Array) -> float:
        """Of the surface that faces along a unit vector in the box's axes."""
        parts = (part * self.faces_m[2 * i + (part > 0)] for i, part in enumerate(direction.tolist()))
        return math.hypot(self.position_m, *parts)


@dataclass(frozen=True)
class Trust:
    """How much worse a frame's geometry is than a depth sensor's with tracked poses. All 0 for those."""

    roughness: float = 0.0  # one standard deviation of a pixel's depth, as a share of it
    turn_deg: float = 0.0  # this and the next are half-widths of 90% intervals, against the rest of its group
    shift_m: float = 0.0
    stretch: float = 0.0  # of all its depths together, as a share of them

    def scaled(self, factor: float) -> "Trust":
        return replace(self, shift_m=self.shift_m * factor)

    def misplacement_m(self, range_m: float) -> float:
        """Of something that the frame saw at this range, along any one line."""
        return math.hypot(self.shift_m, range_m * math.radians(self.turn_deg), range_m * self.stretch) / math.sqrt(3)


STATED = Trust(turn_deg=15.0, shift_m=0.2)  # a pose that is only what someone said of it
