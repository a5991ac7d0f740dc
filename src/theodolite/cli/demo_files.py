"""The demo's scan and scene under the cache. Each is used again only if it is as a finished run left it."""

import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from theodolite.files import write_whole
from theodolite.stamp import source_stamp

_GROWING = ("journal.jsonl", "pictures")  # readouts add to these without changing the scene


def is_finished(folder: Path) -> bool:
    try:
        return bool(json.loads(_record(folder).read_bytes()) == _inventory(folder))
    except (OSError, ValueError):
        return False


@contextmanager
def making(folder: Path) -> Iterator[None]:
    """Clears the folder unless it is finished, and records it as finished if the block ends without an error."""
    if not is_finished(folder) and folder.exists():
        shutil.rmtree(folder)
    yield
    write_whole(_record(folder), json.dumps(_inventory(folder)).encode())


def _record(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.finished.json")


def _inventory(folder: Path) -> dict[str, object]:
    files = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if path.is_file() and name.parts[0] not in _GROWING and path.suffix != ".lock":
            files[str(name)] = zlib.crc32(path.read_bytes())
    return {"made_by": source_stamp(), "files": files}
