"""What a newly built scene can and cannot answer, in words."""

from typing import Any

import numpy as np

from theodolite.scene.frames import DEPTH_HINT, depth_frames, is_in_fragments, placed_frames
from theodolite.scene.state import SceneState
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import counted, frame_ranges

_ROW_FIELDS = ("file", "width", "height", "time_s", "group")
_MOST_GROUPS_TOLD = 8
_STATE_IT = "theo place-camera {} --from {} --turn DEG"


def scene_reading(session: Session, opening: str) -> Reading:
    state, placed = session.scene.state, placed_frames(session.scene)
    rows = [
        {"of": f"camera:f{number}"}
        | {name: getattr(frame, name) for name in _ROW_FIELDS}
        | {"has_depth": bool(frame.depth)}
        for number, frame in enumerate(state.frames)
    ]
    about: dict[str, Any] = {
        "key_frames": list(state.key_frames),
        "backend": state.made_by.partition(" ")[0] or "sensor",
    }
    if not state.ground:
        cause = "One view alone gives no depth." if len(rows) == 1 else "No two views share enough to be tied together."
        hint = f" If you know how they were taken, this gives directions: {_STATE_IT.format(1, 0)}" * (len(rows) > 1)
        conclusion = f"{opening}: {counted(len(rows), 'frame')} without depth."
        return Reading(
            conclusion, rows, warnings=[f"{cause} Nothing can be measured, so judge by eye.{hint}"], about=about
        )

    conclusion = f"{opening}: {len(placed)} of {counted(len(rows), 'frame')} placed{_in_unit(state)}."
    reading = Reading(conclusion, rows, about=about)
    _tell_groups(state, reading)
    if is_in_fragments(session.scene):
        most = frame_ranges(depth_frames(session.scene, 0))
        reading.conclusion += " That is too little to measure the room by."
        reading.warnings = [
            "Judge counts, the room's size, and where things lie from each other by eye. "
            f"Only things that one group's frames show together can be measured; the best group is {most}."
        ]
        return reading
    if unplaced := [number for number, frame in enumerate(state.frames) if frame.group is None]:
        reading.warnings.append(f"{frame_ranges(unplaced)} could not be placed; point at things in other frames.")
    if not depth_frames(session.scene):
        reading.conclusion += " The camera moved too little to give depth, so only its own turns can be measured."
        reading.warnings.append(f"Objects cannot be placed. {DEPTH_HINT}")
        return reading
    if flat := sorted({*placed} - {*depth_frames(session.scene)}):
        reading.warnings.append(f"{frame_ranges(flat)} got a pose but no depth; point at things in other frames.")
    if state.scale.source == "none":
        reading.warnings.append(
            "For metres, state a length that you know, or a few that you can guess: "
            "theo elevation --of table --known 0.75m --within 10"
        )
    _tell_floor(state, reading)
    return reading


def _in_unit(state: SceneState) -> str:
    return {
        "sensor": ", in metres from the sensor",
        "model": f", in metres as a model estimates them (±{state.scale.error:.0%})",
        "stated": ", in metres from a stated length",
        "none": ", with no scale",
    }[state.scale.source]


def _tell_groups(state: SceneState, reading: Reading) -> None:
    numbers = sorted({frame.group for frame in state.frames if frame.group is not None})
    groups = [[i for i, frame in enumerate(state.frames) if frame.group == number] for number in numbers]
    if len(groups) > 1:
        told = "; ".join(map(frame_ranges, groups[:_MOST_GROUPS_TOLD])) + "; ..." * (len(groups) > _MOST_GROUPS_TOLD)
        reading.conclusion += f" They form {len(groups)} groups that nothing ties together ({told})."
        reading.warnings.append(
            "Things in different groups cannot be measured against each other. If you know how two views were taken: "
            + _STATE_IT.format(groups[1][0], groups[0][0])
        )


def _tell_floor(state: SceneState, reading: Reading) -> None:
    assert state.ground
    about, row = reading.about, state.ground.world_from_capture[2] / state.scale.factor
    about |= {"floor": state.ground.floor, "world_from_capture": state.ground.world_from_capture.tolist()}
    if state.ground.tilt_deg < 90:
        about |= {"up_in_capture": row[:3].tolist(), "up_plus_minus_deg": state.ground.tilt_deg}
    if state.ground.floor == "unknown":
        what = "Neither up nor the floor" if state.ground.tilt_deg >= 90 else "No floor"
        reading.warnings.append(f"{what} is plain to see. If a frame shows the floor: theo floor --point fN:x%,y%")
    elif state.scale.source != "none":
        about["floor_in_capture_m"] = -float(row[3]) * state.scale.input_factor
        heights = [pose[2, 3] for f in state.frames if f.group == 0 and (pose := f.world_from_camera) is not None]
        reading.conclusion += f" The cameras were {np.min(heights):.2f} to {np.max(heights):.2f} m above the floor."
