"""Loading a network from the hub onto the best device, and feeding it a picture."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import pairwise
from json import JSONDecodeError
from shlex import quote
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from torch.nn.utils.fusion import fuse_conv_bn_weights

from theodolite.errors import InputError, TheoError
from theodolite.geometry import Array
from theodolite.perception import hub

REDUCED_LAYERS = (torch.nn.Linear, torch.nn.Conv2d, torch.nn.ConvTranspose2d)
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


@contextmanager
def quickly() -> Iterator[None]:
    with torch.inference_mode(), torch.autocast(device().type, fast_type(), fast_type() != torch.float32):
        yield


def load(class_name: str, repository: str) -> Any:
    network, report = _pretrained(class_name, repository, dtype=torch.float32, output_loading_info=True)
    if len(report["missing_keys"]) > 0.1 * len(network.state_dict()):  # the library leaves those random
        raise _unsound(repository, "its weights are another network's")
    return network.eval().requires_grad_(False).to(device())


def load_with_processor(class_name: str, processor_name: str, repository: str) -> tuple[Any, Any]:
    processor, network = _pretrained(processor_name, repository), load(class_name, repository)
    if len(processor.tokenizer) < 0.9 * network.config.text_config.vocab_size:  # it would find nothing, for any word
        raise _unsound(repository, "its tokenizer's files are missing")
    return network, processor


def _pretrained(class_name: str, repository: str, **options: Any) -> Any:
    """Asks the hub only if the files are not on this machine."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = hub.own_folder(repository)
    read = partial(getattr(transformers, class_name).from_pretrained, folder or repository, **options)
    try:
        with suppress(OSError):
            return read(local_files_only=True)
        return read()
    except (OSError, SafetensorError, JSONDecodeError) as error:
        if folder or not isinstance(error, OSError):
            raise _unsound(repository, hub.brief(error)) from error
        message = f"The weights of {repository} could not be downloaded: {str(error).splitlines()[0]}"
        hint = "Connect to huggingface.co once, or set HF_HOME to a folder that holds them."
        raise TheoError("no_weights", message, hint) from error


def _unsound(repository: str, fault: str) -> TheoError:
    folder = hub.own_folder(repository)
    hint = f"hf download {repository} --force-download" + f" --local-dir {quote(str(folder))}" * bool(folder)
    return TheoError("bad_weights", f"{folder or repository} cannot be used: {fault}.", hint)


def reduce_weights(network: torch.nn.Module) -> None:
    """For a part that runs only within `quickly`, which would otherwise convert each of these weights at each use."""
    for layer in network.modules():
        if isinstance(layer, REDUCED_LAYERS):
            layer.to(fast_type())


def fold_norms(network: torch.nn.Module) -> torch.nn.Module:
    """Moves each frozen batch norm into the convolution before it, and lays the weights out as pictures are."""
    for parent in list(network.modules()):
        for (_, conv), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, torch.nn.Conv2d) and type(norm).__name__.endswith("FrozenBatchNorm2d"):
                mean, variance, gain, bias = map(norm.get_buffer, ("running_mean", "running_var", "weight", "bias"))
                weight, conv.bias = fuse_conv_bn_weights(conv.weight, conv.bias, mean, variance, 1e-5, gain, bias)
                conv.weight.data = weight.contiguous(memory_format=torch.channels_last)
                setattr(parent, name, torch.nn.Identity())
    return network


def whole_logits(masks: torch.Tensor) -> torch.Tensor:
    """Coarse masks as small whole numbers that are positive on the thing."""
    return (masks * 8).round().clamp(-127, 127).to(torch.int8)


def pixels(image: Image.Image, size: tuple[int, int]) -> torch.Tensor:
    """A batch of one."""
    return normalised(np.array(image.convert("RGB").resize(size, Image.Resampling.BILINEAR))[None])


def normalised(pictures: Array) -> torch.Tensor:
    """Bytes (pictures, rows, columns, RGB) as a batch on the device, with the colours scaled as for ImageNet."""
    colours = torch.from_numpy(pictures).to(device()) / 255
    return ((colours - _MEAN.to(device())) / _SPREAD.to(device())).permute(0, 3, 1, 2)
