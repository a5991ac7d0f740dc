"""The two halves of SAM 2.1's network, from and to plain arrays."""

from functools import cache
from typing import Any

import torch
from PIL.Image import Image

from theodolite.geometry import Array
from theodolite.perception import networks
from theodolite.perception.segment.models import Cue

SIDE = 1024
_ON_IT, _TOP_LEFT, _BOTTOM_RIGHT = 1, 2, 3


def encode(repository: str, image: Image) -> list[Array]:
    number_type = networks.fast_type()
    with torch.inference_mode(), torch.autocast(networks.device().type, number_type, number_type != torch.float32):
        features = _network(repository).get_image_embeddings(networks.pixels(image, (SIDE, SIDE)))
    return [level.half().contiguous().cpu().numpy() for level in features]


def decode(repository: str, features: list[Array], cue: Cue) -> list[Array]:
    """Three coarse masks as small whole numbers that are positive on the thing, and a score for each."""
    device = networks.device()
    points = [*([cue.box[:2], cue.box[2:]] if cue.box else []), *cue.points]
    labels = [_TOP_LEFT, _BOTTOM_RIGHT] * bool(cue.box) + [_ON_IT] * len(cue.points)
    with torch.inference_mode():
        found = _network(repository)(
            image_embeddings=[torch.from_numpy(level).to(device).float() for level in features],
            input_points=torch.tensor([[points]], device=device) * SIDE - 0.5,
            input_labels=torch.tensor([[labels]], device=device),
        )
    logits = (found.pred_masks[0, 0] * 8).round().clamp(-127, 127).to(torch.int8)
    return [logits.cpu().numpy(), found.iou_scores[0, 0].cpu().numpy()]


@cache
def _network(repository: str) -> Any:
    return networks.load("Sam2Model", repository)
