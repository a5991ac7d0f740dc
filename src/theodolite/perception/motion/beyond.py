"""The other end of a track: the like thing that it went to or came from, though no frame saw that place empty."""

from collections.abc import Sequence

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import upright_box
from theodolite.geometry.poses import unit
from theodolite.perception.motion import looks
from theodolite.perception.motion.spells import Spell
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled, share_claimed
from theodolite.perception.objects.patches import Patch

CLOSE_BY_M = 2.0
ON_COURSE = 0.85  # a cosine
LEAST_SEARCHED = 0.6  # of the free space close by


def beyond(frames: Frames, track: Sequence[Spell], others: Sequence[Spell], sense: int) -> list[Patch]:
    """The one like thing that the track's end (or with a `sense` of -1, its start) went to. It is close by, and is
    first seen as the thing leaves or where little else is left for it to be; or it is straight ahead.
    """
    *before, end = track[::sense]
    last, patches = end.shown[::sense][-1], [patch for spell in track for patch in spell.patches]
    left_by = min(((number - last) * sense for number in end.gone if (number - last) * sense > 0), default=0)
    pace = np.zeros(2)
    if len(before) > 1 and max(len(end.shown), len(before[-1].shown)) <= 2:
        pace = (end.middle - before[-2].middle)[:2] / abs(last - before[-2].shown[::sense][-1])
    found, later = [], [number for number in frames.numbers if (number - last) * sense > 0]
    cornered = left_by > 0 and _share_searched(frames, end.middle, later) >= LEAST_SEARCHED
    for other in others:
        wait, way = (other.shown[::sense][0] - last) * sense, (other.middle - end.middle)[:2]
        if _overlap(end, other, sense):  # each one's surface seems to show the other there, so only masks tell when
            first = other.patches[::sense][0].frame
            wait = max((first - last) * sense, int((first - end.patches[::sense][-1].frame) * sense > 0))
        close_by = left_by > 0 and (wait <= left_by + 1 or cornered) and np.linalg.norm(way) < CLOSE_BY_M
        ahead = unit(way) @ unit(pace) > ON_COURSE and np.linalg.norm(way) < 1.5 * wait * np.linalg.norm(pace)
        if wait > 0 and (close_by or ahead) and looks.likeness(frames, patches, other.patches):
            found.append((wait > left_by + 1 and not ahead, other))
    best = [other for late, other in found if not late] or [other for _, other in found]
    return best[0].patches if len(best) == 1 else []


def _overlap(end: Spell, other: Spell, sense: int) -> bool:
    own, foreign = share_claimed(other.patches[::sense][0].points, end.patches[::sense][-1:])
    return own > max(foreign, 0.05) or bool(upright_box(pooled(end.patches, 400)).distance(other.middle) < 0.05)


def _share_searched(frames: Frames, middle: Array, numbers: Sequence[int]) -> float:
    """Of the space round this spot that any frame saw to be free, what these frames saw."""
    steps = np.linspace(-CLOSE_BY_M, CLOSE_BY_M, 21)
    offsets = np.stack(np.meshgrid(steps, steps, 0), axis=-1).reshape(-1, 3)
    spots = middle + offsets[np.linalg.norm(offsets, axis=1) < CLOSE_BY_M]
    free = np.array([frames[number].sight(spots).seen_through for number in frames.numbers])
    return float(free[np.isin(frames.numbers, numbers)].any(axis=0).sum() / max(1, free.any(axis=0).sum()))
