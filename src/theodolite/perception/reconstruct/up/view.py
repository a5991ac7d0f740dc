"""What the cues for up are given."""

from typing import NamedTuple

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera


class View(NamedTuple):
    colour: Array  # RGB, at any size
    camera: Camera  # on the colour's grid
    world_from_camera: Array
