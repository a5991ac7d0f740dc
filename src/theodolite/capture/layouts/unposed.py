"""Colour and depth folders with no trajectory."""

from pathlib import Path

from theodolite.capture.files import entries, has_colour_and_depth, listed, paired_frames
from theodolite.capture.grids import Intrinsics
from theodolite.capture.intrinsics import depth_units_per_m, find_camera_if_any
from theodolite.capture.layouts.redwood import POSE_NAME
from theodolite.capture.model import Capture, Shot


def matches(folder: Path) -> bool:
    return has_colour_and_depth(folder)


def read(folder: Path, intrinsics: Intrinsics | None) -> Capture:
    frames, pairing_notes = paired_frames(folder)
    camera, notes = find_camera_if_any(frames[0], intrinsics, [folder])
    units = depth_units_per_m([folder])
    notes += (f"Depth was read at {units:g} units a metre.", *pairing_notes)
    if unread := [path.name for path in entries(folder) if POSE_NAME.search(path.stem) or path.suffix == ".log"]:
        notes += (f"No poses were taken from {listed(unread)}, whose layout is unknown.",)
    shots = tuple(Shot(colour, depth, camera) for colour, depth in frames)
    return Capture("colour and depth folders", shots, units, notes=notes, posed=False)
