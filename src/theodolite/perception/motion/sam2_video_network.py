"""SAM 2.1's video network, fed one frame at a time."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import cv2
import numpy as np
import torch
import transformers

from theodolite.geometry import Array
from theodolite.perception import networks
from theodolite.perception.segment.models import Picture
from theodolite.perception.segment.sam2_network import SIDE


def propagate(repository: str, pictures: Sequence[Picture], mask: Array) -> Iterator[Array]:
    """For each picture after the first, a coarse mask as small whole numbers that are positive on the thing."""
    device, number_type = networks.device(), networks.fast_type()
    memory = transformers.Sam2VideoInferenceSession(
        inference_device=device, inference_state_device=device, dtype=torch.float32
    )
    given = torch.from_numpy(cv2.resize(mask.astype(np.float32), (SIDE, SIDE)) >= 0.5)
    memory.add_mask_inputs(memory.obj_id_to_idx(0), 0, given[None, None])
    memory.obj_with_new_inputs = [0]
    for at, picture in enumerate(pictures):
        with torch.inference_mode(), torch.autocast(device.type, number_type, number_type != torch.float32):
            found = _network(repository)(memory, frame_idx=at, frame=networks.pixels(picture.load(), (SIDE, SIDE)))
        memory.processed_frames[at] = None  # only its memory is needed from now on
        if at:
            yield (found.pred_masks[0, 0].float() * 8).round().clamp(-127, 127).to(torch.int8).cpu().numpy()


@cache
def _network(repository: str) -> Any:
    return networks.load("Sam2VideoModel", repository)
