"""The floor plan: the room's extent, its walls, and where one can walk."""

from dataclasses import dataclass, replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.scene.doubt import Doubt


@dataclass(frozen=True, eq=False)
class Wall:
    box: Box  # upright, its first axis along the wall and its second pointing into the room
    doubt: Doubt


@dataclass(frozen=True, eq=False)
class Plan:
    centre: Array
    centre_doubt_m: float = 0.0
    area_m2: float | None = None
    walls: tuple[Wall, ...] = ()

    def scaled(self, factor: float) -> "Plan":
        """The same plan with every length multiplied, about the world's origin."""
        return replace(
            self,
            centre=self.centre * factor,
            centre_doubt_m=self.centre_doubt_m * factor,
            area_m2=self.area_m2 and self.area_m2 * factor**2,
            walls=tuple(Wall(wall.box.moved(np.eye(4), factor), wall.doubt.scaled(factor)) for wall in self.walls),
        )
