"""Whether an object stands on the floor, though its legs or its base were not seen."""

import numpy as np

from theodolite.geometry.boxes import Box
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.tops import FlatTop
from theodolite.perception.segment import vocabulary

TOUCHING_M = 0.08  # the lowest points are lost with the floor round them


def floor_doubt(frames: Frames, seen: Box, label: str, top: FlatTop | None) -> float | None:
    """If it stands on the floor, how far above it the bottom could be all the same. Otherwise None."""
    if seen.bottom < TOUCHING_M:
        return 0.0
    if vocabulary.is_raised(label) or _is_supported(frames, seen):
        return None
    if vocabulary.is_standing(label) and seen.top < 2.2:
        return 0.0
    length, width = sorted(seen.size[:2], reverse=True)
    is_table = top is not None and top.area_m2 > 0.15 and width > 0.35 and top.height < 1.15
    is_bulky = width > 0.2 and max(length, seen.top) > 0.3 and seen.bottom < min(0.6, 0.5 * seen.top)
    return 0.5 * seen.bottom if is_table or is_bulky else None


def _is_supported(frames: Frames, seen: Box) -> bool:
    """Whether a level surface lies round the bottom of it on most sides."""
    cloud = frames.scene.blobs.array(frames.scene.state.cloud or "")["xyz"]
    near = cloud[np.abs(cloud[:, 2] - seen.bottom) < 0.12]
    local = seen.local(near)
    outside = np.abs(local[:, :2]) - seen.size[:2] / 2
    ring = (outside.max(axis=1) > 0.02) & (outside.max(axis=1) < 0.12)
    side = 2 * np.argmax(outside, axis=1) + (np.take_along_axis(local, np.argmax(outside, 1)[:, None], 1)[:, 0] > 0)
    rise = near[:, 2] - seen.bottom
    at_level = np.bincount(side[ring & (rise > -0.06) & (rise < 0.02)], minlength=4)
    higher = np.bincount(side[ring & (rise > 0.04)], minlength=4)
    wanted = 0.3 * 0.1 * np.repeat(seen.size[1::-1], 2) / 0.02**2  # a third of the cloud's cells in the ring
    return bool(((at_level >= np.maximum(wanted, 5)) & (at_level > 3 * higher)).sum() >= 2)
