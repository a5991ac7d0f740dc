"""ARKitScenes: images and intrinsics named ID_TIME, and a world-to-camera trajectory at a tenth of a second."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from theodolite.capture.files import missing, names_in
from theodolite.capture.grids import Grids, Intrinsics
from theodolite.capture.intrinsics import sized_lens
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import inverted, tracked
from theodolite.capture.text import read_table
from theodolite.capture.trajectory import nearest
from theodolite.capture.turns import given_camera, turns_by_gravity
from theodolite.capture.unpacking import Pictures, confident_file, packed
from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.camera import Camera

_COLOURS = ("vga_wide", "lowres_wide")  # one camera, at 640x480 and 256x192
_NAME = re.compile(r".*_(\d{1,12}\.\d+)\.(png|pincam)")
_SAME_MOMENT_S = 0.005  # as in Apple's loader; frames are 0.017 s apart
_UP = np.array([0.0, 0.0, 1.0])


def matches(folder: Path) -> bool:
    return (folder / "lowres_wide.traj").is_file() and any((folder / name).is_dir() for name in _COLOURS)


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    times, poses = _trajectory(folder / "lowres_wide.traj")
    depths = _at(times, folder / "lowres_depth")
    found = {name: _at(times, folder / name) for name in _COLOURS if (folder / name).is_dir()}
    usable = {name: sorted(files.keys() & depths.keys()) for name, files in found.items()}
    name = next(name for name, kept in usable.items() if 2 * len(kept) >= max(map(len, usable.values())))
    if not (kept := usable[name]):
        message = f"No pose in {folder / 'lowres_wide.traj'} has images in both {name}/ and lowres_depth/ within 5 ms."
        raise InputError("no_frames", message, "Download those for the same video, and keep the times' decimals.")
    colours, turns = found[name], turns_by_gravity(poses, _UP)
    size = Grids.of(colours[kept[0]], depths[kept[0]]).colour
    if intrinsics:
        cameras = dict.fromkeys(kept, given_camera(intrinsics, size, turns))
    else:
        files = _at(times, folder / f"{name}_intrinsics")
        cameras = {k: _camera(files[k], size) for k in kept if k in files}
    if not cameras:
        raise missing(folder / f"{name}_intrinsics" / f"{colours[kept[0]].stem}.pincam", "the first frame's intrinsics")
    start = times[min(cameras)]
    shots = tuple(
        Shot(colours[k], depths[k], camera, poses[k], float(times[k] - start)) for k, camera in cameras.items()
    )
    note = f"Skipped {len(times) - len(shots)} of the {len(times)} poses, which lack colour, depth or intrinsics."
    capture = Capture("ARKitScenes", shots, up_hint=_UP, notes=(note,) if len(shots) < len(times) else ())
    return packed(capture, _pictures, turns)


def _pictures(shots: Sequence[Shot]) -> Iterator[Pictures]:
    return ((shot.colour.read_bytes(), confident_file(shot.depth)) for shot in shots if shot.depth)


def _trajectory(path: Path) -> tuple[Array, list[Array | None]]:
    """Increasing times, and the camera-to-world pose at each."""
    from scipy.spatial.transform import Rotation

    table, rows = read_table(path, ("timestamp", "rx", "ry", "rz", "tx", "ty", "tz"))
    times, first = np.unique(table[:, 0], return_index=True)
    if not len(first := first[np.abs(times) < 1e12]):
        raise InputError("no_poses", f"{path} holds no poses.", "Download it again.")
    known = np.isfinite(table).all(axis=1)
    if (absurd := known & (np.abs(table[:, 1:4]).max(axis=1) > 2 * np.pi)).any():
        message = f"{rows[absurd.argmax()].place}: the rotation is not an axis and an angle in radians."
        raise InputError("bad_pose", message, "Give timestamp rx ry rz tx ty tz on each line.")
    samples = np.full((len(table), 7), np.nan)
    samples[known] = np.hstack([table[known, 4:], Rotation.from_rotvec(table[known, 1:4]).as_quat()])
    poses = inverted(samples, tracked(samples, [row.place for row in rows]))
    return table[first, 0], [poses[k] for k in first]


def _at(times: Array, folder: Path) -> dict[int, Path]:
    """The folder's file for each of the times that has one, by the time's index."""
    named = sorted((float(match[1]), match[0]) for match in map(_NAME.fullmatch, names_in(folder)) if match)
    if not named:
        return {}
    stamps = np.array([stamp for stamp, _ in named])
    closest = nearest(stamps, times)
    close = np.flatnonzero(np.abs(stamps[closest] - times) <= _SAME_MOMENT_S).tolist()
    return {k: folder / named[closest[k]][1] for k in close}


def _camera(path: Path, size: tuple[int, int]) -> Camera:
    table, _ = read_table(path, ("width", "height", "fx", "fy", "cx", "cy"))
    if len(table) != 1:
        message = f"{path} has {len(table)} lines of numbers, not one."
        raise InputError("bad_intrinsics", message, "Write width height fx fy cx cy.")
    width, height, fx, fy, cx, cy = table[0].tolist()
    return Grids(size).place(sized_lens((fx, fy, cx, cy), str(path), (width, height)))[0]
