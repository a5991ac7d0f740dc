"""The parts of SAM 3's network, from and to plain arrays."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import torch
from PIL.Image import Image
from transformers.modeling_outputs import BaseModelOutputWithPooling
from transformers.models.sam3.modeling_sam3 import Sam3VisionEncoderOutput

from theodolite.geometry import Array
from theodolite.perception import networks
from theodolite.perception.segment.choice import SAM3

PHRASES_AT_ONCE = 6
PHRASE_TOKENS = 32


def encode(image: Image) -> Array:
    """The backbone's grid of tokens, which is a fifth of the size of the pyramid that is made from it."""
    network, processor = _network()
    with _running():
        pixels = processor.image_processor(image, return_tensors="pt", device=networks.device()).pixel_values
        tokens = network.vision_encoder.backbone(pixels).last_hidden_state
    rows = pixels.shape[2] // network.vision_encoder.config.backbone_config.patch_size
    grid, most = tokens.unflatten(1, (rows, -1)).permute(0, 3, 1, 2), torch.finfo(torch.half).max
    return grid.float().clamp(-most, most).half().contiguous().cpu().numpy()


def decode(tokens: Array, phrases: Sequence[str], least_score: float) -> list[list[Array]]:
    """For each phrase: the scores, the boxes and the coarse masks of what it names."""
    network, results = _network()[0], []
    with _running():
        pyramid = network.vision_encoder.neck(torch.from_numpy(tokens).to(networks.device()).float())
        for start in range(0, len(phrases), PHRASES_AT_ONCE):
            text, used = map(torch.cat, zip(*map(_text, phrases[start : start + PHRASES_AT_ONCE]), strict=True))
            levels, places = (tuple(level.expand(len(text), -1, -1, -1) for level in part) for part in pyramid)
            found = network(
                vision_embeds=Sam3VisionEncoderOutput(fpn_hidden_states=levels, fpn_position_encoding=places),
                text_embeds=BaseModelOutputWithPooling(pooler_output=text),
                attention_mask=used,
            )
            # Its chance of being the thing, if the picture has any; times the chance that it has.
            chances = found.pred_logits.float().sigmoid() * found.presence_logits.float().sigmoid()
            for scores, boxes, masks in zip(chances, found.pred_boxes.float(), found.pred_masks, strict=True):
                kept = scores >= least_score
                parts = (scores[kept], boxes[kept].clamp(0, 1), networks.whole_logits(masks[kept]))
                results.append([part.cpu().numpy() for part in parts])
    return results


@lru_cache(maxsize=256)
def _text(phrase: str) -> tuple[torch.Tensor, torch.Tensor]:
    """The phrase's features, and which of them are not padding."""
    network, processor = _network()
    words = processor.tokenizer(
        phrase, padding="max_length", max_length=PHRASE_TOKENS, truncation=True, return_tensors="pt"
    ).to(networks.device())
    features = network.get_text_features(input_ids=words.input_ids, attention_mask=words.attention_mask)
    return features.pooler_output, words.attention_mask


@contextmanager
def _running() -> Iterator[None]:
    with networks.within_memory(SAM3.title, "Set THEO_DETECTOR=grounding-dino"), networks.quickly():
        yield


@cache
def _network() -> tuple[Any, Any]:
    with networks.within_memory(SAM3.title, "Set THEO_DETECTOR=grounding-dino"):
        network, processor = networks.load_with_processor("Sam3Model", "Sam3Processor", SAM3.repository)
    networks.reduce_weights(network)
    return network, processor
