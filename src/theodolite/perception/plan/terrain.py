"""What stands in a walker's way: the surveyed obstacles and the instances' boxes, on one fine grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from theodolite.errors import EvidenceError
from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.polygons import hull
from theodolite.geometry.poses import about_up
from theodolite.perception.plan.grid import Grid
from theodolite.scene.plan import SEEN_FLOOR, UNKNOWN, UNSEEN_FLOOR
from theodolite.scene.store import Draft

ANKLE_M, HEAD_M = 0.12, 1.8
REACH_OVER_M = 1.25
BLOCK = 4  # cells along the side of a block, which is one node of the search
USUAL_CELLS, MOST_CELLS = 1e5, 8e6
WIDEST_DETOUR_M = 20.0
_CORNERS = Box(np.zeros(3), np.ones(3), np.eye(3)).corners()


@dataclass(frozen=True, eq=False)
class Terrain:
    """Its axes follow from the scene alone, so a way through it is the same however the world is turned."""

    axes: Array  # columns: its own x and y in the world
    origin: Array
    grid: Grid
    floor: Array  # UNKNOWN, UNSEEN_FLOOR or SEEN_FLOOR; among boxes alone, what they span counts as seen
    room: Array  # the distance from each cell to the nearest obstacle, never overstated; 0 off the known floor
    corners: Array  # (n, 8, 3) of the boxes that are in the way
    points: Array  # (n, 3): x, y, and 1 if too tall to reach over

    def own(self, points: Array) -> Array:
        return (points[..., :2] - self.origin) @ self.axes

    def in_world(self, points: Array) -> Array:
        return points @ self.axes.T + self.origin

    def room_at(self, points: Array) -> Array:
        return self.room[self.grid.index(points)]

    def unseen_length(self, path: Array) -> float:
        samples = np.linspace(path[:-1], path[1:], 100)
        unseen = (self.floor[self.grid.index(samples)] != SEEN_FLOOR).mean(axis=0)
        return float(unseen @ np.linalg.norm(np.diff(path, axis=0), axis=1))

    def clearances(self, path: Array, ends: Sequence[Array]) -> list[float | None]:
        """From each leg to the nearest obstacle, other than what has these footprints or is part of them."""
        corners, points = self.corners[..., :2], self.points[:, :2]
        for end in ends:
            corners, points = corners[~_at(end, corners.mean(axis=1))], points[~_at(end, points)]
        middles, radii = corners.mean(axis=1), np.linalg.norm(np.ptp(corners, axis=1), axis=1) / 2
        found = []
        for leg in np.stack([path[:-1], path[1:]], axis=1):
            apart = _from_segment(middles, *leg)
            least = min(apart.min(initial=np.inf), _from_segment(points, *leg).min(initial=np.inf))
            near = shapely.convex_hull(shapely.linestrings(corners[apart - radii < least]))
            least = shapely.distance(near, shapely.LineString(leg)).min(initial=least)
            found.append(float(least) if np.isfinite(least) else None)
        return found


def lay_out(scene: Draft, start: Box, goal: Box, radius: float) -> Terrain:
    boxes = [found.box for found in scene.state.instances if found.outline is None and found.box.size.any()]
    boxes += [start, goal]
    centres, sizes, turns = (np.array([getattr(box, part) for box in boxes]) for part in ("centre", "size", "axes"))
    corners = centres[:, None] + (_CORNERS * sizes[:, None]) @ turns.transpose(0, 2, 1)
    footing = scene.state.plan.footing if scene.state.plan else None
    x, y = footing.world_from_cell[:, 0] if footing else (goal.centre - start.centre)[:2]
    axes, origin = about_up(math.atan2(y, x))[:2, :2], start.centre[:2]
    corners[..., :2] = (corners[..., :2] - origin) @ axes
    spanned, points = corners[..., :2].reshape(-1, 2), np.zeros((0, 3))

    if footing:
        stored, points = scene.blobs.array(footing.floor), scene.blobs.array(footing.obstacles).astype(float)
        cell, first = math.hypot(x, y), (footing.world_from_cell[:, 2] - origin) @ axes
        points[:, :2] = points[:, :2] * cell + first
        left, top, columns, rows = cv2.boundingRect(stored)
        grid = _grid(first + cell * np.array([[left, top], [left + columns, top + rows]]), spanned[-16:], 0.1, radius)
        to_stored = np.column_stack([np.eye(2) * grid.cell, grid.origin - first]) / cell
        floor = cv2.warpAffine(stored, to_stored, grid.shape[::-1], flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
    else:
        grid = _grid(spanned, spanned[-16:], radius + 0.3, radius)
        floor = np.where(grid.filled([hull(spanned)]), SEEN_FLOOR, UNSEEN_FLOOR)

    heights = corners[:-2, :, 2]
    corners = corners[:-2][(heights.max(axis=1) > ANKLE_M) & (heights.min(axis=1) < HEAD_M)]
    blocked = grid.covered(corners[..., :2]) | grid.marked(points[:, :2])
    room = (cv2.distanceTransform(1 - blocked, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) - 0.5) * np.float32(grid.cell)
    return Terrain(axes, origin, grid, floor, np.minimum(room, 100) * (floor != UNKNOWN), corners, points)


def _grid(bounds: Array, ends: Array, margin: float, radius: float) -> Grid:
    bounds = np.clip(bounds, ends.min(axis=0) - WIDEST_DETOUR_M, ends.max(axis=0) + WIDEST_DETOUR_M)
    area = float(np.prod(np.ptp(bounds, axis=0) + 2 * margin))
    cell = min(max(0.015, round(math.sqrt(area / USUAL_CELLS), 3)), radius / BLOCK)
    if area / cell**2 > MOST_CELLS:
        message = f"The floor to search covers {area:.0f} m², which is too much for a walker so narrow."
        raise EvidenceError("too_far", message, "Plan the way in parts, or for a larger --width.")
    return Grid.round(bounds, cell, margin, BLOCK)


def _at(footprint: Array, points: Array) -> Array:
    shape = shapely.multipoints(footprint).convex_hull.buffer(0.1, quad_segs=2)
    (left, bottom, right, top), (x, y) = shape.bounds, points.T
    within = (x > left) & (x < right) & (y > bottom) & (y < top)
    within[within] = shapely.contains_xy(shape, x[within], y[within])
    return within


def _from_segment(points: Array, start: Array, end: Array) -> Array:
    along, offsets = end - start, points - start
    share = np.clip(offsets @ along / max(along @ along, 1e-12), 0, 1)
    return np.hypot(offsets[:, 0] - share * along[0], offsets[:, 1] - share * along[1])
