"""SAM 3: a mask for each thing that a phrase names. Each picture is encoded once, and its phrases decoded together."""

from collections.abc import Iterable, Sequence

from theodolite.geometry import Array
from theodolite.perception.cache import each_remembered, remembered
from theodolite.perception.segment.choice import SAM3
from theodolite.perception.segment.models import Detection, Picture
from theodolite.perception.segment.scores import Marks

MARKS = Marks(faint=0.25, least=0.5, strong=0.65, sure=0.75, full=0.95)


class Sam3:
    def detect(self, picture: Picture, kinds: Sequence[str]) -> list[list[Detection]]:
        key = (SAM3.repository, picture.key, picture.quarter_turns)

        def decode(phrases: list[str]) -> Iterable[list[Array]]:
            from theodolite.perception.segment import sam3_network

            (tokens,) = remembered(key, lambda: [sam3_network.encode(picture.upright())])
            return sam3_network.decode(tokens, phrases, MARKS.least)

        return [
            picture.detections([kind] * len(scores), MARKS.common(scores), boxes, masks)
            for kind, (scores, boxes, masks) in zip(kinds, each_remembered(key, kinds, decode), strict=True)
        ]
