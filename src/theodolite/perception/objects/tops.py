"""An object's own top: a table's is its board, whatever stands on it, and a chair's is its back, not its seat."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import upright_box
from theodolite.geometry.clouds import clusters, thinned, voxel_keys, weighted_median
from theodolite.perception.objects.patches import Patch
from theodolite.perception.segment import vocabulary

SLAB_M = 0.02  # half the thickness that noise and pose errors give a level surface
BOARD_M2 = 0.08  # the least on which other things are expected


class FlatTop(NamedTuple):
    height: float
    spread: float  # between the views and across the surface
    area_m2: float

    @property
    def thickness(self) -> float:
        """How far above the height the surface's own points go."""
        return 0.012 + 3 * self.spread


def flat_top(patches: Sequence[Patch], points: Array, label: str) -> FlatTop | None:
    """The level surface that is the object's top, if it has one."""
    if vocabulary.is_seat(label) or (board := _highest_board(points)) is None:
        return None
    level, area = board
    slabs = [patch.points[np.abs(patch.points[:, 2] - level) < 2 * SLAB_M, 2] for patch in patches]
    seen = [(slab, patch.weight * len(slab) ** 0.5) for slab, patch in zip(slabs, patches, strict=True) if len(slab)]
    if not seen:
        return None
    height = weighted_median(np.array([np.median(slab) for slab, _ in seen]), np.array([w for _, w in seen]))
    spread = float(np.median(np.abs(np.concatenate([slab for slab, _ in seen]) - height)))
    top = FlatTop(height, spread, area)
    above = points[points[:, 2] > height + (top.thickness if area >= BOARD_M2 else 0.01)]
    if len(above) > 0.01 * len(points):
        on_board = points[np.abs(points[:, 2] - height) < SLAB_M]
        if area < BOARD_M2 or (not vocabulary.has_board(label) and _is_back(above, on_board, height, area)):
            return None
    return top


def lacks_its_back(points: Array, label: str) -> bool:
    """Whether this is a thing to sit on, of which little above the seat was seen."""
    board = _highest_board(points) if vocabulary.is_seat(label) else None
    return board is not None and np.percentile(points[:, 2], 99) < board[0] + 0.2


def _highest_board(points: Array) -> tuple[float, float] | None:
    """The height and area of the highest level that covers much of the footprint, as the levels beside it do not."""
    cell = float(np.clip(np.ptp(points[:, :2], axis=0).max() / 30, 0.012, 0.06))
    _, column = np.unique(voxel_keys(points * [1, 1, 0], cell), return_inverse=True)
    heights = np.arange(points[:, 2].min() - 0.08, points[:, 2].max() + 0.08, 0.01)
    slabs = (np.abs(points[:, 2] - height) < SLAB_M for height in heights)
    covered = np.array([len(np.unique(column[slab])) for slab in slabs])
    beside = np.maximum(np.roll(covered, 6), np.roll(covered, -6))
    boards = np.flatnonzero((covered >= 0.3 * (column.max() + 1)) & (covered >= 1.6 * beside))
    if not len(boards):
        return None
    nearby = boards[boards >= boards[-1] - 5]
    best = nearby[np.argmax(covered[nearby])]
    level = float(np.median(points[np.abs(points[:, 2] - heights[best]) < 1.5 * SLAB_M, 2]))
    return level, float(covered[best]) * cell**2


def _is_back(above: Array, on_board: Array, height: float, area: float) -> bool:
    """Whether what rises from the board runs the whole way along it, as a back, a headboard or a hutch does."""
    if len(on_board) < 3:
        return True
    upper = above[above[:, 2] - height > 0.5 * (np.percentile(above[:, 2], 98) - height)]
    piece = clusters(upper, 0.07)
    span = upright_box(upper[piece == np.argmax(np.bincount(piece))]).size[0]
    length, width, _ = upright_box(on_board).size
    is_worktop = height > 0.6 and area > 0.25
    return bool(span >= (0.8 * length if is_worktop else 0.6 * width))


def up_to(patches: Sequence[Patch], top: FlatTop) -> list[Patch]:
    """Without what stands on the top, or rises past it at its side as the back of a chair does at a table."""
    from scipy.spatial import KDTree

    points = np.vstack([patch.points for patch in patches])
    above = points[points[:, 2] > top.height + top.thickness + 0.02][::3, :2]
    level = thinned(points[np.abs(points[:, 2] - top.height) < top.thickness] * [1, 1, 0], 0.02, 20_000)[:, :2]
    # Where something merely passes through the top's level, it leaves a line of points and not a surface.
    neighbours = KDTree(level).query_ball_point(level, 0.08, return_length=True)
    rising, board = KDTree(above), KDTree(level[neighbours >= 0.6 * np.percentile(neighbours, 90)])
    kept = []
    for patch in patches:
        own = patch.points[patch.points[:, 2] < top.height + top.thickness]
        beside, off_board = (
            tree.query(own[:, :2], distance_upper_bound=m)[0] for tree, m in ((rising, 0.2), (board, 0.04))
        )
        if len(own := own[np.isinf(beside) | np.isfinite(off_board)]):
            kept.append(replace(patch, points=own))
    return kept or list(patches)
