"""Results of the models, kept on disk under the content that they came from."""

import hashlib
import io
import os
import shutil
import threading
import time
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from theodolite.files import ABANDONED_S, PARTIAL, cache_folder, write_whole
from theodolite.geometry import Array

MOST_BYTES = 4 << 30
SWEPT_EVERY_BYTES = 8 << 20
LARGE_BYTES = 4 << 20  # such an entry is written while the work goes on
_SEAL_BYTES = 4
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
    try:
        content = path.read_bytes()
    except OSError:
        return []
    if len(content) <= _SEAL_BYTES or _seal(memoryview(content)[:-_SEAL_BYTES]) != content[-_SEAL_BYTES:]:
        return []
    mark_used(path)
    with np.load(io.BytesIO(content)) as stored:
        return list(stored.values())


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
    buffer.write(_seal(buffer.getvalue()))
    with suppress(OSError):
        write_whole(path, buffer.getvalue())
        # The name serves as a lottery ticket, so that small entries lead to sweeps too, with no count to share.
        if int(path.stem, 16) % SWEPT_EVERY_BYTES < buffer.tell():
            forget_oldest(path.parent, MOST_BYTES)


def _seal(content: bytes | memoryview) -> bytes:
    """A zip file's own checksums leave out its list of members, and NumPy may stop reading before it gets to them."""
    return zlib.crc32(content).to_bytes(_SEAL_BYTES)


def mark_used(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)


def forget_oldest(folder: Path, most_bytes: int, spared_s: float = 0) -> None:
    """Removes the least recently used files or folders beyond that size, but none that was used within `spared_s`."""
    entries = []
    for entry in folder.glob("*"):
        with suppress(OSError):  # here and below, another process may have removed it
            size = sum(part.lstat().st_size for part in entry.rglob("*")) if entry.is_dir() else entry.stat().st_size
            entries.append((entry.stat().st_mtime_ns, size, entry))
    for _, size, entry in sorted(entries, reverse=True):
        most_bytes -= size
        with suppress(OSError):
            if entry.match(PARTIAL):
                if time.time() - entry.stat().st_mtime > ABANDONED_S:
                    entry.unlink()
            elif most_bytes < 0 and time.time() - entry.stat().st_mtime >= spared_s:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
