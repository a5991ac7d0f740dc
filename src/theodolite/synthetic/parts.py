"""The convex solids from which everything in a room is built."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import looking, rigid
from theodolite.synthetic.materials import Material

Triple = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Part:
    """A solid centred on its own origin. A cone is cut off at both ends and runs along its own z."""

    shape: Literal["box", "cone", "ellipsoid"]
    world_from_part: Array
    half: Array  # half the extent along each of its own axes
    material: Material
    rounding: float = 0.0  # the radius of a box's edges
    radii: tuple[float, float] = (0.0, 0.0)  # of a cone's lower and upper end

    def moved(self, pose: Array) -> "Part":
        return replace(self, world_from_part=pose @ self.world_from_part)

    def reach(self, directions: Array) -> Array:
        """Exactly how far the solid extends from the world's origin along each unit direction (n, 3)."""
        own = directions @ self.world_from_part[:3, :3]
        if self.shape == "box":
            extent = np.abs(own) @ (self.half - self.rounding) + self.rounding
        elif self.shape == "cone":
            across, along = np.hypot(own[:, 0], own[:, 1]), own[:, 2] * self.half[2]
            extent = np.maximum(self.radii[0] * across - along, self.radii[1] * across + along)
        else:
            extent = np.linalg.norm(own * self.half, axis=1)
        return directions @ self.world_from_part[:3, 3] + extent


def placement(at: Triple, yaw: float = 0.0, lean: float = 0.0) -> Array:
    """Leans the top towards +y, turns anticlockwise about z (both in degrees), then moves to `at`."""
    c, s = np.cos(np.radians([yaw, lean])), np.sin(np.radians([yaw, lean]))
    turn = np.array([[c[0], -s[0], 0], [s[0], c[0], 0], [0, 0, 1]])
    tilt = np.array([[1, 0, 0], [0, c[1], s[1]], [0, -s[1], c[1]]])
    return rigid(turn @ tilt, np.array(at))


def box(at: Triple, size: Triple, material: Material, rounding: float = 0, yaw: float = 0, lean: float = 0) -> Part:
    half = np.array(size) / 2
    return Part("box", placement(at, yaw, lean), half, material, min(rounding, float(half.min())))


def ellipsoid(at: Triple, size: Triple, material: Material, yaw: float = 0, lean: float = 0) -> Part:
    return Part("ellipsoid", placement(at, yaw, lean), np.array(size) / 2, material)


def rod(start: Triple, end: Triple, radius: float, material: Material, end_radius: float | None = None) -> Part:
    """A cylinder from `start` to `end`, tapered if `end_radius` is given."""
    radii = (radius, radius if end_radius is None else end_radius)
    half = np.array([max(radii), max(radii), np.linalg.norm(np.subtract(end, start)) / 2])
    return Part("cone", _between(start, end), half, material, radii=radii)


def beam(start: Triple, end: Triple, section: tuple[float, float], material: Material, rounding: float = 0) -> Part:
    """A bar from `start` to `end`. For an upright one, `section` is its size along x and y."""
    half = np.array([*section, np.linalg.norm(np.subtract(end, start))]) / 2
    return Part("box", _between(start, end), half, material, rounding)


def bounds(parts: tuple[Part, ...], axes: Array) -> tuple[Array, Array]:
    """The lowest and the highest coordinate that the parts take along each row of `axes`."""
    both = np.concatenate([-axes, axes])
    reach = np.max([part.reach(both) for part in parts], axis=0)
    return -reach[: len(axes)], reach[len(axes) :]


def _between(start: Triple, end: Triple) -> Array:
    along = np.subtract(end, start)
    up = np.array([0.0, 1.0, 0.0] if abs(along[2]) > np.hypot(along[0], along[1]) else [0.0, 0.0, 1.0])
    return looking(np.add(start, end) / 2, along, up)
