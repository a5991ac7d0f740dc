"""Record3D: an .r3d file, which is a zip of `metadata` and rgbd/N.jpg, N.depth and N.conf, or that zip unpacked."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from theodolite import limits
from theodolite.capture import archives
from theodolite.capture.files import names_in
from theodolite.capture.grids import Grids, Intrinsics, Lens
from theodolite.capture.intrinsics import pinhole
from theodolite.capture.lzfse_planes import decompressed, stated_size
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import from_quaternions, tracked
from theodolite.capture.streams import numbered, whole_frames
from theodolite.capture.text import json_array, parse_json
from theodolite.capture.turns import given_camera, turns_by_gravity
from theodolite.capture.unpacking import Pictures, confident, packed
from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import FLIP_YZ

_LARGEST_FILE_BYTES = 256_000_000
_NO_POSE = [0, 0, 0, 1, 0, 0, 0]  # of every frame from the front camera
_POSITION_FIRST = [4, 5, 6, 0, 1, 2, 3]


def matches(folder: Path) -> bool:
    return ((folder / "metadata").is_file() and (folder / "rgbd").is_dir()) or _is_exr_export(folder)


def is_recording(archive: Path) -> bool:
    with archives.opened(archive) as content:
        return "metadata" in content.namelist()


def read(source: Path, intrinsics: Intrinsics | None) -> Capture:
    if _is_exr_export(source):
        message = f"{source} is Record3D's EXR + JPG export, whose depth cannot be read."
        raise InputError("bad_depth", message, "Export it as Shareable/Internal (.r3d), or give rgb/ for colour alone.")
    with _opened(source) as (content, names):
        metadata = parse_json(content("metadata"), place := source / "metadata")
    colours, depths, ratings = (numbered(names, rf"rgbd/#\.{ending}") for ending in ("jpg", "depth", "conf"))
    table = json_array(metadata.get("poses") or [], (-1, 7), f"{place}, poses")
    posed = bool((table != _NO_POSE).any())
    streams = {"colour": colours, "depth": depths}
    numbers, notes = whole_frames(source, {**streams, "a pose": range(len(table))} if posed else streams)
    poses, size = _poses(table, place) if posed else {}, _size(metadata, "w", "h", place)
    # Older versions level the world by the first frame, not by gravity. That tells the turn, but is no hint of up.
    turns = turns_by_gravity(list(poses.values()), np.array([0.0, 1.0, 0.0]))
    given = intrinsics and given_camera(intrinsics, size, turns)
    cameras = [given] * len(numbers) if given else _cameras(metadata, numbers, size, place)
    shots = tuple(
        Shot(source / colours[number], source / depths[number], camera, poses.get(number), time)
        for number, camera, time in zip(numbers, cameras, _times(metadata, numbers, place), strict=True)
    )
    stated = _size(metadata, "dw", "dh", place)[::-1] if "dw" in metadata else None

    def pictures(chosen: Sequence[Shot]) -> Iterator[Pictures]:
        with _opened(source) as (content, _):
            for number in (int(shot.colour.stem) for shot in chosen):
                stream = content(depths[number])
                shape = stated or _shape_like(size, stated_size(stream) // 4)
                depth = decompressed(stream, shape, "<f4", source / depths[number])
                if name := ratings.get(number):
                    rating = decompressed(content(name), shape, "u1", source / name)
                    depth = confident(depth, rating, source / name)
                yield content(colours[number]), np.where(np.isfinite(depth), depth, 0).clip(0, 100) * 1000

    return packed(Capture("Record3D", shots, notes=notes, posed=posed), pictures, turns)


def _is_exr_export(folder: Path) -> bool:
    return (folder / "metadata.json").is_file() and (folder / "depth" / "0.exr").is_file()


@contextmanager
def _opened(source: Path) -> Iterator[tuple[Callable[[str], bytes], list[str]]]:
    """What reads a file of the recording by its name, and the names of the frames' files."""
    if source.is_dir():
        yield lambda name: (source / name).read_bytes(), [f"rgbd/{name}" for name in names_in(source / "rgbd")]
        return
    with archives.opened(source) as archive:
        if (largest := max(archive.infolist(), key=lambda member: member.file_size)).file_size > _LARGEST_FILE_BYTES:
            message = f"{source / largest.filename} claims {largest.file_size:,} bytes, too many for such a file."
            raise InputError("too_large", message, "Export the recording again.")
        yield archive.read, archive.namelist()


def _poses(table: Array, place: Path) -> dict[int, Array | None]:
    table = table[:, _POSITION_FIRST]
    present = tracked(table, [f"{place}, poses[{k}]" for k in range(len(table))])
    return {k: None if pose is None else pose @ FLIP_YZ for k, pose in enumerate(from_quaternions(table, present))}


def _size(metadata: dict[str, Any], across: str, down: str, place: Path) -> tuple[int, int]:
    width, height = json_array([metadata.get(across), metadata.get(down)], (2,), f"{place}, {across} and {down}")
    if not (1 <= width <= limits.SCAN_SIDE and 1 <= height <= limits.SCAN_SIDE):
        message = f"{place}: {across} and {down} give no image size that a phone records ({width:g}x{height:g})."
        raise InputError("bad_text", message, "Export the recording again.")
    return int(width), int(height)


def _shape_like(size: tuple[int, int], count: int) -> tuple[int, int]:
    """Older versions do not state the depth's size. It has the colour's shape, and is no larger."""
    shrink = min(1.0, math.sqrt(count / size[0] / size[1]))
    return max(1, round(size[1] * shrink)), max(1, round(size[0] * shrink))


def _cameras(metadata: dict[str, Any], numbers: list[int], size: tuple[int, int], place: Path) -> list[Camera]:
    """Focusing and stabilisation change the intrinsics; K is the first frame's."""
    key = "perFrameIntrinsicCoeffs"
    each = json_array(metadata.get(key) or [], (-1, 4), f"{place}, {key}").tolist()
    if len(each) > numbers[-1]:
        return [Grids(size).place(Lens(tuple(each[k]), f"{place}, {key}[{k}]"))[0] for k in numbers]
    matrix = json_array(metadata.get("K"), (9,), f"{place}, K").reshape(3, 3).T
    lens = Lens(pinhole(matrix, f"{place}, K", "fx, 0, 0, 0, fy, 0, cx, cy, 1"), str(place))
    return [Grids(size).place(lens)[0]] * len(numbers)


def _times(metadata: dict[str, Any], numbers: list[int], place: Path) -> list[float | None]:
    stamps = json_array(metadata.get("frameTimestamps") or [], (-1,), f"{place}, frameTimestamps")
    if len(stamps) > numbers[-1] and (np.abs(stamps) < 1e12).all():
        return (stamps[numbers] - stamps[numbers[0]]).tolist()
    (rate,) = json_array([metadata.get("fps")], (1,), f"{place}, fps").tolist()
    return [(number - numbers[0]) / rate if rate > 0.01 else None for number in numbers]
