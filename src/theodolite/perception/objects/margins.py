"""How far an object may go on, unseen, beyond each face of the box round what was seen of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.depthmap import DepthMap, same_surface
from theodolite.perception.objects.patches import Patch

STEPS_M = np.array([0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7, 0.9, 1.2])
PROBES = 40


class Margin(NamedTuple):
    open_m: float  # how far beyond the face no view shows that the object has ended
    cut: bool  # just beyond the face is outside every picture


def outward(box: Box, face: int) -> Array:
    return box.axes[:, face // 2] * (1 if face % 2 else -1)


def near_face(points: Array, box: Box, face: int) -> Array:
    """Some of the points that come nearest to a face."""
    reach = points @ outward(box, face)
    near = points[reach >= np.percentile(reach, 99.5) - min(0.05, 0.01 + 0.08 * box.size[face // 2])]
    return near[np.linspace(0, len(near) - 1, min(PROBES, len(near))).astype(int)]


def margin(start: Array, direction: Array, patches: Sequence[Patch], others: Sequence[DepthMap]) -> Margin:
    """Pushes points outward until views see empty space or another thing there.

    `others` have no mask, so a surface that they show may be more of the object; only their empty space counts.
    """
    probes = start + STEPS_M[:, None, None] * direction
    ended, inside = np.zeros((2, *probes.shape[:2]), bool)
    for patch in patches:
        sight = patch.view.sight(probes)
        ended |= sight.seen_through | (sight.visible & ~patch.mask[sight.rows, sight.columns])
        inside |= sight.inside
    for view in others:
        sight = view.sight(probes)
        ended |= sight.seen_through
        inside |= sight.inside
    closed = np.logical_or.accumulate(ended).mean(axis=1) >= 0.6
    first = int(np.argmax(closed)) if closed.any() else len(STEPS_M)
    # Along a line of sight, empty space is recognised only once it is this far from the surface.
    blind = same_surface(min(patch.range_m for patch in patches))
    return Margin(max(0.0, [0, *STEPS_M][first] - 0.7 * blind), first > 1 and inside[1].mean() < 0.5)
