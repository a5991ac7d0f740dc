"""Where Theodolite keeps things, and writing a file so that no reader sees half of it."""

import os
from _thread import get_ident
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


def cache_folder(environ: Mapping[str, str] = os.environ) -> Path:
    if chosen := environ.get("THEO_CACHE"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("theodolite")


@contextmanager
def staged(path: Path, content: bytes, *, durable: bool = False) -> Iterator[None]:
    """Writes the content beside `path` now, and moves it into place if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}-{get_ident()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        yield
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with staged(path, content):
        pass
