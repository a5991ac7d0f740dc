"""Carries points from one frame of a clip to a later one, by optical flow through the frames between."""

import cv2
import numpy as np

from theodolite.capture.model import ClipFrame
from theodolite.capture.video.motion import evened, flow
from theodolite.capture.video.reel import Still, stills
from theodolite.geometry import Array

FEWEST = 12  # points that must agree, or it is chance

_STEP = 0.06  # of the picture's longer side, between the frames that flow runs on
_MOST_STEPS = 12  # between two chosen frames, unless the video itself has longer steps than that makes
_MOST_SKIPPED = 3  # frames in a row that flow may fail on
_WINDOW = 16
_LEAST_SHARE = 0.05  # of the points in view, that flow must follow


def route(start: ClipFrame, end: ClipFrame) -> list[Still]:
    """The frames to run flow on, with both ends: as few as keep the steps short."""
    travels = [next(stills(frame.reel, frame.place, frame.place)).travel for frame in (start, end)]
    step = max(_STEP, (travels[1] - travels[0]) / _MOST_STEPS)
    chosen: list[Still] = []
    for still in stills(start.reel, start.place, end.place):
        if len(chosen) > 1 and still.travel - chosen[-2].travel <= step:
            chosen.pop()
        chosen.append(still)
    return chosen


def carry(at: Array, way: list[Still]) -> tuple[Array, Array, Array]:
    """The numbers of the points that stay in the picture, where they end, and how (2, 2) their surroundings warp.

    A point that flow loses goes with its neighbours. At a cut all are dropped.
    """
    from scipy.spatial import KDTree

    kept, warps = np.arange(len(at)), np.tile(np.eye(2, dtype=np.float32), (len(at), 1, 1))
    before, skipped = _views(way[0]), 0
    for still in way[1:]:
        if len(at) < FEWEST or skipped > _MOST_SKIPPED:
            return kept[:0], at[:0], warps[:0]
        after = _views(still)
        guess = _moved(_overall_motion(before[1], after[1]), at)
        there, followed = flow(before[0], after[0], at, guess, window=_WINDOW, levels=2)
        motion = None
        if followed.sum() >= max(FEWEST, _LEAST_SHARE * inside(guess, after[0], 0).sum()):
            motion = cv2.findHomography(at[followed], there[followed], cv2.RANSAC, 4.0, maxIters=200)[0]
        if motion is None:
            skipped += 1
            continue
        expected = _moved(motion, at)
        _, near = KDTree(at[followed]).query(at[~followed], 5)
        there[~followed] = expected[~followed] + np.median((there - expected)[followed][near], axis=1)
        warps = np.stack([_moved(motion, at + axis) - expected for axis in np.eye(2)], axis=2) @ warps
        staying = inside(there, after[0], 0)
        kept, at, warps, before, skipped = kept[staying], there[staying], warps[staying], after, 0
    return (kept[:0], at[:0], warps[:0]) if skipped else (kept, at, warps)


def inside(points: Array, picture: Array, margin: float) -> Array:
    return np.all((points >= margin) & (points <= np.array(picture.shape[::-1]) - 1 - margin), axis=1)


def _views(still: Still) -> tuple[Array, Array]:
    """The frame ready for flow, whole and at a quarter of its size."""
    grey = still.grey()
    return evened(grey, 41), evened(cv2.pyrDown(cv2.pyrDown(grey)), 31)


def _overall_motion(before: Array, after: Array) -> Array:
    """A similarity from a few corners of the reduced pictures, where flow reaches far."""
    found = cv2.goodFeaturesToTrack(before, 120, 0.002, 7)
    if found is None:
        return np.eye(3)
    there, followed = flow(before, after, found[:, 0], found[:, 0], window=_WINDOW, levels=3)
    if followed.sum() < 6:
        return np.eye(3)
    motion = cv2.estimateAffinePartial2D(4 * found[followed, 0], 4 * there[followed], ransacReprojThreshold=8)[0]
    return np.eye(3) if motion is None else np.vstack([motion, [0, 0, 1]])


def _moved(homography: Array, points: Array) -> Array:
    return cv2.perspectiveTransform(points[None].astype(np.float32), homography)[0]
