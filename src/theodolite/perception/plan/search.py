"""The cheapest way across a terrain, on a graph with one node in the most open cell of each block."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.sparse import csgraph, csr_array

from theodolite.geometry import Array
from theodolite.perception.plan.approach import Approach
from theodolite.perception.plan.terrain import BLOCK, Terrain
from theodolite.scene.plan import SEEN_FLOOR

COMFORT_M = 0.12  # the room that a walker likes to spare
UNSEEN_END_M = 0.7  # the cost of starting or stopping on unseen floor, which is often behind the thing
UNSEEN_COST, CRAMPED_COST, STOPPING_SHORT_COST = 0.6, 1.0, 3.0  # for each metre, on top of the metre itself


@dataclass(frozen=True, eq=False)
class Nodes:
    cells: Array  # flat indices into the terrain's grid
    spots: Array
    room: Array


def nodes_of(terrain: Terrain) -> Nodes:
    rows, columns = (count // BLOCK for count in terrain.grid.shape)
    blocks = terrain.room.reshape(rows, BLOCK, columns, BLOCK).transpose(0, 2, 1, 3).reshape(-1, BLOCK**2)
    block, within = np.divmod(np.arange(rows * columns), columns), np.divmod(blocks.argmax(axis=1), BLOCK)
    row, column = (BLOCK * block[axis] + within[axis] for axis in (0, 1))
    cells = row * columns * BLOCK + column
    return Nodes(
        cells, np.column_stack([column, row]) * terrain.grid.cell + terrain.grid.origin, terrain.room.flat[cells]
    )


def cheapest(terrain: Terrain, nodes: Nodes, start: Approach, goal: Approach, radius: float) -> Array | None:
    """The spots along the way, or None if none is wide enough."""
    (firsts, first_extra), (lasts, last_extra) = (end.choices(nodes.room, radius) for end in (start, goal))
    if not _joined(terrain, nodes.cells[firsts], nodes.cells[lasts], radius):
        return None
    rows, columns = (count // BLOCK for count in terrain.grid.shape)
    free = np.flatnonzero(nodes.room >= radius)
    number = np.full((rows + 2) * (columns + 2), -1, np.int32)
    padded = (free // columns + 1) * (columns + 2) + free % columns + 1
    number[padded] = own = np.arange(len(free), dtype=np.int32)
    # Four neighbours each, since the graph is undirected. A missing one is a loop.
    others = number[padded[:, None] + [1, columns + 1, columns + 2, columns + 3]]
    others = np.where(others < 0, own[:, None], others)
    row, column = np.divmod(nodes.cells[free], columns * BLOCK)
    cost = 1 + UNSEEN_COST * (terrain.floor[row, column] != SEEN_FLOOR)
    cost += CRAMPED_COST * np.maximum(0, 1 - (nodes.room[free] - radius) / COMFORT_M)
    down, across = row[others] - row[:, None], column[others] - column[:, None]
    weights = np.sqrt(down**2 + across**2) * (cost[others] + cost[:, None]) * (terrain.grid.cell / 2)
    weights[terrain.room[row[:, None] + down // 2, column[:, None] + across // 2] < radius] = np.inf

    def to_centre(end: Approach, chosen: Array, extra: Array) -> Array:
        unseen = UNSEEN_END_M * (terrain.floor.flat[nodes.cells[chosen]] != SEEN_FLOOR)
        cost = np.linalg.norm(nodes.spots[chosen] - end.centre, axis=1) + STOPPING_SHORT_COST * extra + unseen
        # Rounded, so that equally good ways are told apart alike however the world is turned.
        return cost.round(4) + 1e-4

    source, targets = len(free), np.searchsorted(free, lasts)
    graph = csr_array(
        (
            np.append(weights, to_centre(start, firsts, first_extra)),
            np.append(others, np.searchsorted(free, firsts)).astype(np.int32),
            np.append(4 * np.arange(source + 1), 4 * source + len(firsts)).astype(np.int32),
        ),
        shape=(source + 1, source + 1),
    )
    costs, before = csgraph.dijkstra(graph, directed=False, indices=source, return_predecessors=True)
    way = [targets[np.argmin(costs[targets] + to_centre(goal, lasts, last_extra))]]
    if np.isinf(costs[way[0]]):
        return None
    while before[way[-1]] != source:
        way.append(before[way[-1]])
    return nodes.spots[free[way[::-1]]]


def narrowest_gap(terrain: Terrain, nodes: Nodes, start: Approach, goal: Approach, radius: float) -> float:
    """The narrowest gap on the widest way, given that this radius does not fit; 0 if there is no way at all."""
    fits, fails = 0.0, radius
    while fails - fits > terrain.grid.cell / 4:
        tried = (fits + fails) / 2
        firsts, lasts = (nodes.cells[end.choices(nodes.room, tried)[0]] for end in (start, goal))
        fits, fails = (tried, fails) if _joined(terrain, firsts, lasts, tried) else (fits, tried)
    return 2 * fits if fits > 0.04 else 0.0


def _joined(terrain: Terrain, firsts: Array, lasts: Array, radius: float) -> bool:
    if not len(firsts) or not len(lasts):
        return False
    labels = cv2.connectedComponents((terrain.room >= radius).view(np.uint8))[1].ravel()
    return bool(np.isin(labels[firsts], labels[lasts]).any())
