"""Ties a clip's chosen frames together by following points through the frames between them.

Optical flow only says where to look. At each chosen frame a point is found again by the patch that it had when it was
first seen, so the flow's drift does not add up, and a point that flow loses in a blur can be recovered.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import count, pairwise

import numpy as np

from theodolite.capture.model import ClipFrame, Shot
from theodolite.geometry import Array
from theodolite.perception.reconstruct import track_patches as patches
from theodolite.perception.reconstruct.track_flow import FEWEST, carry, inside, route

_CELLS = 1000
_ALIKE = 0.8  # correlation
_USUAL_DOUBT, _MOST_DOUBT = 2.0, 4.0  # pixels; the second serves only to make up `_ENOUGH` points
_ENOUGH = 120
_MOST_SHIFT = 4.0  # pixels from where flow put it
_MOST_STRETCH = 1.35  # beyond this a patch is cut anew


@dataclass(frozen=True, eq=False)
class Tracks:
    """For each shot, the points seen in it. Every track is in two shots or more, all of one clip."""

    points: list[Array]  # (n, 2) float32 x, y; whole coordinates are pixel centres
    ids: list[Array]  # (n,) increasing


@dataclass(frozen=True, eq=False)
class _Points:
    ids: Array
    at: Array
    warps: Array  # from each patch to the present frame
    patches: Array

    def __getitem__(self, kept: Array) -> "_Points":
        return _Points(*(getattr(self, field.name)[kept] for field in fields(self)))

    def __add__(self, other: "_Points") -> "_Points":
        return _Points(*(np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self)))


def track(
    shots: Sequence[Shot], sizes: Sequence[tuple[int, int]], progress: Callable[[str], None] = lambda _: None
) -> Tracks:
    """Tracks on the grids `sizes`, each (width, height). The shots may be any of a capture's, in any order."""
    tracks = Tracks([np.empty((0, 2), np.float32) for _ in shots], [np.empty(0, np.int64) for _ in shots])
    frames = {number: shot.clip for number, shot in enumerate(shots) if shot.clip}
    fresh, done = count(), count(1)
    for reel in dict.fromkeys(frame.reel for frame in frames.values()):
        numbers = sorted((number for number in frames if frames[number].reel == reel), key=lambda n: frames[n].place)
        for number, (ids, shares) in zip(numbers, _follow([frames[n] for n in numbers], fresh), strict=True):
            progress(f"Tracking through frame {next(done)} of {len(frames)}")
            tracks.ids[number], tracks.points[number] = ids, (shares * sizes[number] - 0.5).astype(np.float32)
    sightings = np.bincount(np.concatenate([np.empty(0, np.int64), *tracks.ids]))
    for number, ids in enumerate(tracks.ids):
        tracks.ids[number], tracks.points[number] = ids[sightings[ids] > 1], tracks.points[number][sightings[ids] > 1]
    return tracks


def _follow(frames: list[ClipFrame], fresh: Iterator[int]) -> Iterator[tuple[Array, Array]]:
    """The ids in each frame of one clip, and their positions as shares of its width and height."""
    points = None
    for before, frame in pairwise([frames[0], *frames]):
        stills = route(before, frame)
        picture = patches.smoothed(stills[-1].grey())
        points = points or _seeded(picture, np.empty((0, 2), np.float32), fresh)
        kept, at, warps = carry(points.at, stills)
        points = _found(picture, replace(points[kept], at=at, warps=warps @ points.warps[kept]))
        points += _seeded(picture, patches.corners(picture, points.at, _CELLS), fresh)
        yield points.ids, (points.at + 0.5) / picture.shape[::-1]


def _seeded(picture: Array, at: Array, fresh: Iterator[int]) -> _Points:
    warps = np.tile(np.eye(2, dtype=np.float32), (len(at), 1, 1))
    ids = np.fromiter(fresh, np.int64, len(at))
    return _Points(ids, at, warps, patches.cut(picture, at, warps))


def _found(picture: Array, points: _Points) -> _Points:
    """The points whose patches are where they were carried to, moved onto them."""
    if not len(points.ids):
        return points
    at, warps, likeness, doubt = patches.align(picture, points.patches, points.at, points.warps)
    seen = (likeness > _ALIKE) & (doubt < _MOST_DOUBT) & (np.linalg.norm(at - points.at, axis=1) < _MOST_SHIFT)
    seen &= inside(at, picture, patches.RADIUS / 2) & (_stretch(np.linalg.pinv(points.warps) @ warps) < _MOST_STRETCH)
    seen &= doubt <= np.sort(doubt[seen])[:_ENOUGH].max(initial=_USUAL_DOUBT)
    found = replace(points, at=at, warps=warps)[seen & (seen.sum() >= FEWEST)]
    stale = _stretch(found.warps) > _MOST_STRETCH
    found.warps[stale] = np.eye(2)
    found.patches[stale] = patches.cut(picture, found.at[stale], found.warps[stale])
    return found


def _stretch(warps: Array) -> Array:
    """The most that each lengthens or shortens anything, as a factor of 1 or more."""
    sizes = np.linalg.svd(warps, compute_uv=False)
    return np.maximum(sizes[:, 0], 1 / np.maximum(sizes[:, 1], 1e-6))
