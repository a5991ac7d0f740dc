"""The surface that an object rests on or stands against, found where it shows round the object."""

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box

CELL_M = 0.03
RING_CELLS = 4
SLAB_M = 0.025
OVERLAP_M = 0.04  # by which noise may put the object's points beyond the surface


def backing(cloud: Array, box: Box, face: int, farthest_m: float) -> float | None:
    """How far beyond a face lies the nearest surface that is parallel to it and shows on two or more sides of it."""
    axis, across = face // 2, [i for i in range(3) if i != face // 2]
    local = box.local(cloud)
    beyond = local[:, axis] * (1 if face % 2 else -1) - box.size[axis] / 2
    spots, half = local[:, across], box.size[across] / 2 + 0.02
    outside = np.abs(spots) - half
    keep = (beyond > -OVERLAP_M) & (beyond < farthest_m) & (outside.min(axis=1) < 0)
    keep &= (outside.max(axis=1) > 0) & (outside.max(axis=1) < RING_CELLS * CELL_M)
    beyond, spots, outside = beyond[keep], spots[keep], outside[keep]
    way = np.argmax(outside, axis=1)
    side = 2 * way + (spots[np.arange(len(way)), way] > 0)
    along = np.floor((spots + half)[np.arange(len(way)), 1 - way] / CELL_M).astype(int)
    cell = (along * RING_CELLS + (outside.max(axis=1) / CELL_M).astype(int)) * 4 + side
    cells_a_side = RING_CELLS * np.repeat(np.ceil(2 * half[::-1] / CELL_M), 2)
    for distance in np.arange(-OVERLAP_M + SLAB_M, farthest_m, SLAB_M):
        slab = np.abs(beyond - distance) < SLAB_M
        # A surface that runs the other way crosses the ring in a line, which covers less than half of it.
        if (np.bincount(np.unique(cell[slab]) % 4, minlength=4) > 0.5 * cells_a_side).sum() >= 2:
            return float(np.median(beyond[np.abs(beyond - distance - SLAB_M / 2) < 1.5 * SLAB_M]))
    return None
