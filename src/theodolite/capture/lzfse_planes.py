"""Arrays that are stored as LZFSE streams, Apple's compression."""

import struct

import numpy as np

from theodolite.errors import InputError
from theodolite.geometry import Array


def decompressed(stream: bytes, shape: tuple[int, int], dtype: str, place: object) -> Array:
    import lzfse

    size = shape[0] * shape[1] * np.dtype(dtype).itemsize
    try:
        content = lzfse.decompress(stream) if stated_size(stream) == size else b""
    except (lzfse.error, MemoryError):  # it takes some damage for a lack of room, and asks for ever more
        content = b""
    if len(content) != size:
        message = f"{place} is damaged, or does not hold {shape[1]}x{shape[0]} values."
        raise InputError("bad_depth", message, "Export the recording again.")
    return np.frombuffer(content, dtype).reshape(shape)


def stated_size(stream: bytes) -> int:
    """The sum over the blocks' headers, or 0 if they do not lead to the end. The library would unpack any amount."""
    offset = total = 0
    while (magic := stream[offset : offset + 4]) in (b"bvx-", b"bvxn", b"bvx2"):
        size, first, second, third = struct.unpack("<IQQQ", stream[offset + 4 : offset + 32].ljust(28, b"\0"))
        if magic == b"bvx2":  # the header's length, then those of the literals and the matches
            length = max(32, third & 0xFFFFFFFF) + (first >> 20 & 0xFFFFF) + (second >> 40 & 0xFFFFF)
        else:
            length = 8 + size if magic == b"bvx-" else 12 + (first & 0xFFFFFFFF)
        offset, total = offset + length, total + size
    return total if magic == b"bvx$" else 0
