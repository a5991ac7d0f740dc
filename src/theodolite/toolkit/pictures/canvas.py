"""A picture being drawn. Coordinates are pixels, with whole numbers at their centres."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.toolkit.pictures.lettering import lettered

Colour = tuple[int, int, int]
Point = Array | Sequence[float]

WHITE, PAPER, INK, GREY = (255, 255, 255), (243, 244, 246), (28, 33, 43), (100, 108, 122)
_HUES = (  # dark enough to carry white text
    *((21, 101, 192), (198, 80, 10), (30, 126, 52), (142, 54, 170), (0, 128, 138)),
    *((194, 36, 104), (140, 108, 0), (78, 72, 200), (132, 78, 52), (86, 122, 14)),
)
HUES = len(_HUES)
_SHIFT = 4  # bits of OpenCV's coordinates that are fractions of a pixel


def hue(number: int) -> Colour:
    return _HUES[number % HUES]


def blank(width: int, height: int, colour: Colour = PAPER) -> Array:
    return np.tile(np.array(colour, np.uint8), (1, width, 1)).repeat(height, axis=0)


def tag_size(text: str, size: int) -> tuple[int, int]:
    height, width = lettered(text, size).shape
    return width + 2 * (size // 4), height + 2


class Canvas:
    def __init__(self, pixels: Array) -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]
        self.taken: list[tuple[float, float, float, float]] = []  # left, top, right, bottom: no label may go here

    def line(self, points: Array, colour: Colour, width: int = 1, *, closed: bool = False, halo: bool = False) -> None:
        if halo:
            cv2.polylines(self.pixels, [_fixed(points)], closed, WHITE, width + 2, cv2.LINE_AA, _SHIFT)
        cv2.polylines(self.pixels, [_fixed(points)], closed, colour, width, cv2.LINE_AA, _SHIFT)

    def faint_lines(self, segments: Array, colour: Colour, strength: float) -> None:
        over = self.pixels.copy()
        cv2.polylines(over, list(_fixed(segments)), False, colour, 1, cv2.LINE_AA, _SHIFT)
        cv2.addWeighted(over, strength, self.pixels, 1 - strength, 0, self.pixels)

    def fill(self, corners: Array, colour: Colour, strength: float = 1.0) -> None:
        low = np.clip(np.floor(corners.min(axis=0)) - 2, 0, (self.width, self.height)).astype(int)
        high = np.clip(np.ceil(corners.max(axis=0)) + 3, 0, (self.width, self.height)).astype(int)
        if (part := self.pixels[low[1] : high[1], low[0] : high[0]]).size:
            over = cv2.fillPoly(part.copy(), [_fixed(corners - low)], colour, cv2.LINE_AA, _SHIFT)
            part[:] = cv2.addWeighted(over, strength, part, 1 - strength, 0)

    def dot(self, at: Point, radius: float, colour: Colour) -> None:
        centre = _fixed(at).tolist()
        for reach, paint in ((radius + 1.2, WHITE), (radius, colour)):
            cv2.circle(self.pixels, centre, round(reach * 2**_SHIFT), paint, -1, cv2.LINE_AA, _SHIFT)

    def pointer(self, at: Array, way: Array, length: float, colour: Colour) -> None:
        """An arrowhead whose notch is at the point, along a unit vector."""
        shape = np.array([[1, 0], [-0.3, 0.48], [0, 0], [-0.3, -0.48]]) * length
        corners = at + shape @ np.array([way, [-way[1], way[0]]])
        self.line(corners, WHITE, 2, closed=True)
        self.fill(corners, colour)

    def tag(
        self, text: str, at: Point, size: int, plate: Colour | None = INK, anchor: Point = (0.5, 0.5), ink: Colour = INK
    ) -> None:
        """Text in white on a plate, or bare in `ink`. `anchor` is the share of its width and height that is `at`."""
        width, height = tag_size(text, size)
        left = max(0, min(round(at[0] - anchor[0] * width), self.width - width))
        top = max(0, min(round(at[1] - anchor[1] * height), self.height - height))
        if plate:
            self._paint(_plate(width, height), left, top, plate)
        self._paint(lettered(text, size), left + size // 4, top + 1, WHITE if plate else ink)
        self.taken.append((left, top, left + width, top + height))

    def keep_clear(self, at: Point, reach: float) -> None:
        self.taken.append((at[0] - reach, at[1] - reach, at[0] + reach, at[1] + reach))

    def percent(self, pixel: Array) -> list[float]:
        return [round(100 * float(pixel[0] + 0.5) / self.width, 1), round(100 * float(pixel[1] + 0.5) / self.height, 1)]

    def png(self) -> bytes:
        return cv2.imencode(".png", cv2.cvtColor(self.pixels, cv2.COLOR_RGB2BGR))[1].tobytes()

    def _paint(self, cover: Array, left: int, top: int, colour: Colour) -> None:
        part = self.pixels[top : top + len(cover), left : left + cover.shape[1]]
        if part.size:
            share = cover[: len(part), : part.shape[1]] * np.float32(1 / 255)
            part[:] = cv2.blendLinear(blank(part.shape[1], len(part), colour), part, share, 1 - share)


@lru_cache(maxsize=512)
def _plate(width: int, height: int) -> Array:
    """A rectangle with round corners."""
    x, y = (np.maximum(np.abs(np.arange(side) - (side - 1) / 2) - (side / 2 - 4), 0) for side in (width, height))
    return (255 * np.clip(4.5 - np.hypot(x, y[:, None]), 0, 1)).astype(np.uint8)


def _fixed(points: Point) -> Array:
    return np.rint(np.multiply(points, 2**_SHIFT)).clip(-(2**19), 2**19).astype(np.int32)
