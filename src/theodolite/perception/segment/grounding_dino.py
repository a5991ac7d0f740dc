"""Grounding DINO: boxes round whatever a caption names.

Given a caption of things that are all absent, it boxes something else, often with confidence. So a word is always
asked for among everyday things. One pass then serves all of those, and no word's result depends on the other prompts.
"""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.cache import remembered
from theodolite.perception.remote import served
from theodolite.perception.segment import vocabulary
from theodolite.perception.segment.choice import GROUNDING_DINO
from theodolite.perception.segment.models import Detection, Picture, corners
from theodolite.perception.segment.scores import Marks

MARKS = Marks(faint=0.25, least=0.35, strong=0.45, sure=0.55, full=0.8)


class GroundingDino:
    def detect(self, picture: Picture, kinds: Sequence[str]) -> list[list[Detection]]:
        found = {phrases: _detect(picture, phrases) for phrases in dict.fromkeys(map(caption, kinds))}
        # Everyday things exclude each other. Any other word may be just another name for one of them.
        return [[one for one in found[caption(kind)] if kind in (*vocabulary.EVERYDAY, one.kind)] for kind in kinds]


def caption(kind: str) -> tuple[str, ...]:
    if kind in vocabulary.EVERYDAY:
        return vocabulary.EVERYDAY
    return (kind, *(other for other in vocabulary.EVERYDAY if not vocabulary.are_akin(kind, other)))


def _detect(picture: Picture, phrases: tuple[str, ...]) -> list[Detection]:
    key = (GROUNDING_DINO.repository, picture.key, picture.quarter_turns, phrases)
    kinds, scores, boxes = remembered(key, partial(_run, picture, phrases))
    return picture.detections(kinds, MARKS.common(scores), boxes)


@served()
def _run(picture: Picture, phrases: tuple[str, ...]) -> list[Array]:
    from theodolite.perception import networks

    network, processor = _network()
    inputs = processor(images=picture.upright(), text=". ".join(phrases) + ".", return_tensors="pt")
    with networks.within_memory(GROUNDING_DINO.title, "Set THEO_DETECTOR=detr"):
        found = network(**inputs.to(networks.device()))
    # The tokens are [CLS], then each phrase's with a full stop after them, then [SEP].
    stops = np.flatnonzero(inputs.input_ids[0].cpu().numpy() == processor.tokenizer.convert_tokens_to_ids("."))
    by_token = found.logits[0].sigmoid().cpu().numpy()
    # The mean, since by its best token "red chair" would be any chair, and anything red.
    spans = zip([0, *stops[:-1]], stops, strict=True)
    chances = np.column_stack([by_token[:, before + 1 : stop].mean(axis=1) for before, stop in spans])
    query, phrase = np.nonzero(chances >= MARKS.faint)
    return [np.array(phrases)[phrase], chances[query, phrase], corners(found.pred_boxes[0].cpu().numpy()[query])]


@cache
def _network() -> tuple[Any, Any]:
    from theodolite.perception.networks import load_with_processor

    return load_with_processor("GroundingDinoForObjectDetection", "GroundingDinoProcessor", GROUNDING_DINO.repository)
