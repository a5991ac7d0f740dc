"""Plain photos and videos: files in the order given, and each folder's in natural order."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from theodolite import limits
from theodolite.capture.files import colour_folder, entries, is_image, is_video, listed
from theodolite.capture.grids import Grids, Intrinsics, Lens
from theodolite.capture.images import exif_lens
from theodolite.capture.model import Capture, Shot
from theodolite.errors import InputError

_DEPTH_NAME = re.compile(r"depths?([-_ ]?(maps?|images?))?|.*depth[-_\d]*\.(png|pgm)", re.IGNORECASE)


def read(
    inputs: Sequence[Path],
    intrinsics: Intrinsics | None,
    scratch: Path | None,
    max_frames: int | None,
    progress: Callable[[str], None],
) -> Capture:
    files, skipped = sort_out(inputs)
    if not files:
        raise InputError(
            "no_frames",
            f"No photos, videos or known capture layout in {listed([str(path) for path in inputs])}.",
            "Give photos, videos, or the folder or zip of one capture: Stray Scanner, Record3D, ARKitScenes, ScanNet, "
            "Replica, 7-Scenes, TUM RGB-D, Redwood, slambook2, DeepVideoMVS, nerfstudio or COLMAP.",
        )
    photos, videos = list(filter(is_image, files)), list(filter(is_video, files))
    limits.FRAMES.check(min(len(photos), max_frames or len(photos)), f"The number of photos, {len(photos):,},")
    shots = {photo: [_shot(photo, intrinsics)] for photo in photos}
    notes = [f"Skipped what is not a photo: {listed([file.name for file in skipped])}."] if skipped else []
    if videos:
        from theodolite.capture.video.clips import read_clips

        most = max_frames and max(max_frames - len(photos), (max_frames + 1) // 2)
        clips, sampling = read_clips(videos, intrinsics, scratch, most, progress)
        shots |= clips
        notes += sampling
    layout = " and ".join(name for name, found in (("photos", photos), ("video", videos)) if found)
    ordered = tuple(shot for file in files for shot in shots[file])
    return Capture(layout, ordered, notes=tuple(notes), posed=False)


def sort_out(inputs: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The photos and videos to read, and the files to skip. A video that is given twice is read once."""
    wanted: list[Path] = []
    skipped = []
    for path in inputs:
        files = _folder_files(path) if path.is_dir() else [path]
        # A clip beside photos in a folder is a stray file, such as the moving half of a Live Photo.
        is_wanted = is_image if any(map(is_image, files)) else is_video
        wanted += [file for file in files if is_wanted(file) and not (is_video(file) and file in wanted)]
        skipped += [file for file in files if not is_wanted(file)]
    return wanted, [file for file in skipped if file not in wanted]


def _shot(photo: Path, intrinsics: Intrinsics | None) -> Shot:
    camera = Grids.of(photo, None).place(Lens.given(intrinsics))[0] if intrinsics else None
    lens, focal_hint = exif_lens(photo)
    return Shot(photo, camera=camera, lens=lens, focal_hint=focal_hint)


def _folder_files(folder: Path) -> list[Path]:
    """What the folder holds, with its images/ folder opened if it has no photos of its own."""
    files = entries(folder)
    inner = colour_folder(folder)
    if inner and not any(map(is_image, files)):
        files = entries(inner) + [file for file in files if file != inner]
    depths = [file for file in files if _DEPTH_NAME.fullmatch(file.name)]
    if depths and any((is_image(file) or is_video(file)) and file not in depths for file in files):
        raise InputError(
            "no_poses",
            f"{folder} holds depth ({listed([file.name for file in depths])}) in no known layout.",
            "Put the frames in folders named color and depth, or name the colour files to read them without depth.",
        )
    return files
