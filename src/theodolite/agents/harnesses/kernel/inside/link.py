"""Requests to the episode. One is a line of JSON; its reply is a line of JSON and then arrays in NumPy's format."""

import json
import socket
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np

from theodolite.errors import TheoError
from theodolite.geometry import Array


@dataclass(frozen=True)
class Link:
    address: str

    def __call__(self, request: str, **arguments: Any) -> tuple[Any, dict[str, Array]]:
        line = json.dumps({"request": request, "arguments": arguments}, default=_plain)
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as stream:
            connection.connect(self.address)
            connection.sendall(line.encode() + b"\n")
            reply, packed = json.loads(stream.readline()), stream.read()
        if "error" in reply:
            raise TheoError(**reply["error"])
        return reply["value"], dict(np.load(BytesIO(packed))) if packed else {}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"A {type(value).__name__} cannot be an argument here.")
