"""The map's lowest layer: the cloud from above, and the grid."""

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.toolkit.pictures import splats
from theodolite.toolkit.pictures.canvas import INK, WHITE, Canvas, blank
from theodolite.toolkit.pictures.edges import round_length
from theodolite.toolkit.pictures.map_layout import Layout

UNSEEN_FLOOR = (222, 225, 230)
CLEAR_EDGE = 54  # pixels kept for the ticks and the scale bar


def ground(layout: Layout, points: Array, colours: Array, spacing: float, floor: Array) -> Canvas:
    """Where the floor within these corners was not seen, it is a flat grey."""
    paper = Canvas(blank(*layout.size))
    if len(floor):
        paper.fill(layout.pixels(floor), UNSEEN_FLOOR)
    if not points.size:
        return paper
    cell = max(2.0, 0.7 * spacing * layout.scale)  # in pixels
    columns, rows = (max(16, round(side / cell)) for side in layout.size)
    to_cells = layout.turn * layout.scale * [[columns / layout.size[0]], [rows / layout.size[1]]]
    flat = to_cells.astype(np.float32) @ (points[:2] - layout.middle.astype(np.float32)[:, None])
    x, y = flat[0] + columns / 2, flat[1] + rows / 2
    edge = CLEAR_EDGE / cell
    inside = np.flatnonzero((x >= edge) & (x < columns - edge) & (y >= edge) & (y < rows - edge))
    x, y, depth = x[inside], y[inside], -points[2, inside]
    top = splats.nearest(x, y, depth, (rows, columns))
    # Closing the gaps in each top keeps the floor from showing through it, and leaves its edges where they are.
    roof = cv2.morphologyEx(top, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    shown = np.flatnonzero(depth <= roof[y.astype(np.intp), x.astype(np.intp)] + 3 * spacing)
    sums = splats.summed(x[shown], y[shown], colours.take(inside[shown], axis=0), (rows, columns))
    cover = splats.closed(top < splats.FAR, min(8, max(1, round(3.5 * spacing * layout.scale / cell))))
    return Canvas(splats.laid_over(paper.pixels, splats.blended(cv2.GaussianBlur(sums, (5, 5), 0.7)), cover))


def draw_grid(canvas: Canvas, layout: Layout, metric: bool) -> float:
    """Returns the side of a square: 1 m, unless that would be too fine to see or there are no metres."""
    step = 1.0 if metric and layout.scale >= 16 else round_length(200 / layout.scale)
    sides, origin = np.array(layout.size), layout.pixels(np.zeros(2))
    lines = []
    for axis in (0, 1):
        for at in np.arange(origin[axis] % (step * layout.scale), sides[axis], step * layout.scale).round():
            lines.append(np.array([(at, 0), (at, sides[1 - axis])])[:, :: 1 - 2 * axis])
    canvas.faint_lines(np.reshape(lines, (-1, 2, 2)) + 1, WHITE, 0.3)
    canvas.faint_lines(np.reshape(lines, (-1, 2, 2)), INK, 0.2)
    return step
