"""Where one can walk, worked out once so that planning a route need not read the cloud."""

from collections.abc import Sequence

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.clouds import voxel_means
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.plan.grid import Grid
from theodolite.perception.plan.sides import Side
from theodolite.perception.plan.terrain import ANKLE_M, HEAD_M, REACH_OVER_M
from theodolite.perception.threads import in_threads
from theodolite.scene.blobs import Blobs
from theodolite.scene.plan import Footing

MOST_VIEWS = 16


def find_footing(
    cloud: Array, maps: Sequence[DepthMap], grid: Grid, swept: Array, sides: Sequence[Side], blobs: Blobs
) -> Footing:
    """`swept` is all the floor that rays passed over, beyond doorways too."""
    known = grid.grown(swept, -0.1, 0.1) | grid.filled([np.array([side.start for side in sides])])
    bare = grid.grown(grid.marked(cloud.compress(np.abs(cloud[:, 2]) < ANKLE_M, axis=0)), 0.1, -0.1)
    known = grid.grown(known | bare | grid.marked(np.array([view.position[:2] for view in maps])), 0.15)

    solid = _solid(cloud.compress((cloud[:, 2] > ANKLE_M) & (cloud[:, 2] < HEAD_M), axis=0), maps)
    flat = np.vstack([np.column_stack([solid[:, :2], solid[:, 2] > REACH_OVER_M]), *_shut(sides, grid, swept)])
    flat = voxel_means(flat * [1, 1, 0], 0.03, flat)[0]
    obstacles = np.column_stack([grid.cells(flat[:, :2]), flat[:, 2] > 0]).astype(np.float32)
    world_from_cell = np.column_stack([np.eye(2) * grid.cell, grid.origin])
    return Footing(blobs.add_array(known + bare), blobs.add_array(obstacles), world_from_cell)


def _solid(points: Array, maps: Sequence[DepthMap]) -> Array:
    """Thinned, and without strays or what more frames saw through than saw: noise at edges, and passers-by."""
    means, counts = voxel_means(points, 0.05, points)
    means = means.astype(np.float32)
    sights = in_threads(lambda view: view.sight(means), maps[:: -(-len(maps) // MOST_VIEWS)])
    votes = sum(2 * sight.visible - sight.seen_through for sight in sights)
    return means[np.where(counts > 1, votes >= 0, votes > 2)]


def _shut(sides: Sequence[Side], grid: Grid, swept: Array) -> list[Array]:
    """Points along the walls, also where furniture hid them, except where rays went through."""
    found = []
    for side in sides:
        if side.is_wall:
            points = np.linspace(side.start, side.end, int(side.length / 0.03) + 2)
            shut = swept[grid.index(points - 0.25 * side.inward)] == 0
            found.append(np.column_stack([points[shut], np.ones(shut.sum())]))
    return found
