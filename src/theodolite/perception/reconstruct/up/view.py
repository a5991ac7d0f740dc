"""What the cues for up are given."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera


class View(NamedTuple):
    colour: Array  # RGB, at any size
    camera: Camera  # on the colour's grid
    world_from_camera: Array

    @property
    def rotation(self) -> Array:
        return self.world_from_camera[:3, :3]

    def within(self, side: int) -> "View":
        """The same view, at most `side` pixels along its longer side."""
        shrink = side / max(self.camera.width, self.camera.height)
        if shrink >= 1:
            return self
        size = max(1, round(self.camera.width * shrink)), max(1, round(self.camera.height * shrink))
        colour = cv2.resize(self.colour, size, interpolation=cv2.INTER_AREA)
        return View(colour, self.camera.resized(*size), self.world_from_camera)


def varied(views: Sequence[View], most: int) -> list[View]:
    """Some of the views, which look in directions as far apart as can be."""
    forwards = np.array([view.rotation[:, 2] for view in views])
    chosen = [int(np.argmax(forwards @ forwards.mean(axis=0)))]
    while len(chosen) < min(most, len(views)):
        likeness = (forwards @ forwards[chosen].T).max(axis=1)
        likeness[chosen] = np.inf
        chosen.append(int(np.argmin(likeness)))
    return [views[number] for number in chosen]


def independent(views: Sequence[View]) -> float:
    """How many separate photos the views are worth. One hand took them all, and neighbours show the same things."""
    mean = np.mean([view.rotation[:, 2] for view in views], axis=0)
    return float(min(len(views), 2 - 1 / len(views) + 3 * (1 - mean @ mean)))
