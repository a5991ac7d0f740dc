"""Where Theodolite keeps things, and writing a file so that no reader sees half of it."""

import os
import time
from _thread import get_ident
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL = ".*.partial"  # the pattern of files that are being written, or whose writer was killed
ABANDONED_S = 60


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
        with naming(path), partial.open("wb") as file:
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


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write names no file, and the user must be told which disk is full."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def clear_abandoned(path: Path) -> None:
    """Removes what killed writers of `path` left beside it. With no lock to go by, it spares what is recent."""
    for partial in path.parent.glob(PARTIAL):
        with suppress(OSError):
            if partial.name.startswith(f".{path.name}.") and time.time() - partial.stat().st_mtime > ABANDONED_S:
                partial.unlink()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. Making one removes those of killed processes, which no longer hold their lock."""
    import shutil
    import tempfile

    from filelock import FileLock

    prefix = "theodolite-scratch-"
    for used in Path(tempfile.gettempdir()).glob(f"{prefix}*/files"):
        with suppress(OSError), FileLock(used.with_name("lock"), blocking=False):
            shutil.rmtree(used.parent)
    with tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as top, FileLock(Path(top, "lock")):
        (folder := Path(top, "files")).mkdir()
        yield folder
