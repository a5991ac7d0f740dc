"""Runs the user's own copy of Pi3-MOS, the `pi3` package of PRBonn/Pi3MOS-SLAM."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL.Image import Image
from safetensors import SafetensorError
from safetensors.torch import load_file

from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.perception import networks
from theodolite.perception.motion.pi3_mos import SETTING

MOST_PIXELS = 255_000


def chances(weights: Path, images: Sequence[Image]) -> list[Array]:
    """For each picture, how likely each pixel is to move, from 0 to 255. All are stretched to the first one's shape."""
    network, prepare = _network(weights), _imported("utils.basic").preprocess_tensor_for_pi3
    pictures = (torch.from_numpy(np.array(image.convert("RGB").resize(images[0].size))) for image in images)
    batch = torch.stack([prepare(picture.permute(2, 0, 1) / 255, MOST_PIXELS) for picture in pictures])
    device = networks.device()
    # Its heads switch to float32 only on CUDA.
    halved = torch.autocast("cuda", torch.bfloat16, device.type == "cuda" and networks.fast_type() == torch.bfloat16)
    with networks.within_memory("Pi3-MOS", f"Unset {SETTING}"), torch.inference_mode(), halved:
        found = network(batch[None].to(device))["dynamic_masks"]
    return list((found[0, :, 0, :, :, 0] * 255).round().to(torch.uint8).cpu().numpy())


def _imported(module: str) -> Any:
    try:
        return import_module(f"pi3.{module}")
    except ImportError as error:
        hint = f"Put a checkout of PRBonn/Pi3MOS-SLAM on PYTHONPATH and install plyfile, or unset {SETTING}."
        raise InputError("no_model", f"{SETTING} is set, but Pi3-MOS cannot be imported: {error}.", hint) from error


@cache
def _network(weights: Path) -> Any:
    network = _imported("models.pi3").Pi3()
    try:
        if not hasattr(network, "dynamic_head"):
            raise RuntimeError("the pi3 package is plain Pi3, which has no head for motion")
        network.load_state_dict(load_file(weights))
    except (RuntimeError, SafetensorError) as error:
        message = f"{weights} cannot be loaded as Pi3-MOS: {str(error).splitlines()[0]}"
        raise InputError("no_weights", message, "Use the code and the weights of PRBonn/Pi3MOS-SLAM.") from error
    return network.eval().requires_grad_(False).to(networks.device())
