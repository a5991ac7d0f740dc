"""Redwood and Open3D: colour and depth folders, and a log of five lines a frame."""

import re
from pathlib import Path

from theodolite.capture.files import frame_number, has_colour_and_depth, listed, paired_frames, subfolders
from theodolite.capture.grids import Intrinsics
from theodolite.capture.intrinsics import depth_units_per_m, find_camera
from theodolite.capture.model import Capture, Shot
from theodolite.capture.poses import from_matrices, matrix_from_rows
from theodolite.capture.text import read_rows
from theodolite.errors import InputError
from theodolite.geometry import Array

_IMPLIED = ("the Redwood camera", (525.0, 525.0, 319.5, 239.5))
POSE_NAME = re.compile(r"traj|odom|pose", re.IGNORECASE)


def matches(folder: Path) -> bool:
    return has_colour_and_depth(folder) and bool(_logs(folder))


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    logs = _logs(folder)
    log, *others = [log for log in logs if "traj" in log.name.lower()] or logs
    if others:
        message = f"Several logs could hold the poses of {folder}: {listed([str(log) for log in logs])}."
        raise InputError("ambiguous_capture", message, "Keep one of them and move the others away.")
    frames, pairing_notes = paired_frames(folder)
    poses, matching_notes = _match([colour for colour, _ in frames], log)
    camera, notes = find_camera(frames[0], intrinsics, [folder, log.parent], _IMPLIED)
    if len(logs) > 1 or not log.is_relative_to(folder):
        notes += (f"Poses were read from {log}.",)
    shots = tuple(Shot(colour, depth, camera, pose) for (colour, depth), pose in zip(frames, poses, strict=True))
    return Capture("Redwood/Open3D", shots, depth_units_per_m([folder]), notes=notes + pairing_notes + matching_notes)


def _logs(folder: Path) -> list[Path]:
    """Pose logs in the folder or one below; failing that, those beside it that can be no other capture's."""
    if inside := [log for place in (folder, *subfolders(folder)) for log in _logs_in(place)]:
        return inside
    whole = folder.resolve()
    beside = _logs_in(whole.parent)
    named = [log for log in beside if re.match(rf"{re.escape(whole.name)}[-_.]", log.name)]
    if named or not beside:
        return named
    return beside if sum(map(has_colour_and_depth, subfolders(whole.parent))) == 1 else []


def _logs_in(folder: Path) -> list[Path]:
    """Redwood publishes its own logs as livingroom1-traj.txt."""
    paths = (*folder.glob("[!.]*.[lL][oO][gG]"), *folder.glob("[!.]*-traj.txt"))
    return sorted(filter(_holds_poses, paths))


def _holds_poses(path: Path) -> bool:
    """Tells a trajectory from a program's log. One named as a trajectory counts, so that its faults are reported."""
    if POSE_NAME.search(path.stem):
        return True
    try:
        rows = read_rows(path)
        return len(rows) >= 2 and bool(rows[0].numbers(3, "frame numbers"))
    except InputError:
        return False


def _read_log(log: Path) -> tuple[list[int], list[Array | None]]:
    rows = read_rows(log)
    numbers, matrices, places = [], [], []
    for start in range(0, len(rows), 5):
        head, *body = rows[start : start + 5]
        first = head.numbers(3, "the frame numbers that open a pose")[0]
        if not first.is_integer() or len(body) < 4:
            message = f"{head.place}: expected three whole numbers and then the four rows of a pose."
            raise InputError("bad_pose", message, "Complete that block, or remove it together with its frame.")
        numbers.append(int(first))
        matrices.append(matrix_from_rows(body))
        places.append(body[0].place)
    return numbers, from_matrices(matrices, places)


def _match(colours: list[Path], log: Path) -> tuple[list[Array | None], tuple[str, ...]]:
    """Each frame's pose: by frame number, or in order where the counts agree and the numbers do not."""
    logged, poses = _read_log(log)
    by_number: dict[int | None, Array | None] = dict(zip(logged, poses, strict=True))
    numbers = [frame_number(colour) for colour in colours]
    unmatched = [colour for colour, number in zip(colours, numbers, strict=True) if number not in by_number]
    distinct = len(by_number) == len(logged) and len(set(numbers)) == len(numbers)
    if len(poses) == len(colours) and (unmatched or not distinct):
        return poses, (f"The frame numbers in {log.name} are not those of the files, so poses were matched in order.",)
    # A log that covers few of the frames may be counting key frames, whose numbers match by chance.
    if distinct and 2 * len(unmatched) < len(colours):
        return [by_number.get(number) for number in numbers], ()
    cause = f"none is for {unmatched[0]}" if unmatched else "frame numbers repeat"
    raise InputError(
        "pose_count",
        f"{log} holds {len(poses)} poses for {len(colours)} frames, and {cause}.",
        "Give the log one block for each frame, or remove the frames that it lacks.",
    )
