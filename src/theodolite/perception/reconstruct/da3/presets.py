"""The released checkpoints, the networks in them, and the pairs of networks that a user can choose."""

from dataclasses import dataclass

from theodolite.errors import InputError

PATCH = 14
TRAINED_SIDE = 504


@dataclass(frozen=True)
class Shape:
    width: int
    taps: tuple[int, ...]  # the four blocks that the dense head reads; the last ends the backbone
    joint_from: int | None  # from this block on, every odd one attends across views; None in the metric network
    head_width: int = 256
    tap_widths: tuple[int, ...] = (256, 512, 1024, 1024)
    gated: bool = False  # SwiGLU in place of GELU


@dataclass(frozen=True)
class Model:
    checkpoint: str  # the repository's name on the hub, and the folder's under $THEO_WEIGHTS
    shape: Shape
    prefix: str = "model."  # of this network's keys


@dataclass(frozen=True)
class Preset:
    geometry: Model
    metric: Model
    side: int = TRAINED_SIDE  # the longer side of the pictures that the geometry network sees
    commercial: bool = True


_SMALL = Model("DA3-SMALL", Shape(384, (5, 7, 9, 11), 4, 64, (48, 96, 192, 384)))
_BASE = Model("DA3-BASE", Shape(768, (5, 7, 9, 11), 4, 128, (96, 192, 384, 768)))
_LARGE = Model("DA3-LARGE-1.1", Shape(1024, (11, 15, 19, 23), 8))
_GIANT = Model("DA3-GIANT-1.1", Shape(1536, (19, 27, 33, 39), 13, gated=True))
_METRIC = Model("DA3METRIC-LARGE", Shape(1024, (4, 11, 17, 23), None))
_NESTED = "DA3NESTED-GIANT-LARGE-1.1"
_PAPER = Preset(
    Model(_NESTED, _GIANT.shape, "model.da3."), Model(_NESTED, _METRIC.shape, "model.da3_metric."), commercial=False
)

PRESETS = {
    "default": Preset(_BASE, _METRIC),
    "fast": Preset(_SMALL, _METRIC, side=336),
    "paper": _PAPER,
    **{model.checkpoint: Preset(model, _METRIC) for model in (_SMALL, _BASE)},
    **{model.checkpoint: Preset(model, _METRIC, commercial=False) for model in (_LARGE, _GIANT)},
    _NESTED: _PAPER,
}


def preset_named(name: str) -> Preset:
    """In any case, and with or without a checkpoint's leading DA3."""
    for known, preset in PRESETS.items():
        if name.lower() in (known.lower(), known.removeprefix("DA3").lstrip("-").lower()):
            return preset
    raise InputError("unknown_preset", f"There is no preset {name!r}.", f"Use one of {', '.join(PRESETS)}.")
