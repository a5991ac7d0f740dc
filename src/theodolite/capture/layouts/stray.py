"""Stray Scanner: rgb.mp4, depth/, confidence/ and an odometry.csv, all numbered alike and stored in landscape."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from theodolite.capture.grids import Grids, Intrinsics, Lens
from theodolite.capture.images import read_depth
from theodolite.capture.intrinsics import read_matrix
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import POSE_COLUMNS, from_quaternions, tracked
from theodolite.capture.streams import numbered_files, whole_frames
from theodolite.capture.text import Row, read_rows
from theodolite.capture.turns import given_camera, turns_by_gravity
from theodolite.capture.unpacking import Pictures, confident_file, packed
from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.camera import Camera

if TYPE_CHECKING:
    from theodolite.capture.indexed_video import IndexedVideo

_COLUMNS = ("timestamp", "frame", *POSE_COLUMNS, "fx", "fy", "cx", "cy")  # older versions end at qw
_UP = np.array([0.0, 1.0, 0.0])


def matches(folder: Path) -> bool:
    marks = ("rgb.mp4", "odometry.csv", "camera_matrix.csv")
    return (folder / "depth").is_dir() and sum((folder / name).is_file() for name in marks) >= 2


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    from theodolite.capture.indexed_video import IndexedVideo

    table, rows = _odometry(folder / "odometry.csv")
    # The app has already turned ARKit's camera to OpenCV's axes.
    poses = from_quaternions(table[:, 2:9], tracked(table[:, 2:9], [row.place for row in rows]))
    line_of = {int(number): line for line, number in enumerate(table[:, 1])}
    depths, video = numbered_files(folder / "depth", r"#\.png"), IndexedVideo(folder / "rgb.mp4")
    first = _first_number(video, depths) if len(video) == max(line_of) else 0
    streams = {"colour": range(first, first + len(video)), "depth": depths, "a pose": line_of}
    numbers, notes = whole_frames(folder, streams)
    lines, turns = [line_of[number] for number in numbers], turns_by_gravity(poses, _UP)

    cameras: list[Camera]
    if intrinsics:
        cameras = [given_camera(intrinsics, video.size, turns)] * len(lines)
    elif table.shape[1] == len(_COLUMNS):
        cameras = [Grids(video.size).place(Lens(tuple(table[k, 9:].tolist()), rows[k].place))[0] for k in lines]
    else:
        cameras = [Grids(video.size).place(read_matrix(folder / "camera_matrix.csv"))[0]] * len(lines)
    times = (table[:, 0] - table[lines[0], 0]).tolist()
    shots = tuple(
        Shot(video.path / f"{number:06d}.jpg", depths[number], camera, poses[line], times[line])
        for number, line, camera in zip(numbers, lines, cameras, strict=True)
    )

    def pictures(chosen: Sequence[Shot]) -> Iterator[Pictures]:
        kept = [int(shot.colour.stem) for shot in chosen]
        for number, colour in zip(kept, video.frames([number - first for number in kept]), strict=True):
            yield colour, confident_file(depths[number])

    capture = packed(Capture("Stray Scanner", shots, up_hint=_UP, notes=notes), pictures, turns)
    return _near_key_frames(capture, video, first)


def _near_key_frames(capture: Capture, video: "IndexedVideo", first: int) -> Capture:
    """At 60 frames a second, a neighbour serves as well as the frame that was chosen, for a fraction of the work."""
    at = {int(shot.colour.stem) - first: shot for shot in capture.shots}
    posed = np.array([place for place, shot in at.items() if shot.world_from_camera is not None], int)

    def unpack(chosen: Sequence[Shot], scratch: Path | None) -> list[Shot]:
        places = video.cheaper([int(shot.colour.stem) - first for shot in chosen], posed)
        return capture.unpack([at[place] for place in places], scratch)

    return replace(capture, unpack=unpack)


def _odometry(path: Path) -> tuple[Array, list[Row]]:
    """The columns above; the centre of distortion that may follow them is of no use without its table."""
    rows = read_rows(path, _COLUMNS[:9])
    if not rows:
        raise InputError("no_poses", f"{path} holds no poses.", "Copy the capture from the phone again.")
    columns = _COLUMNS if len(rows[0].fields) >= len(_COLUMNS) else _COLUMNS[:9]
    rows = [row._replace(fields=row.fields[:13]) if len(row.fields) == 15 else row for row in rows]
    table = np.array([row.numbers(len(columns), " ".join(columns)) for row in rows])
    seen: dict[float, list[float]] = {}
    for row, (time, number, *pose) in zip(rows, table.tolist(), strict=True):
        if not (abs(time) < 1e12 and 0 <= number < 1e9 and number.is_integer()):
            message = f"{row.place}: expected a time in seconds and a whole frame number."
            raise InputError("bad_text", message, "Correct that line.")
        if not np.array_equal(seen.setdefault(number, pose), pose, equal_nan=True):
            raise InputError("bad_text", f"{row.place}: frame {number:g} has two poses.", "Remove one of them.")
    return table, rows


def _first_number(video: "IndexedVideo", depths: dict[int, Path]) -> int:
    """Which end a video lacks that is one frame short, by whether its outlines are those of the depth or of the next.

    The app times its first frame before zero, so a program that copies the video drops that one.
    """
    places = [place for place in range(len(video)) if place in depths and place + 1 in depths]
    places, likeness = places[:: max(1, len(places) // 6)], np.zeros(2)
    for place, colour in zip(places, video.frames(places), strict=True):
        for shift in (0, 1):
            depth = read_depth(depths[place + shift], 1000)
            grey = cv2.resize(colour.mean(axis=2), depth.shape[::-1], interpolation=cv2.INTER_AREA)
            likeness[shift] += _outlines(grey) @ _outlines(np.log(depth + 0.1))
    return int(likeness[1] >= likeness[0])


def _outlines(picture: Array) -> Array:
    edges = np.sqrt(cv2.morphologyEx(picture.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    return (edges.ravel() - edges.mean()) / (edges.std() + 1e-9)
