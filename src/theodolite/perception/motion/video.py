"""Carries a mask from frame to frame of a video."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Protocol
from zlib import crc32

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.perception.cache import remembered
from theodolite.perception.objects.frames import Frames
from theodolite.perception.segment.models import Picture
from theodolite.perception.segment.sam2 import REPOSITORY
from theodolite.scene.frames import colour
from theodolite.scene.store import Draft

LONGEST_GAP_S = 1.0  # between two frames that a tracker can still tie together


class Tracker(Protocol):
    def track(self, pictures: Sequence[Picture], mask: Array) -> Iterator[Array]:
        """From a mask in the first picture, one of the same shape for each of the others, made when asked for."""


class Sam2Video:
    def track(self, pictures: Sequence[Picture], mask: Array) -> Iterator[Array]:
        def run() -> Iterator[Array]:
            from theodolite.perception.motion import sam2_video_network

            yield from sam2_video_network.propagate(REPOSITORY, pictures, mask)

        # A frame's mask depends on all before it, so one that is not cached makes the network catch up.
        results, start = enumerate(run(), 1), (REPOSITORY, "video", mask.shape, crc32(np.packbits(mask).tobytes()))

        def compute(wanted: int) -> list[Array]:
            return [next(logits for at, logits in results if at == wanted)]

        for at in range(1, len(pictures)):
            (logits,) = remembered((*start, *(picture.key for picture in pictures[: at + 1])), partial(compute, at))
            yield cv2.resize(logits.astype(np.float32), mask.shape[::-1]) > 0


def chosen_tracker() -> Tracker:
    return Sam2Video()


def runs_on(scene: Draft, a: int, b: int) -> bool:
    """Whether two neighbouring frames are moments of one recording, close in time."""
    earlier, later = (scene.state.frames[number].time_s for number in sorted((a, b)))
    return earlier is not None and later is not None and 0 < later - earlier <= LONGEST_GAP_S


def track(frames: Frames, numbers: Sequence[int], mask: Array) -> Iterator[Array]:
    scene = frames.scene
    pictures = [Picture(scene.state.frames[number].image, partial(colour, scene, number)) for number in numbers]
    masks = chosen_tracker().track(pictures, mask)
    for number in numbers[1:]:
        frames.progress(f"Tracking into f{number}")
        size = frames[number].depth.shape[::-1]
        yield cv2.resize(next(masks).view(np.uint8), size, interpolation=cv2.INTER_NEAREST).view(bool)
