"""SAM 2.1: masks from a box or points. Each picture is encoded once, and each cue on it decoded once."""

from collections.abc import Sequence

from theodolite.geometry import Array
from theodolite.perception.cache import remembered
from theodolite.perception.segment.models import Cue, Guess, Picture, fine_mask

REPOSITORY = "facebook/sam2.1-hiera-tiny"


class Sam2:
    def __init__(self) -> None:
        self._encoded: dict[str, list[Array]] = {}  # the last picture only

    def mask(self, picture: Picture, cue: Cue, shape: Sequence[int]) -> list[Guess]:
        logits, scores = remembered((REPOSITORY, picture.key, cue), lambda: self._decode(picture, cue))
        return [Guess(fine_mask(coarse, shape), score) for coarse, score in zip(logits, scores.tolist(), strict=True)]

    def _decode(self, picture: Picture, cue: Cue) -> list[Array]:
        from theodolite.perception.segment import sam2_network

        if picture.key not in self._encoded:
            features = remembered((REPOSITORY, picture.key), lambda: sam2_network.encode(REPOSITORY, picture.load()))
            self._encoded = {picture.key: features}
        return sam2_network.decode(REPOSITORY, self._encoded[picture.key], cue)
