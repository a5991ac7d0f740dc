"""Results of the models, kept on disk under the content that they came from."""

import hashlib
import io
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from theodolite.files import cache_folder, write_whole
from theodolite.geometry import Array

MOST_BYTES = 4 << 30
LARGE_BYTES = 1 << 20


def remembered(key: tuple[object, ...], compute: Callable[[], list[Array]]) -> list[Array]:
    """A damaged entry is computed again, and a cache that cannot be written only costs time."""
    path = cache_folder() / "perception" / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file, np.load(file) as stored:
        arrays = list(stored.values())
        path.touch()
        return arrays
    arrays = compute()
    np.savez(buffer := io.BytesIO(), *arrays)
    with suppress(OSError):
        write_whole(path, buffer.getvalue())
        if buffer.tell() > LARGE_BYTES:
            _forget_oldest(path.parent)
    return arrays


def _forget_oldest(folder: Path) -> None:
    room = MOST_BYTES
    for entry in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns):
        room -= entry.stat().st_size
        if room < 0:
            os.unlink(entry.path)
