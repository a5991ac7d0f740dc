"""DETR: boxes round the 80 kinds of thing in COCO."""

from functools import cache
from typing import Any

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.cache import remembered
from theodolite.perception.segment.models import Detection, Picture

REPOSITORY = "facebook/detr-resnet-50"
SHORT_SIDE, LONG_SIDE = 640, 1066  # the middle of the range that it was trained on
LEAST_SCORE = 0.3


class Detr:
    def detect(self, picture: Picture) -> list[Detection]:
        key = (REPOSITORY, SHORT_SIDE, picture.key, picture.quarter_turns)
        kinds, scores, boxes = remembered(key, lambda: _run(picture))
        for _ in range(picture.quarter_turns % 4):
            left, top, right, bottom = boxes.T
            boxes = np.column_stack([1 - bottom, left, 1 - top, right])
        return list(map(Detection, kinds.tolist(), scores.tolist(), map(tuple, boxes.tolist())))


def _run(picture: Picture) -> list[Array]:
    from theodolite.perception.networks import pixels

    image = picture.load().rotate(90 * picture.quarter_turns, expand=True)
    factor = min(SHORT_SIDE / min(image.size), LONG_SIDE / max(image.size))
    found = _network()(pixels(image, (round(image.width * factor), round(image.height * factor))))
    chances = found.logits[0].softmax(-1)[:, :-1].cpu().numpy()
    query, kind = np.nonzero(chances >= LEAST_SCORE)
    middle, size = np.split(found.pred_boxes[0].cpu().numpy()[query], 2, axis=1)
    names = np.array([_network().config.id2label[int(number)] for number in kind], dtype=str)
    return [names, chances[query, kind], np.hstack([middle - size / 2, middle + size / 2]).clip(0, 1)]


@cache
def _network() -> Any:
    from theodolite.perception.networks import load

    return load("DetrForObjectDetection", REPOSITORY)
