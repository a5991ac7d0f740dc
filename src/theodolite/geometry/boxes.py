"""Oriented boxes, and fitting an upright one to points."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import about_up

_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


@dataclass(frozen=True, eq=False)
class Box:
    centre: Array
    size: Array  # full edge lengths
    axes: Array  # columns: the edges' directions in the world

    @classmethod
    def at(cls, point: Array) -> "Box":
        return cls(np.asarray(point, dtype=float), np.zeros(3), np.eye(3))

    @property
    def height(self) -> float:
        return float(np.abs(self.axes[2]) @ self.size)

    @property
    def top(self) -> float:
        return float(self.centre[2]) + self.height / 2

    @property
    def bottom(self) -> float:
        return float(self.centre[2]) - self.height / 2

    def corners(self) -> Array:
        return self.centre + (_CORNERS * self.size) @ self.axes.T

    def local(self, points: Array) -> Array:
        return (points - self.centre) @ self.axes

    def clamp(self, points: Array) -> Array:
        """The nearest point of the solid box to each point."""
        return np.clip(self.local(points), -self.size / 2, self.size / 2) @ self.axes.T + self.centre

    def distance(self, points: Array) -> Array:
        return np.linalg.norm(np.maximum(np.abs(self.local(points)) - self.size / 2, 0), axis=-1)

    def between(self, bottom: float, top: float) -> "Box":
        """An upright box with the same footprint and these heights."""
        return Box(np.append(self.centre[:2], (bottom + top) / 2), np.append(self.size[:2], top - bottom), self.axes)

    def moved(self, new_from_old: Array) -> "Box":
        rotation = new_from_old[:3, :3]
        return Box(rotation @ self.centre + new_from_old[:3, 3], self.size, rotation @ self.axes)


def upright_box(points: Array, trim_percent: float = 0.5) -> Box:
    """The upright box that the points line best, with its longer level side first.

    The smallest footprint alone is ambiguous for two sides of a cupboard, whose diagonal gives a rectangle of the
    same area. So among the nearly smallest, the one whose edges the points lie closest to wins.
    """
    sample = points[:: max(1, len(points) // 1500), :2]
    yaws = np.radians(np.arange(0, 90, 1.0))
    along = np.stack([sample @ [np.cos(yaws), np.sin(yaws)], sample @ [-np.sin(yaws), np.cos(yaws)]])
    low, high = np.percentile(along, [1, 99], axis=1, keepdims=True)
    area = np.prod(high - low + 0.01, axis=0)[0]
    from_edge = np.abs(np.minimum(along - low, high - along)).min(axis=0).mean(axis=0)
    axes = about_up(float(yaws[np.argmin(area * (from_edge + 0.01) ** 0.3)]))
    low, high = np.percentile(points @ axes, [trim_percent, 100 - trim_percent], axis=0)
    centre, size = axes @ (low + high) / 2, high - low
    if size[1] > size[0]:
        return Box(centre, size[[1, 0, 2]], axes @ about_up(np.pi / 2))
    return Box(centre, size, axes)
