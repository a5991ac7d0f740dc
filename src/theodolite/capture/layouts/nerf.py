"""instant-ngp and nerfstudio: a transforms.json with OpenGL poses at no particular scale."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from theodolite.capture.files import listed, missing, natural_key
from theodolite.capture.grids import ASK_FOR_INTRINSICS, Grids, Intrinsics, Lens
from theodolite.capture.intrinsics import sized_lens
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import from_matrices
from theodolite.capture.streams import absent_note
from theodolite.capture.text import json_array, number, read_json
from theodolite.capture.turns import given_camera, stored_grid, turned
from theodolite.errors import InputError
from theodolite.geometry.poses import FLIP_YZ

_FILES = ("transforms.json", "transforms_train.json")
_OMITTED_ENDINGS = ("", ".png", ".jpg", ".jpeg", ".PNG", ".JPG", ".JPEG")
_PINHOLE_MODELS = ("OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL", "FULL_OPENCV", "PERSPECTIVE")
_OTHER_LENS_KEYS = ("is_fisheye", "latlong", "equirectangular", "ftheta_p1", "k4", "k5", "k6")

Settings = Mapping[str, Any]


def matches(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _FILES)


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    return read_file(next(folder / name for name in _FILES if (folder / name).is_file()), intrinsics)


def read_file(path: Path, intrinsics: Intrinsics | None) -> Capture:
    content = read_json(path)
    frames, notes = _present_frames(path, content)
    poses = from_matrices([_matrix(frame, place) for _, frame, place in frames], [place for *_, place in frames])
    shots = []
    measured: dict[object, Grids] = {}  # with depth, one frame's headers stand for all of the same stated size
    for (colour, frame, _), pose in zip(frames, poses, strict=True):
        settings = content | {key: value for key, value in frame.items() if value is not None}
        depth = _resolve(path, frame["depth_file_path"]) if frame.get("depth_file_path") else None
        if depth and not depth.is_file():
            raise missing(depth, f"the depth image for {colour}")
        w, h = (_value(settings, key, str(path)) for key in "wh")
        if depth:
            grids, turns = measured.get((w, h)) or measured.setdefault((w, h), Grids.of(colour, depth)), 0
        else:
            size, turns = stored_grid(colour, (w, h) if w and h else None)
            grids = Grids(size)
        distortion = _distortion(settings, str(path))
        if intrinsics and turns:
            camera = given_camera(intrinsics, grids.colour, turns, distortion)
        else:
            lens = Lens.given(intrinsics, distortion) if intrinsics else _lens(settings, grids, distortion, path)
            camera, placing = grids.place(lens)
            notes += [note for note in placing if note not in notes]
        shots.append(turned(Shot(colour, depth, camera, None if pose is None else pose @ FLIP_YZ), turns))
    if any("depth_path" in frame for _, frame, _ in frames):
        notes.append("The depth_path images were left out, since their unit is the scene's and not a known length.")
    return Capture("instant-ngp/nerfstudio", tuple(shots), metric_poses=False, notes=tuple(notes))


def _present_frames(path: Path, content: Settings) -> tuple[list[tuple[Path, Settings, str]], list[str]]:
    """(image, entry, place) in the images' natural order, and a note on the entries whose image is absent."""
    entries = content.get("frames")
    if not isinstance(entries, list) or not entries:
        raise InputError("no_frames", f"{path} has no list of frames.", "Give a transforms.json or a capture's folder.")
    frames: list[tuple[Path, Settings, str]] = []
    absent = []
    for k, frame in enumerate(entries):
        place = f"{path}, frames[{k}]"
        if not isinstance(frame, dict) or not isinstance(frame.get("file_path"), str):
            raise InputError("bad_text", f"{place}: there is no file_path.", "Add it, or remove that entry.")
        candidates = (_resolve(path, frame["file_path"] + ending) for ending in _OMITTED_ENDINGS)
        if colour := next(filter(Path.is_file, candidates), None):
            frames.append((colour, frame, place))
        else:
            absent.append(frame["file_path"])
    if not frames:
        message = f"None of the images that {path} lists exists: {listed(absent)}."
        raise InputError("missing_file", message, "Make each file_path relative to the folder of that file.")
    return sorted(frames, key=lambda frame: natural_key(str(frame[0]))), absent_note(absent, len(entries))


def _resolve(path: Path, name: object) -> Path:
    return path.parent / str(name).strip().replace("\\", "/")


def _matrix(frame: Settings, place: str) -> list[float]:
    rows = frame.get("transform_matrix")
    if (
        not isinstance(rows, list)
        or len(rows) not in (3, 4)
        or any(not isinstance(r, list) or len(r) != 4 for r in rows)
    ):
        raise InputError("bad_pose", f"{place}: transform_matrix is not four rows of four numbers.", "Correct it.")
    # Most JSON writers spell NaN as null.
    return [math.nan if value is None else number(value, place) for row in [*rows, [0, 0, 0, 1]][:4] for value in row]


def _value(settings: Settings, key: str, source: str) -> float | None:
    if settings.get(key) is None:
        return None
    value = number(settings[key], f"{source}, {key}")
    if not (0 <= value < math.pi if "angle" in key else abs(value) < 1e6):
        raise InputError("bad_intrinsics", f"{source}, {key}: no camera has {value:g}.", "Correct the value.")
    return value


def _distortion(settings: Settings, source: str) -> tuple[float, ...]:
    if settings.get("distortion_params") is not None:
        values = json_array(settings["distortion_params"], (6,), f"{source}, distortion_params").tolist()
        settings = {**settings, **dict(zip(("k1", "k2", "k3", "k4", "p1", "p2"), values, strict=True))}
    model = str(settings.get("camera_model") or "OPENCV").strip()
    others = [key for key in _OTHER_LENS_KEYS if settings.get(key)]
    if model.upper() not in _PINHOLE_MODELS or others:
        cause = f"camera_model {model}" if model.upper() not in _PINHOLE_MODELS else others[0]
        raise InputError(
            "unsupported_camera",
            f"{source} describes a lens that is not supported ({cause}); only a pinhole with k1 k2 k3 p1 p2 is.",
            "Undistort the images to a pinhole camera and export them again.",
        )
    terms = tuple(_value(settings, key, source) or 0.0 for key in ("k1", "k2", "p1", "p2", "k3"))
    return terms if any(terms) else ()


def _lens(settings: Settings, grids: Grids, distortion: tuple[float, ...], path: Path) -> Lens:
    source = str(path)
    w, h, fx, fy, cx, cy, angle_x, angle_y = (
        _value(settings, key, source)
        for key in ("w", "h", "fl_x", "fl_y", "cx", "cy", "camera_angle_x", "camera_angle_y")
    )
    width, height = (w, h) if w and h else grids.colour
    if fx is None and angle_x:
        fx = width / 2 / math.tan(angle_x / 2)
    if fy is None and angle_y:
        fy = height / 2 / math.tan(angle_y / 2)
    fx, fy = fx or fy, fy or fx
    if fx is None or fy is None:
        raise InputError("no_intrinsics", f"{path} gives neither fl_x nor camera_angle_x.", ASK_FOR_INTRINSICS)
    # In these files the first pixel's centre is at 0.5.
    cx, cy = (width / 2 if cx is None else cx) - 0.5, (height / 2 if cy is None else cy) - 0.5
    return sized_lens((fx, fy, cx, cy), source, (w, h) if w and h else None, distortion)
