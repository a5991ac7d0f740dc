"""Results of the models, kept on disk under the content that they came from."""

import hashlib
import io
import os
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile

import numpy as np

from theodolite.files import cache_folder, write_whole
from theodolite.geometry import Array

MOST_BYTES = 4 << 30
SWEPT_EVERY_BYTES = 8 << 20
LARGE_BYTES = 4 << 20  # such an entry is written while the work goes on
_being_written: dict[Path, list[Array]] = {}
_writers = threading.Semaphore(4)

Item = TypeVar("Item", bound=Hashable)


def remembered(key: tuple[object, ...], compute: Callable[[], list[Array]]) -> list[Array]:
    """A damaged entry is computed again, and a cache that cannot be written only costs time."""
    return _read(key) or _write(key, compute())


def each_remembered(
    key: tuple[object, ...], items: Sequence[Item], compute: Callable[[list[Item]], Iterable[list[Array]]]
) -> list[list[Array]]:
    """An entry for each item. Those that are missing are computed together."""
    found = {item: _read((*key, item)) for item in items}
    if missing := [item for item, arrays in found.items() if not arrays]:
        found |= {item: _write((*key, item), arrays) for item, arrays in zip(missing, compute(missing), strict=True)}
    return [found[item] for item in items]


def _path(key: tuple[object, ...]) -> Path:
    return cache_folder() / "perception" / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.npz"


def _read(key: tuple[object, ...]) -> list[Array]:
    if arrays := _being_written.get(path := _path(key)):
        return arrays
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file, np.load(file) as stored:
        arrays = list(stored.values())
        path.touch()
        return arrays
    return []


def _write(key: tuple[object, ...], arrays: list[Array]) -> list[Array]:
    def behind() -> None:
        try:
            _store(path, arrays)
        finally:
            _being_written.pop(path, None)
            _writers.release()

    path = _path(key)
    if sum(array.nbytes for array in arrays) >= LARGE_BYTES and _writers.acquire(blocking=False):
        _being_written[path] = arrays
        threading.Thread(target=behind, daemon=False).start()
    else:
        _store(path, arrays)
    return arrays


def _store(path: Path, arrays: list[Array]) -> None:
    np.savez(buffer := io.BytesIO(), *arrays)
    with suppress(OSError):
        write_whole(path, buffer.getvalue())
        # The name serves as a lottery ticket, so that small entries lead to sweeps too, with no count to share.
        if int(path.stem, 16) % SWEPT_EVERY_BYTES < buffer.tell():
            _forget_oldest(path.parent)


def _forget_oldest(folder: Path) -> None:
    room = MOST_BYTES
    for entry in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns):
        room -= entry.stat().st_size
        if room < 0:
            os.unlink(entry.path)
