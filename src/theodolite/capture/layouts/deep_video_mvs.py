"""DeepVideoMVS: images/, depth/, K.txt and a poses.txt with one flattened matrix a frame."""

from pathlib import Path

from theodolite.capture.files import has_colour_and_depth, paired_frames
from theodolite.capture.grids import Intrinsics
from theodolite.capture.intrinsics import find_camera
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import from_lines, require_one_each


def matches(folder: Path) -> bool:
    return (folder / "poses.txt").is_file() and has_colour_and_depth(folder)


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    frames, pairing_notes = paired_frames(folder)
    poses = from_lines(folder / "poses.txt")
    require_one_each(folder / "poses.txt", len(poses), len(frames))
    camera, notes = find_camera(frames[0], intrinsics, [folder])
    shots = tuple(Shot(colour, depth, camera, pose) for (colour, depth), pose in zip(frames, poses, strict=True))
    return Capture("DeepVideoMVS", shots, notes=notes + pairing_notes)
