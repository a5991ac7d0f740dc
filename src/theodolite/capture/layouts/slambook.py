"""slambook2: color/, depth/ and a pose.txt with one position and quaternion a frame."""

from pathlib import Path

from theodolite.capture.files import has_colour_and_depth, paired_frames
from theodolite.capture.grids import Intrinsics
from theodolite.capture.intrinsics import find_camera
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import POSE_COLUMNS, from_quaternions, require_one_each, tracked
from theodolite.capture.text import read_table

_IMPLIED = ("the slambook2 camera", (518.0, 519.0, 325.5, 253.5))


def matches(folder: Path) -> bool:
    return (folder / "pose.txt").is_file() and has_colour_and_depth(folder)


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    frames, pairing_notes = paired_frames(folder)
    table, rows = read_table(folder / "pose.txt", POSE_COLUMNS)
    require_one_each(folder / "pose.txt", len(rows), len(frames))
    poses = from_quaternions(table, tracked(table, [row.place for row in rows]))
    # The book's frames with PNG depth come from another camera.
    implied = _IMPLIED if frames[0][1].suffix.lower() == ".pgm" else None
    camera, notes = find_camera(frames[0], intrinsics, [folder], implied)
    shots = tuple(Shot(colour, depth, camera, pose) for (colour, depth), pose in zip(frames, poses, strict=True))
    return Capture("slambook2", shots, notes=notes + pairing_notes)
