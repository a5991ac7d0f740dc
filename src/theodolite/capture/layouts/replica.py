"""Replica as rendered for iMAP and NICE-SLAM: results/frameN.jpg and depthN.png, and a traj.txt of flat matrices."""

from pathlib import Path

from theodolite.capture.grids import Grids, Intrinsics, Lens
from theodolite.capture.intrinsics import checked_depth_units, sized_lens
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import from_lines
from theodolite.capture.streams import IMAGE, numbered_files, whole_frames
from theodolite.capture.text import number, read_json
from theodolite.errors import InputError

_USUAL = {"w": 1200, "h": 680, "fx": 600, "fy": 600, "cx": 599.5, "cy": 339.5, "scale": 6553.5}


def matches(folder: Path) -> bool:
    results = folder / "results"
    return (folder / "traj.txt").is_file() and results.is_dir() and bool(numbered_files(results, f"depth#{IMAGE}"))


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    colours, depths = (numbered_files(folder / "results", f"{name}#{IMAGE}") for name in ("frame", "depth"))
    lines = from_lines(folder / "traj.txt")
    if not lines:
        raise InputError("no_poses", f"{folder / 'traj.txt'} holds no poses.", "Copy it from its source again.")
    # Line N is frame N's, unless the lines were thinned with the images.
    poses = dict(zip(sorted(depths), lines, strict=True)) if len(lines) == len(depths) else dict(enumerate(lines))
    if max(depths) > max(poses) and max(depths) >= len(depths):
        message = f"{folder / 'traj.txt'} holds {len(lines)} poses for {len(depths)} frames, up to frame {max(depths)}."
        raise InputError("pose_count", message, "Give the whole trajectory, or one line for each frame.")
    posed = poses.keys() & (colours.keys() | depths.keys())
    numbers, notes = whole_frames(folder, {"colour": colours, "depth": depths, "a pose": posed})

    files = [at / "cam_params.json" for at in (folder, folder.absolute().parent, folder.resolve().parent)]
    file = next(filter(Path.is_file, files), None)
    w, h, fx, fy, cx, cy, units = _stated(file) if file else _USUAL.values()
    source = str(file or "the Replica camera")
    lens = Lens.given(intrinsics) if intrinsics else sized_lens((fx, fy, cx, cy), source, (w, h))
    camera, placing = Grids.of(colours[numbers[0]], depths[numbers[0]]).place(lens)
    if not file:
        assumed = "depth unit" if intrinsics else f"focal length of {fx:g} and depth unit"
        notes += (f"There is no cam_params.json, so Replica's usual {assumed} of {units:g} a metre was assumed.",)
    shots = tuple(Shot(colours[k], depths[k], camera, poses[k]) for k in numbers)
    return Capture("Replica", shots, units, notes=notes + placing)


def _stated(path: Path) -> list[float]:
    camera = read_json(path).get("camera")
    if not isinstance(camera, dict):
        raise InputError("bad_intrinsics", f"{path} has no camera.", f"Give it one, with {', '.join(_USUAL)}.")
    *values, scale = (number(camera.get(key), f"{path}, {key}") for key in _USUAL)
    return [*values, checked_depth_units(scale, f"{path}, scale")]
