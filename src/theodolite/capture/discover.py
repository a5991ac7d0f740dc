"""Recognises a capture's layout from its files and lists its frames."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from theodolite.capture import archives
from theodolite.capture.files import entries, is_video, listed
from theodolite.capture.finding import (
    ARCHIVE_ENDINGS,
    PACKED_ENDINGS,
    captures_near,
    file_reader_of,
    reader_of,
    whole_of,
)
from theodolite.capture.grids import Intrinsics
from theodolite.capture.layouts import photos
from theodolite.capture.model import Capture, Shot
from theodolite.capture.unpacking import standing_for, temporary_folder
from theodolite.errors import InputError

Loose = Callable[[Sequence[Path]], Capture]  # reads photos and videos


def read_capture(
    inputs: Sequence[Path],
    intrinsics: Intrinsics | None = None,
    *,
    scratch: Path | None = None,
    max_frames: int | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Capture:
    """Lists one capture's folder, file or zip, or any number of photos, videos and folders of them.

    `intrinsics` is (fx, fy, cx, cy) in pixels of the upright colour images, and overrides the files. Frames chosen
    from videos, and what is unpacked, are written under `scratch`, or else to a folder that lasts as long as their
    shots. `max_frames` steers that choice alone: photos and scans are always listed whole, and `unpack` gives the
    files of some.
    """
    if not inputs:
        raise InputError("no_frames", "No input was given.", "Give photos, a video or a capture's folder.")
    for path in inputs:
        if not os.path.exists(path):
            raise InputError("missing_file", f"{path} does not exist.", "Check the path.")
    loose = partial(photos.read, intrinsics=intrinsics, scratch=scratch, max_frames=max_frames, progress=progress)
    with _reported(inputs[0]):
        capture = _read(inputs, intrinsics, loose, partial(_unzipped, intrinsics, loose, scratch))
    return replace(_account_for_lost_poses(capture, inputs[0]), scratch=scratch)


def unpack(capture: Capture, shots: Sequence[Shot]) -> list[Shot]:
    """Some of the capture's shots, in its order, with their pictures as image files that last as long as they do.

    Of shots far apart in a video, each may give way to a neighbour that is quicker to decode.
    """
    with _reported(shots[0].colour):
        return capture.unpack(shots, capture.scratch)


def video_digest(inputs: Sequence[Path], intrinsics: Intrinsics | None, max_frames: int | None) -> str | None:
    """Equal where `read_capture` would choose the same frames, without decoding any. None if it would read no video."""
    if not inputs or not all(map(os.path.exists, inputs)):
        return None
    with _reported(inputs[0]):
        if any(map(reader_of, inputs)) or whole_of(inputs):
            return None
        files, _ = photos.sort_out(inputs)
        if not any(map(is_video, files)):
            return None
        summary = hashlib.sha256(repr((intrinsics, max_frames)).encode())
        for path in files:
            with path.open("rb") as file:
                summary.update(hashlib.file_digest(file, "sha256").digest())
        return summary.hexdigest()


@contextmanager
def _reported(source: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"{error.filename or source} cannot be read: {error.strerror}."
        raise InputError("unreadable", message, "Check the path and its permissions.") from error


def _read(
    inputs: Sequence[Path], intrinsics: Intrinsics | None, loose: Loose, unzip: Callable[[Path], Capture] | None
) -> Capture:
    for folder in inputs:
        reader = reader_of(folder)
        if reader and len(inputs) == 1:
            return reader(folder, intrinsics)
        if reader and not whole_of(inputs):
            message = f"{folder} is a whole capture, so it cannot be joined to other inputs."
            raise InputError("ambiguous_capture", message, "Give one capture at a time.")
    if whole := whole_of(inputs):
        return _in_place_of(inputs[0], whole, _read([whole], intrinsics, loose, unzip))
    path = inputs[0]
    try:
        if len(inputs) == 1 and (reader := file_reader_of(path)):
            return reader(path, intrinsics)
        if len(inputs) == 1 and unzip and path.suffix.lower() in ARCHIVE_ENDINGS and path.is_file():
            return unzip(path)
        return loose(inputs)
    except InputError as error:
        searched = error.code == "no_frames" and (path.is_dir() or path.suffix.lower() not in PACKED_ENDINGS)
        if not (nearby := captures_near(path) if searched else []):
            raise
        if len(nearby) == len(inputs) == 1:
            return _in_place_of(path, nearby[0], _read(nearby, intrinsics, loose, unzip))
        hint = f"Give one capture's own folder or file: {listed([str(capture) for capture in nearby])}."
        raise InputError(error.code, error.message, hint) from None


def _in_place_of(given: Path, found: Path, capture: Capture) -> Capture:
    if found.parent == given:  # as an archive unpacks
        return capture
    note = f"Read the {'capture in' if found.is_relative_to(given) else 'whole capture in'} {found.resolve().name}."
    return replace(capture, notes=(note, *capture.notes))


def _unzipped(intrinsics: Intrinsics | None, loose: Loose, scratch: Path | None, path: Path) -> Capture:
    keeper = temporary_folder(scratch)
    top = Path(keeper.name, path.name)
    with standing_for(top, path):
        archives.extract(path, top)
        inner = top
        while len(inside := entries(inner)) == 1 and inside[0].is_dir() and not reader_of(inner):
            inner = inside[0]
        capture = _read([inner], intrinsics, loose, unzip=None)

    def unpack(shots: Sequence[Shot], folder: Path | None) -> list[Shot]:
        with standing_for(top, path):
            return capture.unpack(shots, folder)

    shots = tuple(replace(shot, keeper=keeper) for shot in capture.shots)
    notes = tuple(note.replace(str(top), str(path)) for note in capture.notes)
    return replace(capture, shots=shots, notes=notes, unpack=unpack)


def _account_for_lost_poses(capture: Capture, source: Path) -> Capture:
    lost = sum(shot.world_from_camera is None for shot in capture.shots)
    if not capture.posed or not lost:
        return capture
    if lost == len(capture.shots):
        message = f"Every pose in {source} is marked as lost (infinite, NaN or all zero)."
        raise InputError("no_poses", message, "Export the poses again from a run in which tracking held.")
    note = f"Tracking gave no pose for {lost} of the {len(capture.shots)} frames."
    return replace(capture, notes=(*capture.notes, note))
