"""The makers' Depth Anything 3 (`depth-anything-3==0.1.1`, installed with --no-deps), with random weights."""

import importlib.util
import os
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import torch

from theodolite.geometry import Array

CONFIGS = {
    "DA3-SMALL": "da3-small",
    "DA3-BASE": "da3-base",
    "DA3-LARGE-1.1": "da3-large",
    "DA3-GIANT-1.1": "da3-giant",
    "DA3METRIC-LARGE": "da3metric-large",
    "DA3NESTED-GIANT-LARGE-1.1": "da3nested-giant-large",
}
# Imported for exporting and for aligning trajectories, neither of which runs here.
_UNNEEDED = ("depth_anything_3.utils.export", "evo", "evo.core", "evo.core.trajectory", "imageio")


@cache
def api() -> Any:
    blanks = {name: mock.MagicMock() for name in _UNNEEDED if name not in sys.modules}
    sys.modules.update(blanks)
    try:
        with mock.patch.dict(os.environ, DA3_LOG_LEVEL="ERROR"), warnings.catch_warnings(action="ignore"):
            importlib.import_module("depth_anything_3.model.gs_adapter")
            return importlib.import_module("depth_anything_3.api")
    finally:
        for name in blanks:
            del sys.modules[name]


def unprojection() -> Any:
    """The function by which it makes a coloured cloud on the host. Its package imports much else for other formats."""
    path = Path(api().__file__).parent / "utils" / "export" / "glb.py"
    spec = importlib.util.spec_from_file_location("depth_anything_3.utils.export.glb", path)
    with mock.patch.dict(sys.modules, {"depth_anything_3.utils.export.depth_vis": mock.MagicMock()}):
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module._depths_to_world_points_with_colors


def saved(checkpoint: str, folder: Path, device: torch.device | str = "cpu") -> Any:
    """Built from its unchanged config and saved as the released ones were, in the layout of $THEO_WEIGHTS."""
    with mock.patch("torch.nn.init.kaiming_uniform_"):
        model = api().DepthAnything3(CONFIGS[checkpoint]).eval().requires_grad_(False).to(device)
    _randomise(model, device)
    model.save_pretrained(folder / checkpoint)
    return model


def nested(geometry: Any, metric: Any) -> Any:
    """Two checkpoints joined by the class that joins the halves of the nested one."""
    joint = importlib.import_module("depth_anything_3.model.da3").NestedDepthAnything3Net
    with mock.patch("depth_anything_3.model.da3.create_object", lambda part: part.model):
        network = joint(geometry, metric)
    with mock.patch.object(api(), "create_object", lambda _: network):
        return api().DepthAnything3()


def infer(model: Any, colours: Sequence[Array], side: int, *cameras: Array, autocast: bool = False) -> Any:
    """Its whole `inference`, in float32 unless `autocast`. Given extrinsics and intrinsics, it gives its own still."""
    forward = model.forward if autocast else torch.inference_mode()(model.model)
    with mock.patch.multiple(model, forward=forward, _align_to_input_extrinsics_intrinsics=lambda *given: given[2]):
        return model.inference(list(colours), *cameras, process_res=side)


def _randomise(model: torch.nn.Module, device: torch.device | str) -> None:
    """No value stays 0 or 1, and each is large enough for its layer to count in the result."""
    random = torch.Generator(device).manual_seed(0)
    for name, value in model.named_parameters():
        middle, spread = 0.0, 0.1
        if name.endswith("gamma"):
            middle = 0.4
        elif name.endswith("sky_output_conv2.2.bias"):
            middle = 100.0  # see below
        elif name.endswith("fc_fov.0.bias"):
            middle = 1.0  # radians
        elif name.endswith("weight") and value.ndim == 1:
            middle = 1.0
        elif name.endswith("weight"):
            spread = (
                0.05 if "fc_fov" in name else 0.8 if "head." in name and "output_conv2" not in name else 1.2
            ) / value[0].numel() ** 0.5
        elif "token" in name or "pos_embed" in name:
            spread = 0.5
        value.uniform_(middle - 1.73 * spread, middle + 1.73 * spread, generator=random)
        if "output_conv2" in name and value.ndim == 4:
            value -= value.mean()
        value.masked_fill_((value == 0) | (value == 1), middle + spread)
    for part in model.modules():
        if getattr(getattr(part, "head", None), "use_sky_head", False):  # about a third of a picture becomes sky
            scores = part(torch.randn(1, 1, 3, 56, 84, generator=random, device=device)).sky
            part.head.scratch.sky_output_conv2[2].bias += 0.3 - scores.quantile(0.7)
