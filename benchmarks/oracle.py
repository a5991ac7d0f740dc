"""Stands in for the perception models on a rendered room, from the renderer's record of what each pixel shows.

It tests what comes after the models. Its masks are as coarse as a real masker's, but it never mistakes one thing
for another.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.perception.objects.aimed import Aimed
from theodolite.perception.objects.pointing import box_overlap
from theodolite.perception.segment import choice, models, vocabulary
from theodolite.perception.segment.models import Cue, Detection, Guess, Models, Picture
from theodolite.scene.blobs import content_name
from theodolite.synthetic.model import Room

FEWEST_PIXELS = 60


class Oracle:
    stands_for = choice.DETR

    def __init__(self, room: Room, scan: Path, ids: Sequence[Array]) -> None:
        self.room, self.ids = room, list(ids)
        keys = (content_name(path.read_bytes(), "png") for path in sorted(scan.glob("*.color.png")))
        self.by_key = dict(zip(keys, ids, strict=True))

    @contextmanager
    def installed(self) -> Iterator[None]:
        with (
            mock.patch.object(models, "chosen_models", lambda: Models(self, self)),
            mock.patch.dict(os.environ, THEO_DETECTOR=self.stands_for.name),
            mock.patch.object(choice, "fetch_best", lambda _: {}),
        ):
            yield

    def ids_in(self, picture: Picture) -> Array:
        if isinstance(picture, Aimed):
            return picture.taken_from(self.ids_in(picture.source).astype(np.int16) + 1) - 1
        return self.by_key[picture.key]

    def detect(self, picture: Picture, kinds: Sequence[str]) -> list[list[Detection]]:
        classes = [vocabulary.class_of(thing.label) for thing in self.room.things]
        boxes = _boxes(self.ids_in(picture))
        return [[Detection(classes[i], 0.99, tuple(box)) for i, box in boxes.items() if classes[i]]] * len(kinds)

    def mask(self, picture: Picture, cue: Cue, shape: Sequence[int]) -> list[Guess]:
        ids = self.ids_in(picture)
        if cue.points:
            columns, rows = (np.multiply(cue.points, ids.shape[::-1]) - 1e-6).astype(int).T
            thing = np.argmax(np.bincount(ids[rows, columns] + 1)) - 1
        else:
            boxes = _boxes(ids)
            thing = max(boxes, key=lambda i: box_overlap(boxes[i], np.array(cue.box)), default=-1)
        return [Guess(models.fine_mask(_coarse(ids, thing), shape), 0.95)]

    def box(self, thing: int, frame: int | None = None) -> str:
        """As `--box` takes it; in the frame that shows most of the thing, unless one is given."""
        frame = int(np.argmax([(ids == thing).sum() for ids in self.ids])) if frame is None else frame
        return f"f{frame}:" + ",".join(f"{100 * side:.2f}%" for side in _boxes(self.ids[frame])[thing])

    def shown(self) -> list[int]:
        return sorted({thing for ids in self.ids for thing in _boxes(ids)})


class OpenOracle(Oracle):
    """Knows any word: a thing answers to its label and to the label's last word. Like SAM 3, it gives masks too."""

    stands_for = choice.SAM3

    def detect(self, picture: Picture, kinds: Sequence[str]) -> list[list[Detection]]:
        ids, labels = self.ids_in(picture), [thing.label for thing in self.room.things]
        names = [{vocabulary.own_kind(label), vocabulary.own_kind(label.split()[-1])} for label in labels]
        boxes = _boxes(ids)
        return [
            [Detection(kind, 0.99, tuple(box), _coarse(ids, i)) for i, box in boxes.items() if kind in names[i]]
            for kind in kinds
        ]


def _coarse(ids: Array, thing: int) -> Array:
    return cv2.resize((ids == thing).astype(np.float32), (256, 256), interpolation=cv2.INTER_AREA) - 0.4


def _boxes(ids: Array) -> dict[int, Array]:
    found = {}
    for thing in np.flatnonzero(np.bincount(ids.ravel() + 1)[1:] >= FEWEST_PIXELS):
        x, y, width, height = cv2.boundingRect((ids == thing).view(np.uint8))
        found[int(thing)] = np.array([x, y, x + width, y + height]) / (ids.shape[::-1] * 2)
    return found
