"""TUM RGB-D: colour, depth and poses as three streams, each on its own timestamps."""

import math
import re
from pathlib import Path

import numpy as np

from theodolite.capture.files import entries, is_image, listed, names_in
from theodolite.capture.grids import Intrinsics
from theodolite.capture.intrinsics import find_camera, find_camera_if_any
from theodolite.capture.model import Capture, Shot
from theodolite.capture.text import Row, number, read_rows, read_table, read_text
from theodolite.capture.trajectory import Trajectory, nearest, read_trajectory
from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.poses import unit

_LISTS = ("rgb.txt", "depth.txt", "groundtruth.txt")
_MAX_SKEW_S = 0.020
_SENSOR = re.compile(r"(?<![a-z])(?:freiburg|fr)[_ -]?([123])(?!\d)", re.IGNORECASE)
_TIMED_NAME = re.compile(r"\d+\.\d+\.png")
_SENSORS = {
    "1": (517.3, 516.5, 318.6, 255.3),
    "2": (520.9, 521.0, 325.1, 249.7),
    "3": (535.4, 539.2, 320.1, 247.6),
}
_UP_FROM_READING = np.array([-1.0, -1.0, 1.0])  # the Kinect's accelerometer, to camera axes


def matches(folder: Path) -> bool:
    present = sum((folder / name).is_file() for name in _LISTS)
    if present >= 2:
        return True
    if not all((folder / name).is_dir() for name in ("rgb", "depth")):
        return False
    # Such folders alone would be read as millimetres, and every length would come out five times too long.
    timed = any(map(_TIMED_NAME.fullmatch, names_in(folder / "depth")))
    return (folder / "groundtruth.txt").exists() or (timed and bool(present or _implied(folder)))


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    colour_times, colours, colour_notes = _stream(folder, "rgb")
    depth_times, depths, depth_notes = _stream(folder, "depth")
    pairs = _pair(colour_times, depth_times)
    if not pairs:
        message = f"No colour image in {folder} is within 20 ms of a depth image."
        raise InputError("no_frames", message, "Check that both lists give seconds on the same clock.")
    frames = [(colours[c], depths[d]) for c, d in pairs]
    times = depth_times[[d for _, d in pairs]]

    posed = (folder / "groundtruth.txt").is_file()
    poses, up = _poses(folder, times) if posed else ([None] * len(frames), None)
    camera, notes = (find_camera if posed else find_camera_if_any)(frames[0], intrinsics, [folder], _implied(folder))
    notes += colour_notes + depth_notes
    if unpaired := len(colours) + len(depths) - 2 * len(pairs):
        notes += (f"Skipped {unpaired} of the images for having no partner within 20 ms.",)
    shots = tuple(
        Shot(colour, depth, camera, pose, float(time - times[0]))
        for (colour, depth), pose, time in zip(frames, poses, times, strict=True)
    )
    return Capture("TUM RGB-D", shots, 5000.0, up_hint=up, notes=notes, posed=posed)


def _poses(folder: Path, times: Array) -> tuple[list[Array | None], Array | None]:
    """The pose at each time, and a hint of up."""
    trajectory = read_trajectory(folder / "groundtruth.txt")
    poses = trajectory.at(times)
    if all(pose is None for pose in poses):
        raise InputError(
            "no_poses",
            f"{folder / 'groundtruth.txt'} ({trajectory.times[0]:.3f} to {trajectory.times[-1]:.3f}) has no samples "
            f"close to any frame ({times[0]:.3f} to {times[-1]:.3f}).",
            "Give its timestamps in seconds on the frames' clock, with all their decimals.",
        )
    return poses, _up(folder / "accelerometer.txt", trajectory)


def _stream(folder: Path, name: str) -> tuple[Array, list[Path], tuple[str, ...]]:
    """Increasing times, the image at each, and notes. Without a list, the images' names are their times."""
    listing = folder / f"{name}.txt"
    images = _read_list(listing) if listing.is_file() else _named_by_time(folder / name)
    times = sorted(time for time, path in images.items() if path.is_file())
    absent = [path.name for time, path in images.items() if not path.is_file()]
    if not times:
        message = f"None of the images that {listing} lists exists: {listed(absent)}."
        raise InputError("missing_file", message, "Make each file name relative to the folder of that list.")
    note = f"Skipped {len(absent)} of the {len(images)} images in {listing.name}, which are absent: {listed(absent)}."
    return np.array(times), [images[time] for time in times], (note,) if absent else ()


def _named_by_time(folder: Path) -> dict[float, Path]:
    images = {number(path.stem, f"The name of {path}"): path for path in filter(is_image, entries(folder))}
    if not images:
        raise InputError("no_frames", f"{folder} holds no images.", "Put the frames there, named by their times.")
    return images


def _read_list(path: Path) -> dict[float, Path]:
    by_time: dict[float, Row] = {}
    for row in read_rows(path):
        time = number(row.fields[0], row.place)
        if len(row.fields) < 2 or not math.isfinite(time):
            raise InputError("bad_text", f"{row.place}: expected a timestamp and a file name.", "Correct that line.")
        first = by_time.setdefault(time, row)
        if first.fields[1:] != row.fields[1:]:
            message = f"{row.place}: the timestamp is the same as on line {first.line}, for another file."
            raise InputError("bad_text", message, "Write the timestamps with all their decimals.")
    if not by_time:
        raise InputError("no_frames", f"{path} lists no frames.", "Give a timestamp and a file name on each line.")
    return {time: path.parent / " ".join(row.fields[1:]).replace("\\", "/") for time, row in by_time.items()}


def _pair(colour_times: Array, depth_times: Array) -> list[tuple[int, int]]:
    """Indices of the colour and depth frames that are each other's closest."""
    colour_for, depth_for = nearest(colour_times, depth_times), nearest(depth_times, colour_times)
    mutual = depth_for[colour_for] == np.arange(len(depth_times))
    close = np.abs(colour_times[colour_for] - depth_times) <= _MAX_SKEW_S + 1e-6  # rounding, at 1e9 seconds
    return [(int(colour_for[d]), int(d)) for d in np.flatnonzero(mutual & close)]


def _implied(folder: Path) -> tuple[str, Intrinsics] | None:
    lists = filter(Path.is_file, (folder / name for name in _LISTS))
    headers = (line for path in lists for line in read_text(path)[:1000].splitlines() if "#" in line)
    for text in (*headers, folder.absolute().name, folder.resolve().name):
        if match := _SENSOR.search(text):
            return f"the TUM freiburg{match[1]} camera", _SENSORS[match[1]]
    return None


def _up(path: Path, trajectory: Trajectory) -> Array | None:
    """The mean reading in the world, in which the camera's own accelerations cancel."""
    if not path.is_file():
        return None
    table, _ = read_table(path, ("timestamp", "ax", "ay", "az"))
    table = table[(np.abs(table) < 1e12).all(axis=1) & table[:, 1:].any(axis=1)]
    table = table[:: max(1, len(table) // 2000)]
    readings = zip(trajectory.at(table[:, 0]), table[:, 1:] * _UP_FROM_READING, strict=True)
    ups = np.array([pose[:3, :3] @ reading for pose, reading in readings if pose is not None])
    # Readings that scatter in the world come from a sensor mounted some other way.
    if not len(ups) or np.linalg.norm(unit(ups).mean(axis=0)) < 0.9:
        return None
    return unit(ups.mean(axis=0))
