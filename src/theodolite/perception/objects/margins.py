"""How far an object may go on, unseen, beyond what was seen of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.objects.patches import Patch

STEPS_M = np.array([0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7, 0.9, 1.2])


class Margin(NamedTuple):
    open_m: float  # how far no view shows that the object has ended
    cut: bool  # just beyond it is outside every picture


def margin(start: Array, direction: Array, masked: Sequence[Patch], unmasked: Sequence[DepthMap]) -> Margin:
    """Pushes points outward until views see empty space or another thing there.

    A surface in a view with no mask may be more of the object, so only that view's empty space counts.
    """
    probes = start + STEPS_M[:, None, None] * direction
    ended, inside = np.zeros((2, *probes.shape[:2]), bool)
    for view, mask in [(patch.view, patch.mask) for patch in masked] + [(view, None) for view in unmasked]:
        sight = view.sight(probes)
        ended |= (
            sight.seen_through
            if mask is None
            else sight.seen_through | sight.visible & ~mask[sight.rows, sight.columns]
        )
        if mask is not None and view.roughness:  # stereo gives a bare background no depth, but the mask still ends
            ended |= sight.inside & ~sight.hidden & ~mask[sight.rows, sight.columns]
        inside |= sight.inside
    closed = np.logical_or.accumulate(ended).mean(axis=1) >= 0.6
    first = int(np.argmax(closed)) if closed.any() else len(STEPS_M)
    # Seen head on, empty space is recognised only once it is some way in front of the surface.
    views = [*(patch.view for patch in masked), *unmasked]
    to_eyes = np.array([view.position for view in views]) - start.mean(axis=0)
    blind = views[0].same_surface(np.linalg.norm(to_eyes, axis=1).min())
    blind *= 0.7 if (to_eyes @ direction > 0).any() else 0.2
    return Margin(max(0.0, [0, *STEPS_M][first] - blind), bool(first > 1 and inside[1].mean() < 0.5))
