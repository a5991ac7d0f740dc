"""Rows and pictures from Parquet files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from theodolite import extras
from theodolite.errors import InputError
from theodolite.evaluate.items import Embedded, Medium
from theodolite.files import cache_folder, write_whole
from theodolite.perception.cache import forget_oldest, mark_used
from theodolite.scene.blobs import content_name

MOST_BYTES = 4 << 30
_SPARED_S = 24 * 3600  # a run that is under way has yet to read its pictures
_ROWS_AT_ONCE = 16


def rows(path: Path, without: str) -> list[dict[str, Any]]:
    with _opened(path) as file:
        if without and without not in file.schema_arrow.names:
            raise KeyError(without)
        return list(file.read([name for name in file.schema_arrow.names if name != without]).to_pylist())


def unpacked(cells: Iterable[Embedded]) -> dict[Embedded, tuple[Medium, ...]]:
    """Each cell's pictures as files in the cache, in one pass over each Parquet file."""
    wanted: dict[tuple[Path, str], set[int]] = defaultdict(set)
    for cell in cells:
        wanted[cell.path, cell.column].add(cell.row)
    found = {}
    for (path, column), numbers in wanted.items():
        with _opened(path) as file:
            values = (value for batch in file.iter_batches(_ROWS_AT_ONCE, columns=[column]) for value in batch[0])
            for number, value in zip(range(max(numbers) + 1), values, strict=False):
                if number in numbers:
                    found[Embedded(path, column, number)] = tuple(map(_kept, value.as_py() or ()))
    if found:
        forget_oldest(cache_folder() / "pictures", MOST_BYTES, _SPARED_S)
    return found


def _kept(picture: bytes | dict[str, Any]) -> Medium:
    content = picture if isinstance(picture, bytes) else picture["bytes"]
    name = content_name(content, "png" if content.startswith(b"\x89PNG") else "jpg")
    if not (path := cache_folder() / "pictures" / name).exists() or path.read_bytes() != content:
        write_whole(path, content)
    mark_used(path)
    return Medium(name, path)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    extras.require("parquet")
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield file
    except pyarrow.ArrowInvalid as error:
        raise InputError("bad_data", f"{path} is not a whole Parquet file.", "Download it again.") from error
