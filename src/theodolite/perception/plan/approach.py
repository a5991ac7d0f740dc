"""Where a walker can stand to be at something: the start and the goal of a way are mostly inside furniture."""

from dataclasses import dataclass

import numpy as np
import shapely

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.polygons import hull
from theodolite.perception.plan.grid import Grid
from theodolite.perception.plan.terrain import REACH_OVER_M, Terrain

REACH_M, REACH_ACROSS_M = 0.6, 0.9  # beyond the walker's own edge: to low things, and across furniture to high ones
SLACK_M = 0.25  # how much farther off than the nearest a spot may be
RAISED_M = 0.3
OWN_M = 0.3  # this near to a thing, the cloud may be its own or that of the wall that it hangs on


@dataclass(frozen=True, eq=False)
class End:
    """The start or the goal of a walk, in the world."""

    box: Box
    aim: Array  # the point of it to head for
    seen_from: Array  # (n, 3): places on its open side, if any are known


@dataclass(frozen=True, eq=False)
class Approach:
    centre: Array
    footprint: Array  # its corners; those of the furniture that it is in, if it is a bare point
    nodes: Array  # indices of the spots from which nothing bars the way to it
    gaps: Array  # from each of those to the footprint
    reach: float

    def choices(self, room: Array, radius: float) -> tuple[Array, Array]:
        """The nodes where a walker fits, and how much farther off than the nearest each is."""
        fits = (room[self.nodes] >= radius) & (self.gaps <= radius + self.reach)
        extra = self.gaps - self.gaps[fits].min(initial=np.inf)
        near = fits & (extra <= SLACK_M)
        return self.nodes[near], extra[near]

    def gap_from(self, point: Array) -> float:
        return float(shapely.multipoints(self.footprint).convex_hull.distance(shapely.Point(point)))


def approach(terrain: Terrain, end: End, spots: Array, room: Array, radius: float) -> Approach:
    """`spots` (n, 2) are the search's nodes, and `room` is the clearance at each."""
    box = end.box
    centre, footprint, flat = terrain.own(end.aim), hull(terrain.own(box.corners())), terrain.corners[..., :2]
    low, high = flat.min(axis=1), flat.max(axis=1)
    hosts = np.flatnonzero(((low <= centre) & (centre <= high)).all(axis=1))
    shapes = shapely.convex_hull(shapely.linestrings(flat[hosts]))
    holds = shapely.intersects_xy(shapes, *centre)
    if holds.any() and not box.size.any():
        footprint = hull(flat[hosts[holds][np.argmax(shapely.area(shapes[holds]))]])
    reach = REACH_ACROSS_M if box.bottom > RAISED_M or box.top > REACH_OVER_M else REACH_M
    window = Grid.round(footprint, 0.03 + 0.002 * float(np.ptp(footprint)), radius + reach + 0.1)
    first, last = window.origin, window.origin + window.cell * np.array(window.shape[::-1])

    x, y = spots.T
    nodes = np.flatnonzero((room > 0) & (x > first[0]) & (x < last[0]) & (y > first[1]) & (y < last[1]))
    rays = _from_rim(spots[nodes], footprint)
    gaps = np.abs(rays)
    if len(footprint) > 2:
        gaps[shapely.contains_xy(shapely.Polygon(footprint), x[nodes], y[nodes])] = 0
    near = gaps <= radius + reach
    nodes, rays, gaps = nodes[near], rays[near], gaps[near]

    # One reaches across what the thing stands on and what is lower than it, but through nothing else.
    bars = (terrain.corners[..., 2].max(axis=1) > box.bottom + 0.2) & ((high > first) & (low < last)).all(axis=1)
    bars[hosts[holds]] = False
    rims = x[nodes] + 1j * y[nodes] - rays
    lengths = np.linspace(np.minimum(gaps, 0.1), gaps, 14, axis=1)
    samples = rims[:, None] + lengths * (rays / np.maximum(gaps, 1e-9))[:, None]
    obstacles = window.covered(flat[bars]), window.marked(terrain.points[terrain.points[:, 2] > 0, :2])
    cells = window.index(samples[..., None].view(float))
    boxed, tall = (window.grown(image, window.cell)[cells] > 0 for image in obstacles)
    viewers = terrain.own(end.seen_from[:: 1 + len(end.seen_from) // 8]) @ [1, 1j]
    open_side = (((viewers - rims[:, None]) * rays[:, None].conj()).real >= 0).any(axis=1) | (not len(viewers))
    clear = ~(boxed | (tall & (lengths > OWN_M * open_side[:, None]))).any(axis=1)
    return Approach(centre, footprint, nodes[clear], gaps[clear], reach)


def _from_rim(points: Array, polygon: Array) -> Array:
    """The shortest step from the polygon's rim to each point, as a complex number."""
    corners = polygon @ [1, 1j]
    edges, offsets = np.roll(corners, -1) - corners, (points @ [1, 1j])[:, None] - corners
    steps = offsets - edges * np.clip((offsets * edges.conj()).real / np.maximum(np.abs(edges) ** 2, 1e-12), 0, 1)
    return steps[np.arange(len(points)), np.argmin(np.abs(steps), axis=1)]
