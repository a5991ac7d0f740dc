"""What is asked of the perception models, and which models answer.

Places in a picture are shares of its width and height, measured from its top left corner.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.segment import choice

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, order=True)
class Detection:
    kind: str
    score: float  # on the scale of `scores.py`
    box: tuple[float, ...]  # left, top, right, bottom
    coarse_mask: Array | None = field(default=None, compare=False)  # over the whole picture, positive on the thing


@dataclass(frozen=True)
class Picture:
    key: str  # the same for the same content
    load: Callable[[], "Image"]
    quarter_turns: int = 0  # anticlockwise, to bring what is up in the room to the top
    sized: bool = False  # made for a detector, which need not enlarge it

    def upright(self) -> "Image":
        return self.load().convert("RGB").rotate(90 * self.quarter_turns, expand=True)

    def detections(
        self, kinds: Iterable[str], scores: Array, boxes: Array, masks: Array | None = None
    ) -> list[Detection]:
        """What was found in the upright picture, turned back."""
        for _ in range(self.quarter_turns % 4):
            left, top, right, bottom = boxes.T
            boxes = np.column_stack([1 - bottom, left, 1 - top, right])
        turned = [None] * len(boxes) if masks is None else np.rot90(masks, -self.quarter_turns, (1, 2))
        return list(map(Detection, map(str, kinds), scores.tolist(), map(tuple, boxes.tolist()), turned))


class Cue(NamedTuple):
    """A box round one thing, points on it, or both."""

    box: tuple[float, ...] | None = None
    points: tuple[tuple[float, ...], ...] = ()


class Guess(NamedTuple):
    mask: Array
    score: float  # the masker's own estimate of its overlap with some real thing


class Detector(Protocol):
    def detect(self, picture: Picture, kinds: Sequence[str]) -> list[list[Detection]]:
        """For each kind, the things of that kind and of any others that a thing cannot also be."""


class Masker(Protocol):
    def mask(self, picture: Picture, cue: Cue, shape: Sequence[int]) -> list[Guess]:
        """Several masks of this shape that the cue might mean, such as a part and the whole."""


class Models(NamedTuple):
    detector: Detector
    masker: Masker


def chosen_models() -> Models:
    """Nothing is loaded until a result is missing from the cache."""
    from theodolite.perception.segment.detr import Detr
    from theodolite.perception.segment.grounding_dino import GroundingDino
    from theodolite.perception.segment.sam2 import Sam2
    from theodolite.perception.segment.sam3 import Sam3

    detectors: dict[choice.Option, Detector]
    detectors = {choice.SAM3: Sam3(), choice.GROUNDING_DINO: GroundingDino(), choice.DETR: Detr()}
    return Models(detectors[choice.at_hand()], Sam2())


def corners(boxes: Array) -> Array:
    """Of boxes that are given by their middles and sizes."""
    middle, size = np.split(boxes, 2, axis=1)
    return np.hstack([middle - size / 2, middle + size / 2]).clip(0, 1)


def fine_mask(coarse: Array, shape: Sequence[int]) -> Array:
    import cv2

    return cv2.resize(coarse.astype(np.float32, order="C"), (shape[1], shape[0])) > 0
