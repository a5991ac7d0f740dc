"""The two halves of SAM 2.1's network, from and to plain arrays."""

from functools import cache
from typing import Any

import torch
from PIL.Image import Image
from torch.nn import functional

from theodolite.geometry import Array
from theodolite.perception import networks
from theodolite.perception.segment.models import Cue

SIDE = 1024
_BAND_TOKENS = 2048
_ON_IT, _TOP_LEFT, _BOTTOM_RIGHT = 1, 2, 3


def encode(repository: str, image: Image) -> list[Array]:
    """What the library's `get_image_embeddings` gives, in less time and memory."""
    network, stages = _network(repository), []
    backbone, neck, decoder = network.vision_encoder.backbone, network.vision_encoder.neck, network.mask_decoder
    with networks.quickly():
        grid = backbone.patch_embed(networks.pixels(image, (SIDE, SIDE))) + _places(repository)
        for number, block in enumerate(backbone.blocks):
            grid = _in_bands(block, grid)
            stages += [grid.permute(0, 3, 1, 2)] * (number in backbone.stage_ends)
        coarsest, coarse, fine, finest = neck.convs
        from_above = functional.interpolate(coarsest(stages[3]), scale_factor=2.0)
        features = [
            _through_both(finest, decoder.conv_s0, stages[0]),
            _through_both(fine, decoder.conv_s1, stages[1]),
            coarse(stages[2]) + from_above + network.no_memory_embedding.view(1, -1, 1, 1),
        ]
    return [level.half().contiguous().cpu().numpy() for level in features]


def _in_bands(block: Any, grid: torch.Tensor) -> torch.Tensor:
    """Attention stays within a window, so a row of windows can go through alone, and fits in a CPU's cache."""
    if not block.window_size or grid.device.type != "cpu":
        return block(grid)
    rows = block.window_size * max(1, _BAND_TOKENS // (block.window_size * grid.shape[2]))
    return torch.cat([block(band) for band in grid.split(rows, dim=1)], dim=1)


def _through_both(first: Any, second: Any, grid: torch.Tensor) -> torch.Tensor:
    """Two 1 by 1 convolutions as one, which spares the wide grid between them."""
    after = second.weight.flatten(1)
    return functional.conv2d(grid, (after @ first.weight.flatten(1))[..., None, None], after @ first.bias + second.bias)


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
    return [networks.whole_logits(found.pred_masks[0, 0]).cpu().numpy(), found.iou_scores[0, 0].cpu().numpy()]


@cache
def _places(repository: str) -> torch.Tensor:
    return _network(repository).vision_encoder.backbone._get_pos_embed((SIDE // 4, SIDE // 4)).contiguous()


@cache
def _network(repository: str) -> Any:
    network = networks.load("Sam2Model", repository)
    networks.reduce_weights(network.vision_encoder.backbone)
    return network
