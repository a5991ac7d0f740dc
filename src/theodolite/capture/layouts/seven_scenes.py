"""7-Scenes and 3DMatch: frame-N.color.png, frame-N.depth.png and frame-N.pose.txt side by side."""

import re
from pathlib import Path

from theodolite.capture.files import listed, missing, names_in, subfolders
from theodolite.capture.grids import Intrinsics
from theodolite.capture.intrinsics import depth_units_per_m, find_camera, find_camera_if_any
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import from_files

_FILE = re.compile(r"frame-(\d+)\.(?:(color)\.(?:png|jpe?g)|(depth)\.(?:png|pgm)|(pose)\.txt)", re.IGNORECASE)
_SEQUENCE = re.compile(r"seq-\d+|data", re.IGNORECASE)  # 12-Scenes calls its one sequence data
_KINDS = {"color": "colour image", "depth": "depth image", "pose": "pose"}
_IMPLIED = ("the 7-Scenes depth camera", (585.0, 585.0, 320.0, 240.0))


def matches(folder: Path) -> bool:
    return bool(_sequences(folder))


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    sequence, *others = _sequences(folder)
    frames, pose_files = _frames(sequence)
    poses = from_files(pose_files) if pose_files else [None] * len(frames)
    above = [whole.parent for whole in (sequence.absolute(), sequence.resolve()) if _SEQUENCE.fullmatch(whole.name)]
    find = find_camera if pose_files else find_camera_if_any
    camera, notes = find(frames[0], intrinsics, [sequence, *above], _IMPLIED)
    if others:  # they may not share a world, and where they do they are aligned only roughly
        names = listed([other.name for other in others])
        notes += (f"Read {sequence.name} and left out {names}; give a sequence's own folder to read that one.",)
    shots = tuple(Shot(colour, depth, camera, pose) for (colour, depth), pose in zip(frames, poses, strict=True))
    return Capture(
        "7-Scenes/3DMatch", shots, depth_units_per_m([sequence, *above]), notes=notes, posed=bool(pose_files)
    )


def _sequences(folder: Path) -> list[Path]:
    if _holds_frames(folder):
        return [folder]
    return [inner for inner in subfolders(folder) if _SEQUENCE.fullmatch(inner.name) and _holds_frames(inner)]


def _holds_frames(folder: Path) -> bool:
    """Colour images alone are plain photos."""
    return any(match and not match[2] for match in map(_FILE.fullmatch, names_in(folder)))


def _frames(sequence: Path) -> tuple[list[tuple[Path, Path]], list[Path]]:
    """(colour, depth) of each frame, and its pose file unless no frame has one."""
    found: dict[str, dict[str, str]] = {kind: {} for kind in _KINDS}
    for name in sorted(names_in(sequence)):
        if match := _FILE.fullmatch(name):
            found[(match[2] or match[3] or match[4]).lower()][match[1]] = name
    numbers = sorted({number for names in found.values() for number in names}, key=int)
    for kind, names in found.items():
        for number in numbers:
            if number not in names and (names or kind != "pose"):
                ending = Path(next(iter(names.values()), "any.png")).suffix
                raise missing(sequence / f"frame-{number}.{kind}{ending}", f"the {_KINDS[kind]} of frame {int(number)}")
    colours, depths, poses = found.values()
    frames = [(sequence / colours[n], sequence / depths[n]) for n in numbers]
    return frames, [sequence / poses[n] for n in numbers if poses]
