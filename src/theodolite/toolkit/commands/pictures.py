"""The commands that draw: `bev`, `look` and `frames`."""

from theodolite.toolkit.pictures.bev import bev
from theodolite.toolkit.pictures.frames import frames
from theodolite.toolkit.pictures.look import look

__all__ = ["bev", "frames", "look"]
