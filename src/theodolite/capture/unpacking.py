"""Frames that lie in a video, an archive or a stream, written as image files once it is known which are kept."""

import errno
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import numpy as np
from PIL import Image

from theodolite.capture.grids import Grids
from theodolite.capture.images import read_colour, read_depth
from theodolite.capture.model import Capture, Shot
from theodolite.capture.turns import turned
from theodolite.errors import InputError, TheoError
from theodolite.geometry import Array

# A frame's colour, as an encoded image or as RGB, and its depth in the capture's units.
Pictures = tuple[bytes | Array, Array]


@dataclass(frozen=True)
class Unpacker:
    pictures: Callable[[Sequence[Shot]], Iterable[Pictures]]  # as stored, for each of the shots
    turns: int

    def __call__(self, shots: Sequence[Shot], scratch: Path | None) -> list[Shot]:
        keeper, unpacked = temporary_folder(scratch), []
        for shot, (colour, depth) in zip(shots, self.pictures(shots), strict=True):
            file = Path(keeper.name, shot.colour.name)
            depth_file = file.with_suffix(".depth.png")
            with standing_for(file, shot.colour), standing_for(depth_file, shot.depth or depth_file):
                self._write(file, colour, depth_file, depth)
            unpacked.append(replace(shot, colour=file, depth=depth_file, keeper=keeper))
        return unpacked

    def _write(self, file: Path, colour: bytes | Array, depth_file: Path, depth: Array) -> None:
        with scratch_space(file.parent):
            if isinstance(colour, bytes):
                file.write_bytes(colour)
                if self.turns:
                    colour = read_colour(file)
            if not isinstance(colour, bytes):
                Image.fromarray(np.rot90(colour, self.turns)).save(file, quality=95, subsampling=0, compress_level=1)
            counts = np.rint(np.where((depth > 0) & (depth < 65535), depth, 0)).astype(np.uint16)
            Image.fromarray(np.rot90(counts, self.turns)).save(depth_file, compress_level=1)
        Grids.of(file, depth_file)


def packed(capture: Capture, pictures: Callable[[Sequence[Shot]], Iterable[Pictures]], turns: int = 0) -> Capture:
    """A capture whose shots only name their pictures, and describe them as stored, as one that unpacks them upright."""
    if not turns:
        return replace(capture, unpack=Unpacker(pictures, 0))
    how = ("a quarter turn anticlockwise", "half a turn", "a quarter turn clockwise")[turns - 1]
    return replace(
        capture,
        shots=tuple(turned(shot, turns) for shot in capture.shots),
        notes=(*capture.notes, f"The frames were brought upright by {how}."),
        unpack=Unpacker(pictures, turns),
    )


def confident(depth: Array, confidence: Array, place: object) -> Array:
    """Without what ARKit rates lowest, which is mostly its guess at glass, black and far surfaces, and outlines."""
    if confidence.shape != depth.shape:
        message = f"{place} has another size than its depth image."
        raise InputError("size_mismatch", message, "Copy the capture from its source again.")
    return np.where(confidence > 0, depth, 0)


def confident_file(depth_file: Path) -> Array:
    """The depth in its file's units, less what the image of that name in confidence/ doubts."""
    depth, rating = read_depth(depth_file, 1), depth_file.parents[1] / "confidence" / depth_file.name
    return confident(depth, read_colour(rating)[..., 0], rating) if rating.is_file() else depth


def temporary_folder(scratch: Path | None) -> TemporaryDirectory[str]:
    """It goes when the last shot that holds it does, unless the scratch folder has gone first."""
    with scratch_space(scratch or Path(gettempdir())):
        if scratch:
            scratch.mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(prefix="theodolite-", dir=scratch)


@contextmanager
def scratch_space(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        message = f"The capture's files cannot be written to {folder}: {error.strerror}."
        raise TheoError("unwritable", message, "Free some space there.") from error


@contextmanager
def standing_for(copy: Path, original: Path) -> Iterator[None]:
    """Has errors about a temporary copy name what the user gave."""
    try:
        yield
    except InputError as error:
        message, hint = (text.replace(str(copy), str(original)) for text in (error.message, error.hint))
        raise InputError(error.code, message, hint) from error
