"""DeepVideoMVS: images/, depth/, K.txt and a poses.txt with one flattened matrix a frame."""

from pathlib import Path

from theodolite.capture.files import has_colour_and_depth, paired_frames
from theodolite.capture.grids import Intrinsics
from theodolite.capture.intrinsics import find_camera
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import from_matrices, matrix_from_rows, require_one_each
from theodolite.capture.text import read_rows


def matches(folder: Path) -> bool:
    return (folder / "poses.txt").is_file() and has_colour_and_depth(folder)


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    frames, pairing_notes = paired_frames(folder)
    rows = read_rows(folder / "poses.txt")
    poses = from_matrices([matrix_from_rows([row]) for row in rows], [row.place for row in rows])
    require_one_each(folder / "poses.txt", len(poses), len(frames))
    camera, notes = find_camera(frames[0], intrinsics, [folder])
    shots = tuple(Shot(colour, depth, camera, pose) for (colour, depth), pose in zip(frames, poses, strict=True))
    return Capture("DeepVideoMVS", shots, notes=notes + pairing_notes)
