"""A room and the things in it. The world is in metres with +z up and the floor at 0."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import transform
from theodolite.synthetic.parts import Part, Triple, bounds, placement


@dataclass(frozen=True, eq=False)
class Thing:
    """A labelled object. Its box is the tightest upright one round its parts that is square to its front."""

    label: str
    parts: tuple[Part, ...]
    facing_deg: float  # where its front points, anticlockwise from +x

    @cached_property
    def yaw_deg(self) -> float:
        """The direction of the box's longer level side, anticlockwise from +x, from 0 up to 180."""
        low, high = bounds(self.parts, placement((0, 0, 0), self.facing_deg)[:3, :2].T)
        depth, width = high - low
        return (self.facing_deg + (90 if width > depth else 0)) % 180

    @cached_property
    def centre(self) -> Array:
        return self._axes.T @ np.mean(self._bounds, axis=0)

    @cached_property
    def size(self) -> Array:
        """The longer level side, the shorter level side and the height."""
        return self._bounds[1] - self._bounds[0]

    @property
    def top(self) -> float:
        return float(self._bounds[1][2])

    @property
    def bottom(self) -> float:
        return float(self._bounds[0][2])

    @cached_property
    def corners(self) -> Array:
        signs = np.array(list(product((-0.5, 0.5), repeat=3)))
        return self.centre + (signs * self.size) @ self._axes

    def to_box(self, points: Array) -> Array:
        """World points (..., 3) measured from the box's centre along the three sides of `size`."""
        return (points - self.centre) @ self._axes.T

    def distance_to(self, points: Array) -> Array:
        """How far each point (..., 3) lies outside the box."""
        return np.linalg.norm(np.maximum(np.abs(self.to_box(points)) - self.size / 2, 0), axis=-1)

    def clearance(self, other: "Thing") -> float:
        """The widest gap between two boxes along any side of either; negative where they overlap."""
        gaps = []
        for a, b in ((self, other), (other, self)):
            corners = a.to_box(b.corners)
            gaps.append(np.max(np.maximum(corners.min(axis=0), -corners.max(axis=0)) - a.size / 2))
        return float(max(gaps))

    def beside(self, x: float, y: float) -> tuple[float, float]:
        """The spot on the floor plan that is (x, y) from the centre in the axes in which the thing was built."""
        pose = placement((self.centre[0], self.centre[1], 0), self.facing_deg + 90)
        spot = transform(pose, np.array([x, y, 0.0]))
        return float(spot[0]), float(spot[1])

    @cached_property
    def _axes(self) -> Array:
        return placement((0, 0, 0), self.yaw_deg)[:3, :3].T

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        return bounds(self.parts, self._axes)


@dataclass(frozen=True, eq=False)
class Room:
    size: tuple[float, float]  # the floor runs from the origin to this x and y
    height: float
    things: list[Thing]
    cameras: list[Array]  # world_from_camera, OpenCV axes
    shell: tuple[Part, ...]  # floor, walls, ceiling and what is fixed flat to them


def place(label: str, parts: Iterable[Part], at: Triple, facing_deg: float) -> Thing:
    """Stands parts, built round the z axis with their front towards -y, on the level `at[2]`."""
    built = tuple(parts)
    low, high = bounds(built, np.eye(3))
    middle = (low + high) / 2
    pose = placement(at, facing_deg + 90) @ placement((-middle[0], -middle[1], -low[2]))
    return Thing(label, tuple(part.moved(pose) for part in built), facing_deg % 360)
