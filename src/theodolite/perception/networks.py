"""Loading a network from the hub onto the best device, and feeding it a picture."""

import os
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from theodolite.errors import InputError, TheoError

_MEAN, _SPREAD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


@cache
def device() -> torch.device:
    name = os.environ.get("THEO_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        message = f"PyTorch cannot use the device {name!r} here: {str(error).splitlines()[0]}"
        raise InputError("bad_device", message, "Set THEO_DEVICE=cpu.") from error


def fast_type() -> torch.dtype:
    """bfloat16 where the hardware has it; elsewhere it is emulated, and slower than float32."""
    if device().type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if device().type == "cpu" and torch.cpu._is_avx512_bf16_supported() else torch.float32


def load(class_name: str, repository: str) -> Any:
    """Asks the hub only if the weights are not on this machine."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    from_pretrained = getattr(transformers, class_name).from_pretrained
    try:
        network = from_pretrained(repository, local_files_only=True)
    except OSError:
        try:
            network = from_pretrained(repository)
        except OSError as error:
            message = f"The weights of {repository} could not be downloaded: {str(error).splitlines()[0]}"
            hint = "Connect to huggingface.co once, or set HF_HOME to a folder that holds them."
            raise TheoError("no_weights", message, hint) from error
    return network.eval().requires_grad_(False).to(device())


def pixels(image: Image.Image, size: tuple[int, int]) -> torch.Tensor:
    """A batch of one, with the colours scaled as for ImageNet."""
    resized = torch.from_numpy(np.array(image.convert("RGB").resize(size, Image.Resampling.BILINEAR)))
    return ((resized / 255 - _MEAN) / _SPREAD).permute(2, 0, 1)[None].to(device())
