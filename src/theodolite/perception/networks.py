"""Loading a network from the hub onto the best device, and feeding it a picture."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from PIL import Image

from theodolite.errors import InputError, TheoError
from theodolite.geometry import Array

_MEAN, _SPREAD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


@cache
def device() -> torch.device:
    best = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    name = os.environ.get("THEO_DEVICE") or best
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


@contextmanager
def within_memory(work: str, lighter: str) -> Iterator[None]:
    """Makes running out of memory one line. `lighter` says how to ask for less."""
    try:
        yield
    except RuntimeError as error:
        on_gpu = isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)  # Apple's has no class
        if not on_gpu and "DefaultCPUAllocator" not in str(error):
            raise
        traceback.clear_frames(error.__traceback__)  # they hold the tensors
        torch.cuda.empty_cache()
        message = f"{'The GPU' if on_gpu else 'This machine'} has too little free memory for {work}."
        hint = f"{lighter}, or set THEO_DEVICE=cpu." if on_gpu else f"{lighter}."
        raise TheoError("out_of_memory", message, hint) from None


def load(class_name: str, repository: str) -> Any:
    """Asks the hub only if the weights are not on this machine."""
    import transformers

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
    """A batch of one."""
    return normalised(np.array(image.convert("RGB").resize(size, Image.Resampling.BILINEAR))[None])


def normalised(pictures: Array) -> torch.Tensor:
    """Bytes (pictures, rows, columns, RGB) as a batch on the device, with the colours scaled as for ImageNet."""
    colours = torch.from_numpy(pictures).to(device()) / 255
    return ((colours - _MEAN.to(device())) / _SPREAD.to(device())).permute(0, 3, 1, 2)
