"""Reads little-endian records from a file whose counts and lengths cannot be trusted."""

import os
import struct
from pathlib import Path
from typing import Any, BinaryIO

from theodolite.errors import InputError

_LONGEST_NAME = 4096


class Records:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file, self._size = path, file, os.fstat(file.fileno()).st_size

    @property
    def offset(self) -> int:
        return self._file.tell()

    @property
    def left(self) -> int:
        return self._size - self.offset

    def take(self, form: str) -> tuple[Any, ...]:
        """The values that a `struct` format describes."""
        size = struct.calcsize(f"<{form}")
        self._require(size)
        return struct.unpack(f"<{form}", self._file.read(size))

    def skip(self, size: int) -> None:
        self._require(size)
        self._file.seek(size, os.SEEK_CUR)

    def name(self) -> str:
        """Text that ends in a zero byte."""
        start = self.offset
        text, end, _ = self._file.read(_LONGEST_NAME).partition(b"\0")
        if not text or not end:
            raise self.damaged(f"there is no name at byte {start:,}")
        self._file.seek(start + len(text) + 1)
        return os.fsdecode(text)

    def damaged(self, cause: str) -> InputError:
        message = f"{self._path} is cut short or damaged: {cause}."
        return InputError("bad_file", message, "Copy it from its source again.")

    def _require(self, size: int) -> None:
        if size > self.left:
            raise self.damaged(f"{size:,} bytes should follow byte {self.offset:,}, and {self.left:,} do")
