"""The floor plan: the room's extent, its walls, and where one can walk."""

from dataclasses import dataclass, replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.scene.doubt import Doubt

UNKNOWN, UNSEEN_FLOOR, SEEN_FLOOR = range(3)


@dataclass(frozen=True, eq=False)
class Wall:
    box: Box  # upright, its first axis along the wall and its second pointing into the room
    doubt: Doubt


@dataclass(frozen=True, eq=False)
class Outline:
    """The edge of the floor. Where no wall closes the room, it is squared off round what was seen."""

    corners: Array  # (n, 2), anticlockwise
    closed: bool  # if not, the plan's area and these sides are lower bounds
    area_doubt_m2: float
    sides_m: tuple[float, ...]  # length and width, along the main walls
    sides_doubt_m: tuple[float, ...]
    seen_share: float  # of the floor within it: seen bare, or with something on it
    walled_share: float  # of its length: seen to be wall
    opens: bool = False  # whether a doorway or a window showed something beyond it


@dataclass(frozen=True, eq=False)
class Footing:
    """What a walker meets, on a grid. Its blobs are in cells (column, row), so they outlast a change of scale."""

    floor: str  # blob: uint8 (rows, columns) of UNKNOWN, UNSEEN_FLOOR or SEEN_FLOOR
    obstacles: str  # blob: float32 (n, 3): column, row, and 1 if it is too tall to reach over
    world_from_cell: Array  # (2, 3)


@dataclass(frozen=True, eq=False)
class Plan:
    centre: Array
    centre_doubt_m: float = 0.0
    area_m2: float | None = None
    walls: tuple[Wall, ...] = ()
    outline: Outline | None = None
    ceiling_m: float | None = None
    ceiling_doubt_m: float = 0.0
    footing: Footing | None = None

    def scaled(self, factor: float) -> "Plan":
        """The same plan with every length multiplied, about the world's origin."""
        return self.moved(np.eye(4), factor)

    def moved(self, new_from_old: Array, factor: float = 1.0) -> "Plan":
        """After a rigid motion along the floor, and then scaling about the origin."""
        flat = factor * new_from_old[:2, [0, 1, 3]]
        outline = self.outline and replace(
            self.outline,
            corners=self.outline.corners @ flat[:, :2].T + flat[:, 2],
            area_doubt_m2=self.outline.area_doubt_m2 * factor**2,
            sides_m=tuple(side * factor for side in self.outline.sides_m),
            sides_doubt_m=tuple(doubt * factor for doubt in self.outline.sides_doubt_m),
        )
        footing = self.footing and replace(
            self.footing, world_from_cell=flat @ np.vstack([self.footing.world_from_cell, [0, 0, 1]])
        )
        return Plan(
            Box.at(self.centre).moved(new_from_old, factor).centre,
            self.centre_doubt_m * factor,
            self.area_m2 and self.area_m2 * factor**2,
            tuple(Wall(wall.box.moved(new_from_old, factor), wall.doubt.scaled(factor)) for wall in self.walls),
            outline,
            self.ceiling_m and self.ceiling_m * factor,
            self.ceiling_doubt_m * factor,
            footing,
        )
