"""Cheap measures of a grey frame: how sharp it is, and how far it has moved from another."""

import cv2
import numpy as np

from theodolite.geometry import Array

STEP = 0.01  # of the longer side

_USUAL_SPEED = 0.3  # longer sides a second
_SIDE = 160
_NOISE_LEVELS = 2.0
_SAME_LEVELS = 6  # of grey, over a patch a fortieth of the picture across


class Glance:
    """A frame, small enough to compare with another in a fraction of a millisecond."""

    def __init__(self, grey: Array) -> None:
        small = _reduced(grey, _SIDE)
        self._small, self._tiny = evened(small, 21), _reduced(small, _SIDE // 4)

    def repeats(self, other: "Glance") -> bool:
        return cv2.norm(self._tiny, other._tiny, cv2.NORM_INF) <= _SAME_LEVELS

    def travel_to(self, other: "Glance") -> float | None:
        """How far most of the picture moved, in lengths of the longer side. None at a cut, a flash or a bare wall."""
        if self.repeats(other):
            return 0.0
        corners = cv2.goodFeaturesToTrack(self._small, 48, 0.002, _SIDE / 14)
        if corners is None:
            return None
        there, followed = flow(self._small, other._small, corners[:, 0], corners[:, 0], window=11, levels=3)
        if followed.mean() < 0.25:
            return None
        moves = np.linalg.norm((there - corners[:, 0])[followed], axis=1)
        return float(np.median(moves)) / max(self._small.shape)


class Odometer:
    """Adds up how far the picture moves. Each step starts where the last ended, so that tremor adds nothing."""

    def __init__(self) -> None:
        self._anchor: Glance | None = None
        self._travel = self._stride = self._time = 0.0

    def read(self, glance: Glance, time: float) -> tuple[float, bool]:
        """The travel up to this frame, and whether a step ends at it."""
        seconds, self._time = time - self._time, time
        stride = self._anchor.travel_to(glance) if self._anchor else 0.0
        if stride is None:  # a turn too fast to follow probably goes on as it began
            stride = max(0.8 * self._stride, 2 * STEP + min(_USUAL_SPEED * seconds, 0.3))
        if self._anchor and stride < STEP:
            return self._travel + stride, False
        self._anchor, self._stride, self._travel = glance, stride, self._travel + stride
        return self._travel, True


def evened(grey: Array, reach: int) -> Array:
    """With the same brightness and contrast everywhere, since flow would take a change of exposure for motion."""
    level = grey.astype(np.float32)
    detail = level - cv2.blur(level, (reach, reach))
    contrast = cv2.sqrt(cv2.blur(detail * detail, (reach, reach)) + _NOISE_LEVELS**2)
    return cv2.convertScaleAbs(cv2.divide(detail, contrast, scale=32).clip(-128, 127), beta=128)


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
