"""Recognises a capture's layout from its files and lists its frames."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from theodolite.capture.files import is_video, listed, subfolders
from theodolite.capture.grids import Intrinsics
from theodolite.capture.layouts import deep_video_mvs, nerf, photos, redwood, seven_scenes, slambook, tum, unposed
from theodolite.capture.model import Capture
from theodolite.errors import InputError


class Layout(Protocol):
    def matches(self, folder: Path) -> bool: ...

    def read(self, folder: Path, intrinsics: Intrinsics | None) -> Capture: ...


# The first match wins. A transforms.json is often derived from one of the others, and has lost their scale.
LAYOUTS: tuple[Layout, ...] = (seven_scenes, tum, slambook, deep_video_mvs, redwood, nerf, unposed)


def read_capture(
    inputs: Sequence[Path],
    intrinsics: Intrinsics | None = None,
    *,
    scratch: Path | None = None,
    max_frames: int | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Capture:
    """Lists one capture's folder, one transforms.json, or any number of photos, videos and folders of them.

    `intrinsics` is (fx, fy, cx, cy) in pixels of the upright colour images, and overrides the files. Frames chosen
    from videos are written under `scratch`, or else to a folder that lasts as long as their shots. `max_frames`
    steers that choice alone: photos and scans are always listed whole.
    """
    if not inputs:
        raise InputError("no_frames", "No input was given.", "Give photos, a video or a capture's folder.")
    for path in inputs:
        if not os.path.exists(path):
            raise InputError("missing_file", f"{path} does not exist.", "Check the path.")
    loose = partial(photos.read, intrinsics=intrinsics, scratch=scratch, max_frames=max_frames, progress=progress)
    with _reported(inputs[0]):
        return _account_for_lost_poses(_read(inputs, intrinsics, loose), inputs[0])


def video_digest(inputs: Sequence[Path], intrinsics: Intrinsics | None, max_frames: int | None) -> str | None:
    """Equal where `read_capture` would choose the same frames, without decoding any. None if it would read no video."""
    if not inputs or not all(map(os.path.exists, inputs)):
        return None
    with _reported(inputs[0]):
        if any(map(_layout_of, filter(Path.is_dir, inputs))):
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


def _read(inputs: Sequence[Path], intrinsics: Intrinsics | None, loose: Callable[[Sequence[Path]], Capture]) -> Capture:
    if len(inputs) == 1 and inputs[0].suffix.lower() == ".json" and inputs[0].is_file():
        return nerf.read_file(inputs[0], intrinsics)
    for folder in filter(Path.is_dir, inputs):
        layout = _layout_of(folder)
        if layout and len(inputs) > 1:
            message = f"{folder} is a whole capture, so it cannot be joined to other inputs."
            raise InputError("ambiguous_capture", message, "Give one capture at a time.")
        if layout:
            return layout.read(folder, intrinsics)
    try:
        return loose(inputs)
    except InputError as error:
        nearby = _captures_near(inputs[0]) if error.code == "no_frames" else []
        if not nearby:
            raise
        if len(nearby) == len(inputs) == 1 and inputs[0].is_dir():  # as an archive unpacks
            return _read(nearby, intrinsics, loose)
        hint = f"Give one capture's own folder: {listed([str(folder) for folder in nearby])}."
        raise InputError(error.code, error.message, hint) from None


def _layout_of(folder: Path) -> Layout | None:
    return next((layout for layout in LAYOUTS if layout.matches(folder)), None)


def _captures_near(path: Path) -> list[Path]:
    """What was probably meant by a file of a capture, or by the folder above some."""
    folders = subfolders(path) if path.is_dir() else [path.parent]
    return [folder for folder in folders if os.access(folder, os.R_OK | os.X_OK) and _layout_of(folder)]


def _account_for_lost_poses(capture: Capture, source: Path) -> Capture:
    lost = sum(shot.world_from_camera is None for shot in capture.shots)
    if not capture.posed or not lost:
        return capture
    if lost == len(capture.shots):
        message = f"Every pose in {source} is marked as lost (infinite, NaN or all zero)."
        raise InputError("no_poses", message, "Export the poses again from a run in which tracking held.")
    note = f"Tracking gave no pose for {lost} of the {len(capture.shots)} frames."
    return replace(capture, notes=(*capture.notes, note))
