"""Stands in for the perception models on a rendered room, from the renderer's record of what each pixel shows.

It tests what comes after the models. Its masks are as coarse as a real masker's, but it never mistakes one thing
for another.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.perception.objects.pointing import box_overlap
from theodolite.perception.segment import models, vocabulary
from theodolite.perception.segment.models import Cue, Detection, Guess, Models, Picture
from theodolite.scene.blobs import content_name
from theodolite.synthetic.model import Room

FEWEST_PIXELS = 60


class Oracle:
    def __init__(self, room: Room, scan: Path, ids: Sequence[Array]) -> None:
        self.room, self.ids = room, list(ids)
        keys = (content_name(path.read_bytes(), "png") for path in sorted(scan.glob("*.color.png")))
        self.by_key = dict(zip(keys, ids, strict=True))

    @contextmanager
    def installed(self) -> Iterator[None]:
        with mock.patch.object(models, "chosen_models", lambda: Models(self, self)):
            yield

    def detect(self, picture: Picture) -> list[Detection]:
        kinds = [vocabulary.class_of(thing.label) for thing in self.room.things]
        return [
            Detection(kinds[i], 0.99, tuple(box)) for i, box in _boxes(self.by_key[picture.key]).items() if kinds[i]
        ]

    def mask(self, picture: Picture, cue: Cue, shape: Sequence[int]) -> list[Guess]:
        ids = self.by_key[picture.key]
        if cue.points:
            columns, rows = (np.multiply(cue.points, ids.shape[::-1]) - 1e-6).astype(int).T
            thing = np.argmax(np.bincount(ids[rows, columns] + 1)) - 1
        else:
            boxes = _boxes(ids)
            thing = max(boxes, key=lambda i: box_overlap(boxes[i], np.array(cue.box)), default=-1)
        coarse = cv2.resize((ids == thing).astype(np.float32), (256, 256), interpolation=cv2.INTER_AREA)
        return [Guess(cv2.resize(coarse, (shape[1], shape[0])) > 0.4, 0.95)]

    def box(self, thing: int, frame: int | None = None) -> str:
        """As `--box` takes it; in the frame that shows most of the thing, unless one is given."""
        frame = int(np.argmax([(ids == thing).sum() for ids in self.ids])) if frame is None else frame
        return f"f{frame}:" + ",".join(f"{100 * side:.2f}%" for side in _boxes(self.ids[frame])[thing])

    def shown(self) -> list[int]:
        return sorted({thing for ids in self.ids for thing in _boxes(ids)})


def _boxes(ids: Array) -> dict[int, Array]:
    found = {}
    for thing in np.flatnonzero(np.bincount(ids.ravel() + 1)[1:] >= FEWEST_PIXELS):
        x, y, width, height = cv2.boundingRect((ids == thing).view(np.uint8))
        found[int(thing)] = np.array([x, y, x + width, y + height]) / (ids.shape[::-1] * 2)
    return found
