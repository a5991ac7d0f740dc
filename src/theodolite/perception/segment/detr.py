"""DETR: boxes round the 80 kinds of thing in COCO."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.cache import remembered
from theodolite.perception.segment.choice import DETR
from theodolite.perception.segment.models import Detection, Picture, corners
from theodolite.perception.segment.scores import FAINT_SCORE

SHORT_SIDE, LONG_SIDE = 640, 1066  # the middle of the range that it was trained on


class Detr:
    def detect(self, picture: Picture, kinds: Sequence[str]) -> list[list[Detection]]:
        key = (DETR.repository, SHORT_SIDE, picture.key, picture.quarter_turns)
        return [picture.detections(*remembered(key, lambda: _run(picture)))] * len(kinds)


def _run(picture: Picture) -> list[Array]:
    from theodolite.perception.networks import pixels

    image = picture.upright()
    factor = min(SHORT_SIDE / min(image.size), LONG_SIDE / max(image.size))
    found = _network()(pixels(image, (round(image.width * factor), round(image.height * factor))))
    chances = found.logits[0].softmax(-1)[:, :-1].cpu().numpy()
    query, kind = np.nonzero(chances >= FAINT_SCORE)
    names = np.array([_network().config.id2label[int(number)] for number in kind], dtype=str)
    return [names, chances[query, kind], corners(found.pred_boxes[0].cpu().numpy()[query])]


@cache
def _network() -> Any:
    from theodolite.perception.networks import fold_norms, load

    return fold_norms(load("DetrForObjectDetection", DETR.repository))
