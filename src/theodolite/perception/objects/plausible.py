"""What a detector cannot see and depth can: whether a thing has the size and the build of its kind."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from theodolite.geometry.boxes import upright_box
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.patches import Patch, grown
from theodolite.perception.objects.tops import BOARD_M2, flat_top
from theodolite.perception.segment import vocabulary

# Metres that the longest side of almost any one lies between. Kinds that come as toys and ornaments have no entry.
_LONGEST_SIDE = {
    (0.02, 0.25): "mouse, cell phone, apple, orange",
    (0.03, 0.4): "cup, wine glass, remote, toothbrush, scissors",
    (0.05, 0.7): "bottle, bowl, book",
    (0.15, 0.7): "keyboard, laptop, toaster",
    (0.15, 2.6): "tv, sink",
    (0.2, 1.1): "backpack, suitcase",
    (0.35, 1.0): "microwave",
    (0.35, 1.7): "chair, toilet, oven",
    (0.4, 2.4): "refrigerator",
    (0.35, 12.0): "table, dining table, desk, bench, bicycle",
    (1.0, 6.0): "couch, bathtub",
    (1.2, 3.2): "bed",
}
SIZES_M = {kind: sizes for sizes, kinds in _LONGEST_SIDE.items() for kind in kinds.split(", ")}
MOST_HIDDEN = 0.1  # of its outline, for a view to show all of a thing
LOWEST_BOARD_M = 0.1
SPILL = 1.25  # by which a mask may overstate a thing


class Size(NamedTuple):
    """What is known of a thing's longest side."""

    least_m: float
    most_m: float

    def suits(self, kind: str) -> bool:
        least, most = SIZES_M.get(kind, (0.0, np.inf))
        return self.most_m >= least and self.least_m <= most


def size_of(frames: Frames, patches: Sequence[Patch]) -> Size:
    """Only a view that shows all of a thing can prove it small. With no scale, nothing is known."""
    scale = frames.scene.state.focused(frames.group).scale
    if scale.source == "none":
        return Size(0.0, np.inf)
    (lows, highs), slack = np.transpose([_longest_side(patch) for patch in patches]), 1 + 2 * scale.error
    return Size(np.median(lows) / SPILL / slack, highs.max() * slack if any(map(_is_whole, patches)) else np.inf)


def _longest_side(patch: Patch) -> tuple[float, float]:
    """At least and at most. The mask has what got no depth, and the points have what runs away from the camera."""
    across = float(patch.spans[1].max()) * float(np.median(patch.view.sight(patch.points).depth)) / patch.view.camera.fx
    own = float(upright_box(patch.points).size.max())
    return min(across, own), max(across, own)


def _is_whole(patch: Patch) -> bool:
    """Whether the picture holds all of it, with nothing in front."""
    depth, width = patch.view.depth, 0.012 * max(patch.mask.shape)
    outer = grown(patch.mask, width)
    if outer[[0, -1]].any() or outer[:, [0, -1]].any():
        return False
    rows, columns = np.nonzero(outer & ~patch.mask & (depth > 0))
    front = np.percentile(patch.view.sight(patch.points).depth, 5)
    nearer = depth[rows, columns] < front - patch.view.same_surface(front)
    above_its_base = patch.view.lift(rows, columns)[:, 2] > patch.points[:, 2].min() + 0.03
    return bool((nearer & above_its_base).sum() < MOST_HIDDEN * len(rows))


def has_its_shape(frames: Frames, patches: Sequence[Patch], kind: str) -> bool:
    """A table that is seen from above shows a board, which is not the floor. With no scale, a board can pass for it."""
    if not vocabulary.has_board(kind):
        return True
    points = pooled(patches, 6000)
    top = flat_top(patches, points, kind)
    knows_floor = frames.has_floor and frames.scene.state.focused(frames.group).scale.source != "none"
    if top and knows_floor and top.height < LOWEST_BOARD_M:
        return False
    return top.area_m2 > BOARD_M2 if top else all(p.view.position[2] < points[:, 2].max() + 0.2 for p in patches)
