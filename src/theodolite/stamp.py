"""Which copy of the package this is. Every `theo` call asks, so it imports next to nothing."""

import os
import zlib

PACKAGE = os.path.dirname(os.path.abspath(__file__))


def source_stamp(folder: str = PACKAGE) -> str:
    """Changes when a file in the package does."""
    stamps: list[tuple[str, object]] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith((".", "__pycache__")):
                continue
            if entry.is_dir():
                stamps.append((entry.name, source_stamp(entry.path)))
            else:
                stamps.append((entry.name, (entry.stat().st_mtime_ns, entry.stat().st_size)))
    return digest((folder, sorted(stamps)))


def digest(value: object) -> str:
    text = ascii(value).encode()
    return f"{zlib.crc32(text):08x}{zlib.adler32(text):08x}"  # hashlib is slow to import, and nobody forges these
