"""What is asked of the perception models, and which models answer.

Places in a picture are shares of its width and height, measured from its top left corner.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from theodolite.geometry import Array

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Picture:
    key: str  # the same for the same content
    load: Callable[[], "Image"]
    quarter_turns: int = 0  # anticlockwise, to bring what is up in the room to the top


class Detection(NamedTuple):
    kind: str
    score: float
    box: tuple[float, ...]  # left, top, right, bottom


class Cue(NamedTuple):
    """A box round one thing, points on it, or both."""

    box: tuple[float, ...] | None = None
    points: tuple[tuple[float, ...], ...] = ()


class Guess(NamedTuple):
    mask: Array
    score: float  # the masker's own estimate of its overlap with some real thing


class Detector(Protocol):
    def detect(self, picture: Picture) -> list[Detection]: ...


class Masker(Protocol):
    def mask(self, picture: Picture, cue: Cue, shape: Sequence[int]) -> list[Guess]:
        """Several masks of this shape that the cue might mean, such as a part and the whole."""


class Models(NamedTuple):
    detector: Detector
    masker: Masker


def chosen_models() -> Models:
    """Nothing is loaded until a result is missing from the cache."""
    from theodolite.perception.segment.detr import Detr
    from theodolite.perception.segment.sam2 import Sam2

    return Models(Detr(), Sam2())
