"""Several views of one object, reduced to the points that they agree on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.clouds import thinned
from theodolite.perception.objects.patches import Patch

LEAST_SUPPORT = 0.45  # of the weight of the views that see a point; two equal views that differ keep it


def agreed(patches: Sequence[Patch]) -> list[Patch]:
    """Each patch without the points that the others outvote. One with almost none left is left out."""
    kept = []
    for patch in patches:
        backing, against = np.full(len(patch.points), patch.weight), np.zeros(len(patch.points))
        for other in patches:
            if other is not patch:
                yes, no = other.judge(patch.points)
                backing += other.weight * yes
                against += other.weight * no
        stays = backing >= LEAST_SUPPORT * (backing + against)
        if stays.mean() > 0.2:
            kept.append(replace(patch, points=patch.points[stays]))
    return kept or [max(patches, key=lambda patch: patch.weight)]


def pooled(patches: Sequence[Patch], most: int) -> Array:
    return thinned(np.vstack([patch.points for patch in patches]), 0.005, most)


def share_claimed(points: Array, patches: Sequence[Patch]) -> tuple[float, float]:
    """The shares of the points that some of these views see as their object, and that only as something else."""
    yes, no = np.any([patch.judge(points) for patch in patches], axis=0)
    return float(yes.mean()), float((no & ~yes).mean())
