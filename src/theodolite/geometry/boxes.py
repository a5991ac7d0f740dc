"""Oriented boxes, and fitting an upright one to points."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import about_up

_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_EDGES = np.array([(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit])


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
        # A row for each axis is several times faster than a row for each point.
        local = self.axes.T @ np.reshape(points, (-1, 3)).T - (self.centre @ self.axes)[:, None]
        beyond = np.maximum(np.abs(local) - self.size[:, None] / 2, 0)
        return np.sqrt((beyond * beyond).sum(axis=0)).reshape(np.shape(points)[:-1])

    def entry(self, origin: Array, rays: Array) -> Array:
        """How many of its own lengths each ray goes before it is in the solid box; infinity if it never is."""
        along = rays @ self.axes
        along = np.where(np.abs(along) < 1e-12, 1e-12, along)
        middle, half = -self.local(origin) / along, self.size / 2 / np.abs(along)
        enters, leaves = np.maximum((middle - half).max(axis=-1), 0), (middle + half).min(axis=-1)
        return np.where(enters <= leaves, enters, np.inf)

    def between(self, bottom: float, top: float) -> "Box":
        """An upright box with the same footprint and these heights."""
        return Box(np.append(self.centre[:2], (bottom + top) / 2), np.append(self.size[:2], top - bottom), self.axes)

    def moved(self, new_from_old: Array, factor: float = 1.0) -> "Box":
        """After a rigid motion, and then scaling about the origin."""
        rotation = new_from_old[:3, :3]
        return Box((rotation @ self.centre + new_from_old[:3, 3]) * factor, self.size * factor, rotation @ self.axes)

    def edges(self) -> Array:
        """Both ends of each: (12, 2, 3)."""
        return self.corners()[_EDGES]


def nearest_on_boxes(a: Box, b: Box) -> tuple[Array, Array]:
    """The closest two points of two solid boxes; they coincide if the boxes overlap."""
    pairs = []
    for own, other in ((a, b), (b, a)):
        candidates = _edge_points(own, other)
        nearest = candidates[np.argmin(other.distance(candidates))]
        pairs.append((nearest, other.clamp(nearest)))
    return min(pairs[0], pairs[1][::-1], key=lambda pair: float(np.linalg.norm(pair[0] - pair[1])))


def _edge_points(own: Box, other: Box) -> Array:
    """The only places where one box's edges can be nearest to another box.

    These are their ends, where they cross the planes of its faces, and where they pass closest to its edges.
    """
    ends = other.local(own.edges())
    start, along = ends[:, 0], ends[:, 1] - ends[:, 0]
    to_corner = _CORNERS[:, None] * other.size - start  # (corner, edge, axis)
    crossing = to_corner[[0, 7]] / np.where(along == 0, 1, along)
    # Seen along one of the other box's axes, its edges in that direction are points.
    passing = (to_corner * along) @ (1 - np.eye(3)) / np.maximum(along**2 @ (1 - np.eye(3)), 1e-18)
    shares = np.clip(np.concatenate([crossing, passing]), 0, 1)[..., None]
    points = np.vstack([ends.reshape(-1, 3), (start[:, None] + shares * along[:, None]).reshape(-1, 3)])
    return points @ other.axes.T + other.centre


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
