"""ScanNet's .sens stream: a header, then each frame's pose, times, colour and depth."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from theodolite import limits
from theodolite.capture.binary import Records
from theodolite.capture.grids import Grids, Intrinsics, Lens
from theodolite.capture.intrinsics import pinhole
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import from_matrices
from theodolite.capture.unpacking import Pictures, packed
from theodolite.errors import InputError
from theodolite.geometry import Array

_VERSION = 4
_RAW, _ZLIB = 0, 1
_COLOUR_ENDINGS = {_RAW: "png", 1: "png", 2: "jpg"}
_FRAME, _FRAME_BYTES = "16f4Q", 96


class _Frame(NamedTuple):
    pose: tuple[float, ...]
    time_us: int
    offset: int
    colour_bytes: int
    depth_bytes: int


def read(path: Path, intrinsics: Intrinsics | None) -> Capture:
    with path.open("rb") as file:
        records = Records(path, file)
        version, name_bytes = records.take("IQ")
        if version != _VERSION:
            raise records.damaged(f"it starts with version {version}, not {_VERSION}")
        records.skip(name_bytes)
        depth_matrix = np.reshape(records.take("64f"), (4, 4, 4))[2]  # the colour is stored aligned to the depth
        colour_codec, depth_codec, width, height, columns, rows, units, count = records.take("2i4IfQ")
        if not all(0 < side <= limits.SCAN_SIDE for side in (width, height, columns, rows)) or not 1 < units < np.inf:
            raise records.damaged(f"it claims {width}x{height} colour and {columns}x{rows} depth at {units:g} a metre")
        if colour_codec not in _COLOUR_ENDINGS or depth_codec not in (_RAW, _ZLIB):
            message = f"{path} uses a compression that cannot be read (colour {colour_codec}, depth {depth_codec})."
            raise InputError("bad_file", message, "Give the calibrated .sens file, as ScanNet publishes it.")
        frames = list(_frames(records, count, 4 * width * height + 65536, 4 * columns * rows + 65536))
        if not frames:
            raise records.damaged("it holds no whole frame")
    if intrinsics:
        camera, _ = Grids((width, height), (columns, rows)).place(Lens.given(intrinsics))
    else:
        lens = Lens(pinhole(depth_matrix, str(path), "fx 0 cx, 0 fy cy, 0 0 1"), str(path))
        camera, _ = Grids((columns, rows)).place(lens)
    poses = from_matrices([frame.pose for frame in frames], [f"{path}, frame {k}" for k in range(len(frames))])
    timed = frames[-1].time_us > frames[0].time_us  # many scans have zeros
    times = [(frame.time_us - frames[0].time_us) / 1e6 if timed else None for frame in frames]
    shots = tuple(
        Shot(path / f"{k}.{_COLOUR_ENDINGS[colour_codec]}", path / f"{k}.depth", camera, pose, time)
        for k, (pose, time) in enumerate(zip(poses, times, strict=True))
    )

    def pictures(chosen: Sequence[Shot]) -> Iterator[Pictures]:
        with path.open("rb") as file:
            for shot in chosen:
                frame = frames[int(shot.colour.stem)]
                file.seek(frame.offset)
                colour, depth = file.read(frame.colour_bytes), file.read(frame.depth_bytes)
                yield (
                    _array(colour, False, (height, width, 3), "u1", shot) if colour_codec == _RAW else colour,
                    _array(depth, depth_codec == _ZLIB, (rows, columns), "<u2", shot),
                )

    note = f"{path.name} is cut short or damaged after {len(frames)} of its {count} frames."
    return packed(Capture("ScanNet", shots, units, notes=(note,) if len(frames) < count else ()), pictures)


def _frames(records: Records, count: int, most_colour: int, most_depth: int) -> Iterator[_Frame]:
    """Those up to the first that is not whole. No picture is read."""
    if count > limits.RECORDS.most:
        raise records.damaged(f"it claims {count:,} frames, and at most {limits.RECORDS.most:,} are taken")
    for _ in range(count):
        if records.left < _FRAME_BYTES:
            return
        *pose, _, time_us, colour, depth = records.take(_FRAME)
        if not (0 < colour <= most_colour and 0 < depth <= most_depth and colour + depth <= records.left):
            return
        yield _Frame(tuple(pose), time_us, records.offset, colour, depth)
        records.skip(colour + depth)


def _array(content: bytes, zipped: bool, shape: tuple[int, ...], dtype: str, shot: Shot) -> Array:
    try:
        if zipped:
            content = zlib.decompressobj().decompress(content, 2 * shape[0] * shape[1] + 1)
        return np.frombuffer(content, dtype).reshape(shape)
    except (zlib.error, ValueError) as error:
        message = f"Frame {shot.colour.stem} of {shot.colour.parent} is damaged."
        raise InputError("bad_file", message, "Copy the file from its source again.") from error
