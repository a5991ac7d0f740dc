"""A scene's state as the text of `scene.json`. The fields of `state.py` and `plan.py` are the stored format."""

import json
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.scene.state import SceneState

FORMAT = 2  # format 1 lacks some fields, whose defaults say what it meant
_BOX_SHAPES = {"centre": (3,), "size": (3,), "axes": (3, 3)}


@dataclass(frozen=True)
class Manifest:
    state: SceneState
    revision: int = 0  # 0: nothing is stored yet
    previous: int | None = None  # the revision that `undo` goes back to


def dumps(manifest: Manifest) -> bytes:
    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else vars(value)

    return json.dumps({"theodolite_format": FORMAT, **vars(manifest)}, default=plain, allow_nan=False).encode()


def load(path: Path) -> Manifest:
    return loads(path.read_bytes(), path)


@lru_cache(maxsize=16)
def loads(text: bytes, path: Path) -> Manifest:
    """`path` is for errors to name.

    Known by its text: two versions of a file can have one inode, one size and, on a coarse clock, one time.
    """
    try:
        stored = json.loads(text)
        if stored["theodolite_format"] > FORMAT:
            raise InputError(
                "newer_format",
                f"{path} has format {stored['theodolite_format']}, and this Theodolite reads up to format {FORMAT}.",
                "Upgrade Theodolite.",
            )
        return _reader(Manifest)({name: stored[name] for name in ("state", "revision", "previous")})
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            "broken_scene",
            f"{path} is damaged, or is not a Theodolite scene ({type(error).__name__}: {error}).",
            "Copy the newest file of the history folder beside it over it, or choose another --scene.",
        ) from error


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    """The function that turns parsed JSON into a value of this annotated type."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind == Array:
        return _array
    if kind is Box:
        return lambda stored: Box(*(_array(stored[name]).reshape(shape) for name, shape in _BOX_SHAPES.items()))
    if origin in (Union, UnionType):
        read = _reader(next(part for part in parts if part is not NoneType))
        return lambda stored: None if stored is None else read(stored)
    if origin is tuple:
        read = _reader(parts[0])
        return lambda stored: tuple(map(read, stored))
    if origin is dict:
        read = _reader(parts[1])
        return lambda stored: {key: read(value) for key, value in stored.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        fields = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        return lambda stored: kind(**{name: fields[name](value) for name, value in stored.items()})
    return partial(_checked, (int, float) if kind in (int, float, bool) else str if kind is str else object)


def _array(stored: Any) -> Array:
    if not np.isfinite(array := np.array(stored, dtype=float)).all():
        raise ValueError(f"{stored!r:.40} is not all numbers")
    return array


def _checked(allowed: Any, stored: Any) -> Any:
    if not isinstance(stored, allowed):
        raise TypeError(f"{stored!r:.40} is the wrong kind of value")
    return stored
