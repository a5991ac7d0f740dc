"""Poses, cameras, boxes and bearings as plain arrays. No I/O."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
