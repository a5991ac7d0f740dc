"""SAM 3: a mask for each thing that a phrase names. Each picture is encoded once, and its phrases decoded together."""

from collections.abc import Sequence
from functools import partial

from theodolite.geometry import Array
from theodolite.perception.cache import each_remembered, remembered
from theodolite.perception.remote import served
from theodolite.perception.segment.choice import SAM3
from theodolite.perception.segment.models import Detection, Picture
from theodolite.perception.segment.scores import Marks

MARKS = Marks(faint=0.25, least=0.5, strong=0.65, sure=0.75, full=0.95)


class Sam3:
    def detect(self, picture: Picture, kinds: Sequence[str]) -> list[list[Detection]]:
        found = each_remembered(_key(picture), kinds, partial(_decode, picture))
        return [
            picture.detections([kind] * len(scores), MARKS.common(scores), boxes, masks)
            for kind, (scores, boxes, masks) in zip(kinds, found, strict=True)
        ]


@served()
def _decode(picture: Picture, phrases: list[str]) -> list[list[Array]]:
    from theodolite.perception.segment import sam3_network

    (tokens,) = remembered(_key(picture), lambda: [sam3_network.encode(picture.upright())])
    return sam3_network.decode(tokens, phrases, MARKS.least)


def _key(picture: Picture) -> tuple[object, ...]:
    return SAM3.repository, picture.key, picture.quarter_turns
