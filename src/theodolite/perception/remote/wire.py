"""A value as bytes: one line of JSON, and then the memory of its arrays. There is no pickle and no compression."""

import json
import math
import re
from typing import Any

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.remote.kinds import KINDS

PATH = "/1/"  # and then the function's name. The number changes when the messages or the functions do.
_TYPES = re.compile(r"[<|][biufU][1-9]\d{0,2}")
_MOST_JSON_BYTES = 1 << 20


def dumps(value: Any) -> bytes:
    memory: list[bytes] = []

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            memory.append(value.tobytes())
            return {"array": [value.dtype.str, value.shape]}
        if isinstance(value, list):
            return list(map(plain, value))
        for name, kind in KINDS.items():
            if isinstance(value, kind.of):
                return {name: list(map(plain, kind.parts(value)))}
        return value.item() if isinstance(value, np.generic) else value

    return b"".join([json.dumps(plain(value)).encode(), b"\n", *memory])


def loads(message: bytes) -> Any:
    """Raises ValueError for anything that `dumps` could not have made."""
    start = end = message.index(b"\n", 0, _MOST_JSON_BYTES) + 1

    def array(number_type: str, shape: list[int]) -> Array:
        nonlocal end
        if not _TYPES.fullmatch(number_type) or min(shape, default=0) < 0:
            raise ValueError("an array's type or shape is not allowed")
        flat = np.frombuffer(message, number_type, math.prod(shape), end)
        end += flat.nbytes
        return flat.reshape(shape).copy()

    def whole(value: Any) -> Any:
        if isinstance(value, dict):
            ((name, parts),) = value.items()
            return array(*parts) if name == "array" else KINDS[name].whole(*map(whole, parts))
        return list(map(whole, value)) if isinstance(value, list) else value

    try:
        value = whole(json.loads(message[:start]))
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(f"{type(error).__name__}: {error!s:.100}") from error
    if end != len(message):
        raise ValueError("bytes are left over")
    return value
