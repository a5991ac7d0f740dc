"""A scene's bulky parts: files that are named after their content and never change."""

import hashlib
import io
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np

from theodolite.errors import InputError
from theodolite.files import write_whole
from theodolite.geometry import Array

NAME = re.compile(r"[0-9a-f]{32}\.(?:npy|npz|png|jpg)")


def content_name(content: bytes, ending: str) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:32]}.{ending}"


class Blobs:
    """Reads stored blobs, and holds new ones in memory until `flush`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pending: dict[str, bytes] = {}

    def add(self, content: bytes, ending: str) -> str:
        name = content_name(content, ending)
        self.pending[name] = content
        return name

    def add_array(self, array: Array) -> str:
        buffer = io.BytesIO()
        if array.dtype == bool:
            np.savez_compressed(buffer, array=array)
            return self.add(buffer.getvalue(), "npz")
        np.save(buffer, array)
        return self.add(buffer.getvalue(), "npy")

    def read(self, name: str) -> bytes:
        return self.pending[name] if name in self.pending else _read(self.folder, name)

    def array(self, name: str) -> Array:
        """The array is shared between callers, and read-only."""
        return _decode(self.pending[name]) if name in self.pending else _stored_array(self.folder, name)

    def intact(self, names: Iterable[str]) -> bool:
        try:
            return all(self.read(name) for name in names)
        except InputError:
            return False

    def flush(self, wanted: set[str]) -> None:
        for name in wanted & self.pending.keys():
            write_whole(self.folder / name, self.pending[name])

    def keep_only(self, wanted: set[str]) -> None:
        for path in self.folder.glob("*"):
            if NAME.search(path.name) and path.name not in wanted:
                path.unlink()


def _read(folder: Path, name: str) -> bytes:
    path = folder / name
    content = path.read_bytes() if NAME.fullmatch(name) and path.is_file() else b""
    if content_name(content, path.suffix[1:]) != name:
        raise InputError("broken_scene", f"{path} is missing or damaged.", "theo recon INPUT")
    return content


@lru_cache(maxsize=384)
def _stored_array(folder: Path, name: str) -> Array:
    return _decode(_read(folder, name))


def _decode(content: bytes) -> Array:
    loaded = np.load(io.BytesIO(content))
    array = loaded if isinstance(loaded, np.ndarray) else loaded["array"]
    array.flags.writeable = False
    return array
