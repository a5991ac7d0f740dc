"""SAM 2.1: masks from a box or points. Each picture is encoded once, and each cue on it decoded once."""

from collections.abc import Sequence

from theodolite.geometry import Array
from theodolite.perception.cache import remembered
from theodolite.perception.remote import served
from theodolite.perception.segment.models import Cue, Guess, Picture, fine_mask

REPOSITORY = "facebook/sam2.1-hiera-tiny"
_encoded: dict[str, list[Array]] = {}  # the last picture only


class Sam2:
    def mask(self, picture: Picture, cue: Cue, shape: Sequence[int]) -> list[Guess]:
        logits, scores = remembered((REPOSITORY, picture.key, cue), lambda: _decode(picture, cue))
        return [Guess(fine_mask(coarse, shape), score) for coarse, score in zip(logits, scores.tolist(), strict=True)]


@served()
def _decode(picture: Picture, cue: Cue) -> list[Array]:
    """The picture's features, which are many times its size, stay on the machine that has the network."""
    from theodolite.perception.segment import sam2_network

    if picture.key not in _encoded:
        _encoded.clear()
        key = (REPOSITORY, picture.key)
        _encoded[picture.key] = remembered(key, lambda: sam2_network.encode(REPOSITORY, picture.load()))
    return sam2_network.decode(REPOSITORY, _encoded[picture.key], cue)
