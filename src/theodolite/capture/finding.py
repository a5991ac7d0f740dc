"""Which reader takes a path, and which capture was meant by a part of one or by a folder above it."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from theodolite.capture.files import entries, subfolders
from theodolite.capture.grids import Intrinsics
from theodolite.capture.layouts import (
    arkit_scenes,
    colmap,
    deep_video_mvs,
    nerf,
    record3d,
    redwood,
    replica,
    scannet,
    sens,
    seven_scenes,
    slambook,
    stray,
    tum,
    unposed,
)
from theodolite.capture.model import Capture

Reader = Callable[[Path, Intrinsics | None], Capture]


class Layout(Protocol):
    def matches(self, folder: Path, /) -> bool: ...

    def read(self, folder: Path, intrinsics: Intrinsics | None, /) -> Capture: ...


# The first match wins. A transforms.json or a COLMAP model is often derived from one of the others, and has no scale.
LAYOUTS: tuple[Layout, ...] = (
    *(stray, record3d, arkit_scenes, scannet, replica),
    *(seven_scenes, tum, slambook, deep_video_mvs, redwood),
    *(nerf, colmap, unposed),
)
ARCHIVE_ENDINGS = (".r3d", ".zip")
PACKED_ENDINGS = (".sens", *ARCHIVE_ENDINGS)

# Parts that nobody means alone. A folder of colour images is not one: giving it is the way to use only the colour.
_PART = re.compile(r"rgb\.mp4|rgbd|confidence|pose|intrinsic|colmap|sparse|(lowres_)?depth|.*_intrinsics")
_DEEPEST = 4  # ARKitScenes downloads to DIR/3dod/Training/ID/ID_frames
_MOST_SEARCHED = 500


def reader_of(folder: Path) -> Reader | None:
    return next((layout.read for layout in LAYOUTS if layout.matches(folder)), None) if folder.is_dir() else None


def file_reader_of(path: Path) -> Reader | None:
    """None for an archive that must be unpacked to tell what it holds."""
    if not path.is_file():
        return None
    if path.suffix.lower() in ARCHIVE_ENDINGS:
        return record3d.read if record3d.is_recording(path) else None
    readers: dict[str, Reader] = {".json": nerf.read_file, ".sens": sens.read}
    return readers.get(path.suffix.lower())


def whole_of(inputs: Sequence[Path]) -> Path | None:
    """The capture of which the inputs are one part, or all the files as a shell's * lists them."""
    if len(inputs) == 1:
        return _around(inputs[0]) if _is_part(inputs[0].absolute()) and not reader_of(inputs[0]) else None
    parent = inputs[0].parent
    together = all(path.parent == parent for path in inputs) and os.access(parent, os.R_OK)
    return parent if together and set(entries(parent)) <= set(inputs) and reader_of(parent) else None


def captures_near(path: Path) -> list[Path]:
    """What may be meant by a file of a capture, or by a folder that holds no frames itself."""
    if not path.is_dir():
        return [whole] if (whole := _around(path)) else []
    level = [path]
    for _ in range(_DEEPEST):
        files = [file for folder in level for file in entries(folder) if file.is_file()]
        level = [inner for folder in level for inner in subfolders(folder) if os.access(inner, os.R_OK | os.X_OK)]
        level = level[:_MOST_SEARCHED]
        # A .sens lies beside its own export and zips of labels, and a zip beside what it was unpacked to.
        found = list(filter(reader_of, level))
        recordings = [file for file in files if file.suffix.lower() in (".sens", ".r3d")]
        if found := found + [file for file in recordings if file.with_suffix("") not in found]:
            return found
    return [file for file in entries(path) if file.suffix.lower() == ".zip" and file.is_file()]


def _is_part(path: Path) -> bool:
    if path.name == "results":
        return replica.matches(path.parent)
    return bool(_PART.fullmatch(path.name)) or (path.parent.name == "sparse" and path.is_dir())


def _around(path: Path) -> Path | None:
    for folder in path.absolute().parents:
        if os.access(folder, os.R_OK) and reader_of(folder):
            return folder
        if not _is_part(folder):
            break
    return None
