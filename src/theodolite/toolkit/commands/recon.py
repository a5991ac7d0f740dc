"""`recon`: builds the scene from a capture."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from theodolite.capture.discover import read_capture
from theodolite.errors import InputError
from theodolite.perception.plan.survey import survey
from theodolite.perception.reconstruct import sensor
from theodolite.scene.frames import depth_frames
from theodolite.scene.state import SceneState
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import counted, frame_ranges


def recon(
    session: Session,
    inputs: list[str],
    backend: str | None,
    max_frames: int | None,
    intrinsics: tuple[float, float, float, float] | None,
) -> Reading:
    scene, old = session.scene, session.scene.state
    if backend not in (None, "auto", "sensor"):
        message = f"This Theodolite has no back end {backend!r}; it measures from a sensor's depth and poses."
        raise InputError("unknown_backend", message, "theo recon RGBD_CAPTURE")
    if not inputs and old.frames:
        return _reading(session, "The scene is already built")
    capture = read_capture([session.cwd / Path(path).expanduser() for path in inputs], intrinsics)
    shots = sensor.choose_shots(capture, max_frames)
    digest = sensor.digest(capture, shots)
    if digest == old.input_digest and scene.blobs.intact(_input_blobs(old)):
        return _reading(session, f"The scene already holds this input and {counted(len(old.instances), 'instance')}")

    built = sensor.build(capture, shots, scene.blobs, session.progress)
    scene.state = replace(built.state, input_digest=digest, last_number=old.last_number)
    scene.state = replace(scene.state, plan=survey(scene))
    if backend == "sensor" and not scene.state.cloud:
        message = f"{inputs[0]} has no depth images with poses."
        raise InputError("no_depth", message, "Give a posed RGB-D capture, or leave out --backend.")
    session.details += built.notes
    if len(shots) < len(capture.shots):
        session.details.append(f"Kept {len(shots)} of {len(capture.shots)} frames, evenly spread (see --max-frames).")
    if old.instances:
        gone = counted(len(old.instances), "instance")
        session.warnings.append(f"This input replaced another scene with {gone}. To get that back: theo undo")
    reading = _reading(session, f"Built the scene from {capture.layout}")
    reading.about |= {"layout": capture.layout, "pose_agreement": built.agreement}
    return reading


def _input_blobs(state: SceneState) -> list[str]:
    return list(
        filter(
            None,
            [state.cloud, *(blob for frame in state.frames for blob in (frame.image, frame.thumbnail, frame.depth))],
        )
    )


def _reading(session: Session, opening: str) -> Reading:
    state, placed = session.scene.state, depth_frames(session.scene)
    rows = [
        {"of": f"camera:f{number}"} | {name: getattr(frame, name) for name in _ROW_FIELDS}
        for number, frame in enumerate(state.frames)
    ]
    about: dict[str, Any] = {"key_frames": list(state.key_frames)}
    if not state.ground:
        warning = (
            "Without depth no frame can be placed or measured. Give a posed RGB-D capture, or state how the views "
            "were taken: theo place-camera 1 --from 0 --turn DEG"
        )
        conclusion = f"{opening}: {counted(len(rows), 'frame')} without depth."
        return Reading(conclusion, rows, warnings=[warning], about=about)

    conclusion = f"{opening}: {len(placed)} of {counted(len(rows), 'frame')} placed, in metres from the sensor."
    reading = Reading(conclusion, rows, about=about)
    if unplaced := [number for number, frame in enumerate(state.frames) if frame.group is None]:
        reading.warnings.append(f"{frame_ranges(unplaced)} could not be placed; point at things in other frames.")
    row = state.ground.world_from_capture[2] / state.scale.factor
    about |= {"floor": state.ground.floor, "world_from_capture": state.ground.world_from_capture.tolist()}
    if state.ground.tilt_deg < 90:
        about |= {"up_in_capture": row[:3].tolist(), "up_plus_minus_deg": state.ground.tilt_deg}
    if state.ground.floor == "unknown":
        what = "Neither up nor the floor" if state.ground.tilt_deg >= 90 else "No floor"
        reading.warnings.append(f"{what} is plain to see. If a frame shows the floor: theo floor --point fN:x%,y%")
    else:
        about["floor_in_capture_m"] = -float(row[3])
        heights = [pose[2, 3] for frame in state.frames if (pose := frame.world_from_camera) is not None]
        reading.conclusion += f" The cameras were {np.min(heights):.2f} to {np.max(heights):.2f} m above the floor."
    return reading


_ROW_FIELDS = ("file", "width", "height", "time_s", "group")
