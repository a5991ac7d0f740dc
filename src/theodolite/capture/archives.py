"""Zip files, as apps share them."""

import lzma
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from theodolite import limits
from theodolite.capture.unpacking import scratch_space
from theodolite.errors import InputError, TheoError

_ALWAYS_TAKEN_BYTES = 64_000_000
# zipfile gives RuntimeError for a password or an unknown method, and the others for broken entries.
_FAULTS = (
    zipfile.BadZipFile,
    RuntimeError,
    OSError,
    EOFError,
    ValueError,
    IndexError,
    OverflowError,
    zlib.error,
    lzma.LZMAError,
)


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """Reading stops at a member's stated size, so the check of those sizes bounds all later work."""
    file = path.open("rb")  # a lack of permission is reported as for any other file
    try:
        with file, zipfile.ZipFile(file) as archive:
            size, count = _unpacked_size(archive), len(archive.infolist())
            if (
                count > limits.ZIP_MEMBERS.most
                or size > _ALWAYS_TAKEN_BYTES + limits.ZIP_GROWTH.most * path.stat().st_size
            ):
                message = f"{path} claims to hold {size:,} bytes in {count:,} files, which is too much for its size."
                raise InputError("too_large", message, limits.ZIP_MEMBERS.hint)
            yield archive
    except _FAULTS as error:
        cause = "it needs a password" if "password" in str(error) else "it is cut short, damaged or no zip file"
        message = f"{path} cannot be unpacked: {cause}."
        raise InputError("bad_archive", message, "Copy it from its source again, or give it unpacked.") from error


def extract(path: Path, folder: Path) -> None:
    """zipfile keeps every member inside the folder, and makes no links."""
    with opened(path) as archive:
        if (size := _unpacked_size(archive)) > shutil.disk_usage(folder.parent).free:
            message = f"{path} unpacks to {size:,} bytes, and {folder.parent} has no room for them."
            raise TheoError("unwritable", message, "Free some space there, or give the capture unpacked.")
        with scratch_space(folder):
            folder.mkdir()
            archive.extractall(folder, [name for name in archive.namelist() if not name.startswith("__MACOSX/")])


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())
