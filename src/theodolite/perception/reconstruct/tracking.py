"""Ties a clip's chosen frames together by following points through the frames between them.

Optical flow only says where to look. At each chosen frame a point is found again by the patch that it had when it was
first seen, so the flow's drift does not add up, and a point may be carried through a blur by its neighbours.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import count

import cv2
import numpy as np

from theodolite.capture.model import ClipFrame, Shot
from theodolite.capture.video.motion import flow
from theodolite.capture.video.reel import Still, stills
from theodolite.geometry import Array
from theodolite.perception.reconstruct import track_patches as patches

_CELLS = 1100
_STEP = 0.03  # of the picture's longer side, between the frames that flow runs on
_MOST_STEPS = 24  # between two chosen frames
_FEWEST = 12  # points that must agree, or it is chance
_MOST_SKIPPED = 3  # frames in a row that flow may fail on
_ALIKE = 0.85  # correlation
_MOST_SHIFT = 3.0  # pixels from where flow put it
_MOST_STRETCH = 1.35  # beyond this a patch is cut anew


@dataclass(frozen=True, eq=False)
class Tracks:
    """For each shot, the points seen in it. Every track is in two shots or more, all of one clip."""

    points: list[Array]  # (n, 2) float32 x, y; whole coordinates are pixel centres
    ids: list[Array]  # (n,) increasing


@dataclass(eq=False)
class _Points:
    ids: Array
    at: Array
    warps: Array  # from each patch to the present frame
    patches: Array

    def only(self, kept: Array) -> "_Points":
        return _Points(*(getattr(self, field.name)[kept] for field in fields(self)))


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
    points = _Points(np.empty(0, np.int64), np.empty((0, 2), np.float32), _unwarped(0), np.empty((0, 0), np.float32))
    for before, frame in zip([frames[0], *frames], frames, strict=False):
        route = _route(before, frame)
        grey = route[-1].grey()
        picture = patches.smoothed(grey)
        points = _found(picture, _carried(points, route)) if len(points.ids) else points
        points = _topped_up(picture, points, fresh)
        yield points.ids, (points.at + 0.5) / grey.shape[::-1]


def _route(start: ClipFrame, end: ClipFrame) -> list[Still]:
    """The frames to run flow on, with both ends: as few as keep the steps short."""
    travels = [next(stills(frame.reel, frame.place, frame.place)).travel for frame in (start, end)]
    step = max(_STEP, (travels[1] - travels[0]) / _MOST_STEPS)
    route: list[Still] = []
    for still in stills(start.reel, start.place, end.place):
        if len(route) > 1 and still.travel - route[-2].travel <= step:
            route.pop()
        route.append(still)
    return route


def _carried(points: _Points, route: list[Still]) -> _Points:
    """Moves the points along the route. One that flow loses goes with its neighbours; at a cut all are dropped."""
    from scipy.spatial import KDTree

    before, skipped = route[0].grey(), 0
    for still in route[1:]:
        after = still.grey()
        guess = _warped(_overall_motion(before, after), points.at)
        there, followed = flow(before, after, points.at, guess, window=15, levels=2)
        motion = None
        if followed.sum() >= max(_FEWEST, 0.1 * len(followed)):
            motion = cv2.findHomography(points.at[followed], there[followed], cv2.RANSAC, 4.0, maxIters=200)[0]
        if motion is None:
            if (skipped := skipped + 1) > _MOST_SKIPPED:
                break
            continue
        expected = _warped(motion, points.at)
        _, near = KDTree(points.at[followed]).query(points.at[~followed], 5)
        there[~followed] = expected[~followed] + np.median((there - expected)[followed][near], axis=1)
        local = np.stack([_warped(motion, points.at + axis) - expected for axis in np.eye(2)], axis=2)
        points = _Points(points.ids, there, local @ points.warps, points.patches).only(_inside(there, after, 0))
        before, skipped = after, 0
        if len(points.ids) < _FEWEST:
            break
    return points.only(np.full(len(points.ids), not skipped))


def _overall_motion(before: Array, after: Array) -> Array:
    """A homography from a few corners of reduced pictures, where flow reaches far."""
    small = [cv2.pyrDown(cv2.pyrDown(grey)) for grey in (before, after)]
    found = cv2.goodFeaturesToTrack(small[0], 120, 0.002, 7)
    if found is None:
        return np.eye(3)
    there, followed = flow(small[0], small[1], found[:, 0], found[:, 0], window=15, levels=3)
    if followed.sum() < 6:
        return np.eye(3)
    motion = cv2.estimateAffinePartial2D(4 * found[followed, 0], 4 * there[followed], ransacReprojThreshold=8)[0]
    return np.eye(3) if motion is None else np.vstack([motion, [0, 0, 1]])


def _found(picture: Array, points: _Points) -> _Points:
    """Those whose patch is where they were carried to."""
    if not len(points.ids):
        return points
    at, warps, likeness = patches.align(picture, points.patches, points.at, points.warps)
    kept = (likeness > _ALIKE) & (np.linalg.norm(at - points.at, axis=1) < _MOST_SHIFT)
    kept &= _inside(at, picture, patches.RADIUS / 2) & (_stretch(np.linalg.pinv(points.warps) @ warps) < _MOST_STRETCH)
    return _Points(points.ids, at, warps, points.patches).only(kept & (kept.sum() >= _FEWEST))


def _topped_up(picture: Array, points: _Points, fresh: Iterator[int]) -> _Points:
    """Adds points where there are none, and renews the patches that the view has moved far from."""
    new = patches.corners(picture, points.at, _CELLS)
    at = np.concatenate([points.at, new])
    warps = np.concatenate([points.warps, _unwarped(len(new))])
    lasting = np.flatnonzero(_stretch(points.warps) < _MOST_STRETCH)
    renewed = _Points(
        np.concatenate([points.ids, np.fromiter(fresh, np.int64, len(new))]),
        at,
        _unwarped(len(at)),
        patches.cut(picture, at, _unwarped(len(at))),
    )
    if len(lasting):
        renewed.warps[lasting], renewed.patches[lasting] = warps[lasting], points.patches[lasting]
    return renewed


def _unwarped(number: int) -> Array:
    return np.tile(np.eye(2, dtype=np.float32), (number, 1, 1))


def _stretch(warps: Array) -> Array:
    """The most that each lengthens or shortens anything, as a factor of 1 or more."""
    sizes = np.linalg.svd(warps, compute_uv=False)
    return np.maximum(sizes[:, 0], 1 / np.maximum(sizes[:, 1], 1e-6))


def _warped(homography: Array, points: Array) -> Array:
    return cv2.perspectiveTransform(points[None].astype(np.float32), homography)[0]


def _inside(points: Array, picture: Array, margin: float) -> Array:
    return np.all((points >= margin) & (points <= np.array(picture.shape[::-1]) - 1 - margin), axis=1)
