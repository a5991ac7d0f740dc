"""Plain photos: files in the order given, and each folder's in natural order."""

import re
from collections.abc import Sequence
from pathlib import Path

from theodolite.capture.files import colour_folder, entries, is_image, listed, no_poses
from theodolite.capture.grids import Grids, Intrinsics, Lens
from theodolite.capture.model import Capture, Shot
from theodolite.errors import InputError

NAME = "photos"

_VIDEO_ENDINGS = frozenset({".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mts", ".mpg", ".mpeg", ".3gp", ".wmv"})
_DEPTH_NAME = re.compile(r"depths?([-_ ]?(maps?|images?))?|.*depth[-_\d]*\.(png|pgm)", re.IGNORECASE)


def read(inputs: Sequence[Path], intrinsics: Intrinsics | None) -> Capture:
    files = [file for path in inputs for file in (_folder_files(path) if path.is_dir() else [path])]
    photos = [file for file in files if is_image(file)]
    skipped = [file for file in files if not is_image(file)]
    # A clip beside photos in a folder is a stray file; one that was asked for by name is not.
    videos = [file for file in skipped if file.suffix.lower() in _VIDEO_ENDINGS and (file in inputs or not photos)]
    if videos:
        raise InputError(
            "unsupported_video",
            f"{videos[0]} is a video, which is not supported yet.",
            "Give a folder of colour and depth frames with their poses.",
        )
    if not photos:
        raise InputError(
            "no_frames",
            f"No photos or known capture layout in {listed([str(path) for path in inputs])}.",
            "Give photos, or a capture's folder: 7-Scenes, TUM RGB-D, Redwood, slambook2, DeepVideoMVS or nerfstudio.",
        )
    shots = tuple(
        Shot(photo, camera=Grids.of(photo, None).place(Lens.given(intrinsics))[0] if intrinsics else None)
        for photo in photos
    )
    notes = (f"Skipped what is not a photo: {listed([file.name for file in skipped])}.",) if skipped else ()
    return Capture(NAME, shots, notes=notes)


def _folder_files(folder: Path) -> list[Path]:
    """What the folder holds, with its images/ folder opened if it has no photos of its own."""
    files = entries(folder)
    inner = colour_folder(folder)
    if inner and not any(map(is_image, files)):
        files = entries(inner) + [file for file in files if file != inner]
    depths = {file for file in files if _DEPTH_NAME.fullmatch(file.name)}
    if depths and any(is_image(file) and file not in depths for file in files):
        raise no_poses(folder, "trajectory.log, beside folders named color and depth")
    return files
