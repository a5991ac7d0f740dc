"""DETR: boxes round the 80 kinds of thing in COCO."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
from PIL.Image import Image

from theodolite.geometry import Array
from theodolite.perception.cache import remembered
from theodolite.perception.remote import served
from theodolite.perception.segment.choice import DETR
from theodolite.perception.segment.models import Detection, Picture, corners
from theodolite.perception.segment.scores import FAINT_SCORE

SHORT_SIDE, LONG_SIDE = 640, 1066  # the middle of the range that it was trained on


class Detr:
    def detect(self, picture: Picture, kinds: Sequence[str]) -> list[list[Detection]]:
        key = (DETR.repository, SHORT_SIDE, picture.key, picture.quarter_turns)
        return [picture.detections(*remembered(key, lambda: _run(picture)))] * len(kinds)


def _run_on_all(calls: Sequence[tuple[Picture]]) -> list[list[Array]]:
    """Neighbours of one size share a pass. Padding the others would change what is found."""
    import torch

    from theodolite.perception.networks import pixels

    images, results = [(picture.upright(), picture.sized) for (picture,) in calls], []
    for size, alike in groupby(images, lambda one: one[0].size if one[1] else _fitted_size(one[0])):
        found = _network()(torch.cat([pixels(image, size) for image, _ in alike]))
        for logits, boxes in zip(found.logits, found.pred_boxes.cpu().numpy(), strict=True):
            chances = logits.softmax(-1)[:, :-1].cpu().numpy()
            query, kind = np.nonzero(chances >= FAINT_SCORE)
            names = np.array([_network().config.id2label[int(number)] for number in kind], dtype=str)
            results.append([names, chances[query, kind], corners(boxes[query])])
    return results


@served(together=_run_on_all)
def _run(picture: Picture) -> list[Array]:
    return _run_on_all([(picture,)])[0]


def _fitted_size(image: Image) -> tuple[int, int]:
    factor = min(SHORT_SIDE / min(image.size), LONG_SIDE / max(image.size))
    return round(image.width * factor), round(image.height * factor)


@cache
def _network() -> Any:
    from theodolite.perception.networks import fold_norms, load

    return fold_norms(load("DetrForObjectDetection", DETR.repository))
