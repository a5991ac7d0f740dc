"""A depth image placed in the world, and what it says about any point."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert, transform

Range = TypeVar("Range", float, Array)


def depth_noise(depth: Range) -> Range:
    """One standard deviation of a consumer depth sensor, which grows with the square of the range."""
    return 0.003 + 0.002 * depth * depth


class Sight(NamedTuple):
    """How one view sees each of some points. A point where it has no depth is only `inside`."""

    rows: Array
    columns: Array
    depth: Array
    inside: Array  # falls in the picture
    visible: Array  # lies on the surface that the view saw
    hidden: Array  # lies behind that surface
    seen_through: Array  # lies in front of it, in what the view saw to be empty


@dataclass(frozen=True, eq=False)
class DepthMap:
    depth: Array  # metres; 0 where unknown
    camera: Camera  # on the depth's grid
    world_from_camera: Array
    roughness: float = 0.0  # one standard deviation as a share of the depth, where that is not a sensor's

    def noise(self, depth: Range) -> Range:
        return 0.003 + self.roughness * depth if self.roughness else depth_noise(depth)

    def same_surface(self, depth: Range) -> Range:
        """How far two views' depths of one surface may differ, given noise and imperfect poses."""
        return 0.02 + 0.01 * depth + 2 * self.noise(depth)

    @property
    def position(self) -> Array:
        return self.world_from_camera[:3, 3]

    def point_map(self, step: int = 1) -> Array:
        return transform(self.world_from_camera, self.camera.unproject(self.depth, step))

    def lift(self, rows: Array, columns: Array) -> Array:
        rays = self.camera.rays(np.stack([columns, rows], axis=-1).astype(np.float32))
        return transform(self.world_from_camera, rays * self.depth[rows, columns][..., None])

    def sample(self, across: int) -> Array:
        """The world points on a grid with about `across` steps along the longer side."""
        step = max(1, max(self.depth.shape) // across)
        return self.point_map(step).reshape(-1, 3).compress(self.depth[::step, ::step].ravel() > 0, axis=0)

    def sight(self, points: Array) -> Sight:
        return self.sight_from_camera(transform(invert(self.world_from_camera), points))

    def sight_from_camera(self, points: Array) -> Sight:
        rows, columns, inside = self.camera.locate(points)
        measured = self.depth[rows, columns]
        known = inside & (measured > 0)
        behind = points[..., 2] - measured
        tolerance = self.same_surface(measured)
        visible = known & (np.abs(behind) <= tolerance)
        hidden, through = known & (behind > tolerance), known & (behind < -tolerance)
        return Sight(rows, columns, points[..., 2], inside, visible, hidden, through)
