"""Turns a decoded frame into upright, square pixels."""

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import Interpolation, VideoReformatter

from theodolite.geometry import Array

LONGEST_SIDE = 1920
GREY_SIDE = 640

# The quick conversion tints the greys of 10-bit video, and tone mapping would magnify that.
_EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_UNSPECIFIED = 2  # of a colour matrix
_MATRICES = {1: "ITU709", 4: "FCC", 7: "SMPTE240M", 9: "BT2020", 10: "BT2020"}  # the rest are BT.601


class Screen:
    """Shows every frame of a clip as a player shows the first, at one size."""

    def __init__(self, first: VideoFrame, pixel_shape: float) -> None:
        # Stored (x, y) is shown at (a x + c y, b x + d y). The matrix is rounded to a quarter turn.
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._swapped = abs(b) + abs(c) > abs(a) + abs(d)
        self._mirrored, self._flipped = (c < 0, b < 0) if self._swapped else (a < 0, d < 0)
        self._stored = first.width * pixel_shape, float(first.height)
        self._shape = first.width / first.height
        self._to_grey, self._to_colour = VideoReformatter(), VideoReformatter()
        self.transfer, self.primaries = int(first.color_trc), int(first.color_primaries)

    @property
    def size(self) -> tuple[int, int]:
        """The upright (width, height) before any reduction."""
        width, height = map(round, self._stored)
        return (height, width) if self._swapped else (width, height)

    def fits(self, frame: VideoFrame) -> bool:
        """A stream may change its resolution, which does no harm unless its shape changes too."""
        return abs(frame.width / frame.height / self._shape - 1) < 0.02

    def grey(self, frame: VideoFrame) -> Array:
        width, height = self._within(GREY_SIDE)
        small = self._to_grey.reformat(frame, width, height, "gray", interpolation="AREA", threads=1)
        return self._upright(small.to_ndarray())

    def colour(self, frame: VideoFrame) -> Array:
        """BGR uint8, still in the clip's own transfer curve and primaries."""
        matrix = _MATRICES.get(frame.colorspace, "ITU601")
        if frame.colorspace == _UNSPECIFIED and min(frame.width, frame.height) >= 720:  # as players assume
            matrix = "ITU709"
        method = _EXACT if frame.format.components[0].bits > 8 else Interpolation.BICUBIC
        width, height = self._within(LONGEST_SIDE)
        shown = self._to_colour.reformat(frame, width, height, "bgr24", src_colorspace=matrix, interpolation=method)
        return self._upright(shown.to_ndarray())

    def _within(self, side: int) -> tuple[int, int]:
        width, height = (max(1, round(length * min(1, side / max(self._stored)))) for length in self._stored)
        return width, height

    def _upright(self, pixels: Array) -> Array:
        if self._swapped:
            pixels = cv2.transpose(pixels)
        if self._mirrored or self._flipped:
            return cv2.flip(pixels, -1 if self._mirrored and self._flipped else int(self._mirrored))
        return np.ascontiguousarray(pixels)
