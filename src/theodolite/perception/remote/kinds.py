"""What may cross the wire besides arrays and plain values. Nothing else can be made from a message."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from theodolite.geometry import Array
from theodolite.perception.reconstruct.da3.passes import Look, View
from theodolite.perception.reconstruct.da3.presets import PRESETS, Model, Preset
from theodolite.perception.segment.choice import BEST_FIRST, Option
from theodolite.perception.segment.models import Cue, Picture


class Kind(NamedTuple):
    of: Any  # its class
    parts: Callable[[Any], Iterable[Any]]
    whole: Callable[..., Any]


def _one_of(kind: type, known: Iterable[object]) -> Kind:
    """A client can name a network, but not describe one: it cannot have the server fetch or open what it likes."""
    return Kind(kind, lambda value: [repr(value)], {repr(value): value for value in known}.__getitem__)


def _parts(picture: Picture) -> list[Any]:
    return [np.asarray(picture.load().convert("RGB")), picture.quarter_turns, picture.sized]


def _picture(pixels: Array, quarter_turns: int, sized: bool = False) -> Picture:
    """The key is made here, so that no client can put a result under another's picture."""
    image, digest = Image.fromarray(pixels), hashlib.sha256(pixels.data).hexdigest()
    return Picture(f"{pixels.shape} {digest}", lambda: image, int(quarter_turns), bool(sized))


KINDS = {  # the first that fits is taken
    "picture": Kind(Picture, _parts, _picture),
    "model": _one_of(Model, (model for preset in PRESETS.values() for model in (preset.geometry, preset.metric))),
    "preset": _one_of(Preset, PRESETS.values()),
    "detector": _one_of(Option, BEST_FIRST.values()),
    **{record.__name__.lower(): Kind(record, list, record) for record in (Cue, Look, View)},
    "tuple": Kind(tuple, list, lambda *parts: parts),
    "dict": Kind(dict, dict.items, lambda *pairs: dict(pairs)),
    "progress": Kind(Callable, lambda _: [], lambda: lambda _: None),
}
