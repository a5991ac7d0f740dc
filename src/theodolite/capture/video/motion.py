"""Cheap measures of a grey frame: how sharp it is, and how far it has moved from another."""

import cv2
import numpy as np

from theodolite.geometry import Array

CUT = 0.3  # the travel put down for a step that cannot be followed

_SIDE = 160
_SAME_LEVELS = 6  # of grey, over a patch a fortieth of the picture across


class Glance:
    """A frame, small enough to compare with another in a fraction of a millisecond."""

    def __init__(self, grey: Array) -> None:
        self._small = _reduced(grey, _SIDE)
        self._tiny = _reduced(self._small, _SIDE // 4)

    def repeats(self, other: "Glance") -> bool:
        return cv2.norm(self._tiny, other._tiny, cv2.NORM_INF) <= _SAME_LEVELS

    def travel_to(self, other: "Glance") -> float:
        """How far most of the picture moved, in lengths of the longer side."""
        if self.repeats(other):
            return 0.0
        corners = cv2.goodFeaturesToTrack(self._small, 48, 0.002, _SIDE / 14)
        if corners is None:
            return 0.0
        there, followed = flow(self._small, other._small, corners[:, 0], corners[:, 0], window=11, levels=3)
        if followed.mean() < 0.25:
            return CUT
        moves = np.linalg.norm((there - corners[:, 0])[followed], axis=1)
        return min(CUT, float(np.median(moves)) / max(self._small.shape))


def flow(before: Array, after: Array, points: Array, guess: Array, *, window: int, levels: int) -> tuple[Array, Array]:
    """Where Lucas-Kanade takes the points (n, 2), and which of them it brings back to within a pixel."""

    def follow(first: Array, second: Array, start: Array, end: Array) -> tuple[Array, Array]:
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            first,
            second,
            start.astype(np.float32),
            end.astype(np.float32),
            winSize=(window, window),
            maxLevel=levels,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW | cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,
            minEigThreshold=1e-6,
        )
        return moved, np.asarray(found, bool).ravel()

    there, found = follow(before, after, points, guess)
    back, returned = follow(after, before, there, there + points - guess)
    return there, found & returned & (np.linalg.norm(back - points, axis=1) < 1)


def sharpness(grey: Array) -> float:
    """The log of the fine detail in the direction that has least, as a shake blurs one direction only."""
    along = (cv2.Sobel(grey, cv2.CV_16S, dx, 2 - dx) for dx in (0, 2))
    return float(np.log(min(cv2.norm(detail, cv2.NORM_L2SQR) for detail in along) / grey.size + 1))


def _reduced(grey: Array, side: int) -> Array:
    width, height = (max(1, round(length * min(1, side / max(grey.shape)))) for length in grey.shape[::-1])
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)
