"""The room's outline: the walls' lines cut the floor into cells, and a minimum cut chooses those inside.

Floor that was swept wants to be inside, the back of a wall outside, and the outline to run along what was seen.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from scipy.sparse import csgraph, csr_array

from theodolite.geometry import Array
from theodolite.perception.plan.faces import Face

# Costs, in metres of outline that no wall bears out.
SWEPT_M2, ANY_M2, WALL_SIDE, WALL_LINE = 6.0, 0.03, 0.7, 0.7
THICKEST_WALL_M = 0.4


def find_outline(faces: Sequence[Face], swept: Array, area_each: float) -> Array:
    """The corners, anticlockwise, given evenly spread points of swept floor. The main walls lie along the axes."""
    known = np.vstack([swept - 0.1, swept + 0.1, *(face.ends for face in faces)])
    frame = shapely.box(*known.min(axis=0) - 0.01, *known.max(axis=0) + 0.01)
    lines = {(*face.normal, face.offset): shapely.LineString(face.at(np.array([-1e4, 1e4]))) for face in faces}
    cuts = shapely.intersection([*lines.values(), *_steps(faces)], frame.buffer(0.1, join_style="mitre"))
    edges = shapely.get_parts(shapely.union_all([frame.exterior, *cuts]))
    cells = shapely.get_parts(shapely.polygonize(edges))
    inside = _cheapest(cells, edges, faces, swept, area_each)
    # Rooms that were walked through are one space, with the walls between them.
    chosen = shapely.union_all(cells[inside]) if inside.any() else frame
    joined = chosen.buffer(THICKEST_WALL_M / 2, join_style="mitre").buffer(-THICKEST_WALL_M / 2, join_style="mitre")
    ring = max(shapely.get_parts(joined), key=lambda part: part.area).exterior
    corners = np.array(ring.coords if ring.is_ccw else ring.coords[::-1])[:-1]
    corners = corners[np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1) > 1e-6]
    before, after = ((corners - np.roll(corners, shift, axis=0)) @ [1, 1j] for shift in (1, -1))
    return corners[np.abs(np.angle(-after / before)) > 1e-4]


def lies_on(face: Face, starts: Array, ends: Array) -> Array:
    """Whether each edge runs along the face's line with the face's front on its left."""
    near = np.maximum(np.abs(starts @ face.normal - face.offset), np.abs(ends @ face.normal - face.offset)) < 0.005
    return near & ((ends - starts) @ face.along > 0)


def _steps(faces: Sequence[Face]) -> Iterator[shapely.LineString]:
    """Cuts back from the ends of a face to the next one behind it, since a pier's or a wing's side is often unseen."""
    for face in faces:
        for end in face.ends:
            depths = [end @ other.normal - other.offset for other in faces if other.normal @ face.normal > 0.95]
            if depth := min((depth for depth in depths if depth > 0.1), default=0):
                yield shapely.LineString([end + 0.01 * face.normal, end - (depth + 0.1) * face.normal])


def _cheapest(cells: Array, edges: Array, faces: Sequence[Face], swept: Array, area_each: float) -> Array:
    pairs = [np.stack([line[:-1], line[1:]], axis=1) for line in map(shapely.get_coordinates, edges)]
    starts, ends = np.vstack([*pairs, *(pair[:, ::-1] for pair in pairs)]).transpose(1, 0, 2)
    lengths = np.linalg.norm(ends - starts, axis=1)
    source, sink, tree = len(cells), len(cells) + 1, shapely.STRtree(cells)
    aside = (ends - starts)[:, ::-1] * [-1e-6, 1e-6] / lengths[:, None]
    left, right = np.full((2, len(starts)), sink)
    for side, sign in ((left, 1), (right, -1)):
        edge, cell = tree.query(shapely.points((starts + ends) / 2 + sign * aside), "within")
        side[edge] = cell

    walled, price = np.zeros(len(starts)), np.ones(len(starts))
    for face in faces:
        on = lies_on(face, starts, ends)
        walled[on] += np.diff(face.seen_between(starts[on] @ face.along, ends[on] @ face.along)).sum(axis=(1, 2))
        price[on] = WALL_LINE
    covered = np.array([shapely.contains_xy(cell, *swept.T).sum() for cell in cells]) * area_each

    costs = np.zeros((sink + 1, sink + 1))  # of the row's being inside while the column is not
    np.add.at(costs, (left, right), price * np.maximum(lengths - walled, 0))
    np.add.at(costs, (source, left), WALL_SIDE * walled)
    np.add.at(costs, (right, sink), WALL_SIDE * walled)
    costs[source, :source] += SWEPT_M2 * covered + ANY_M2 * shapely.area(cells)
    np.fill_diagonal(costs, 0)
    capacity = csr_array(np.rint(costs * 1e4).astype(np.int32))
    spare = capacity - csgraph.maximum_flow(capacity, source, sink).flow
    return np.isin(np.arange(source), csgraph.breadth_first_order(spare > 0, source, return_predecessors=False))
