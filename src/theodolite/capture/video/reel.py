"""A clip's frames as small grey pictures in one file, so that tracking need not decode the video again."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import cv2
import numpy as np

from theodolite.geometry import Array

_HEAD = struct.Struct("<dI")


class Still(NamedTuple):
    place: int
    travel: float  # how far the picture has moved since the clip began, in lengths of its longer side
    jpeg: bytes

    def grey(self) -> Array:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))


def append(reel: BinaryIO, grey: Array, travel: float) -> int:
    """Adds a frame, and returns its place."""
    place, jpeg = reel.tell(), cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
    reel.write(_HEAD.pack(travel, len(jpeg)) + jpeg)
    return place


def stills(path: Path, first: int, last: int) -> Iterator[Still]:
    """The frames from one place to another, both included."""
    with path.open("rb") as reel:
        reel.seek(first)
        while (place := reel.tell()) <= last:
            travel, length = _HEAD.unpack(reel.read(_HEAD.size))
            yield Still(place, travel, reel.read(length))
