"""`place-camera`: ties frames together by what is said about how they were taken."""

import math
from dataclasses import replace

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.poses import about_up, angle_between_deg, invert, levelled, looking, rigid, transform
from theodolite.scene.doubt import Doubt
from theodolite.scene.frames import camera_pose, depth_frames, frame_at
from theodolite.scene.joining import join
from theodolite.scene.state import Instance
from theodolite.toolkit import grammar, measuring, names, places
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.sightlines import along_sight
from theodolite.toolkit.wording import turned

AGREES_DEG = 30


def place_camera(
    session: Session, camera: int, from_: int, turn: float | None, orbit: str | None, by: float | None
) -> Reading:
    scene = session.scene
    old, base = frame_at(scene, camera), frame_at(scene, from_)
    if (turn is None) == (orbit is None) or (orbit is None) != (by is None) or camera == from_:
        message = "place-camera takes two different frames, and either --turn or --orbit with --by."
        raise InputError("bad_arguments", message, "theo place-camera 1 --from 0 --orbit table --by 90")
    if base.group is None:
        if old.group is not None and not old.stated:
            hint = f"Start from the placed frame: theo place-camera {from_} --from {camera} --turn DEG"
            raise EvidenceError("unplaced_frame", f"Frame f{from_} is not placed itself.", hint)
        group = max((frame.group for frame in scene.state.frames if frame.group is not None), default=-1) + 1
        _set(session, from_, looking(np.zeros(3), np.array([0.0, 1, 0])), group)
    start = places.camera(session, from_)
    scene.focus_on(start.group)
    pivot = _pivot(session, orbit, start) if orbit else start
    spin = about_up(math.radians(by if by is not None else -(turn or 0)))
    pose = rigid(spin, pivot.box.centre - spin @ pivot.box.centre) @ camera_pose(scene, from_)
    how = turned(turn or 0) + " on the spot"
    if by is not None:
        how = f"walked {abs(by):g}° round {pivot.name}, starting off to its {'left' if by < 0 else 'right'}"

    if old.group == start.group and not old.stated:
        off = angle_between_deg(levelled(pose[:3, :3])[:, 2], levelled(camera_pose(scene, camera)[:3, :3])[:, 2])
        if off > AGREES_DEG:
            if old.first_group != base.first_group:
                message = f"An earlier statement has frame f{camera} face {off:.0f}° away from that."
                raise InputError("contradiction", message, "If the earlier one was wrong: theo undo")
            message = f"Frame f{camera} was measured to face {off:.0f}° away from that."
            raise InputError("contradiction", message, f"theo motion --of camera:f{from_} --of camera:f{camera}")
        return Reading(f"camera:f{camera} keeps its measured pose, which agrees.", [{"of": f"camera:f{camera}"}])
    if old.group not in (None, start.group):
        _join(session, camera, start.group, pose)
    else:
        if old.group is not None:
            session.details.append(f"This replaces its earlier pose. Frames placed from f{camera} stay where they are.")
        _set(session, camera, pose, start.group)
    return Reading(f"camera:f{camera} is now camera:f{from_} {how}.", [{"of": f"camera:f{camera}"}])


def _set(session: Session, number: int, pose: Array, group: int) -> None:
    frames = list(session.scene.state.frames)
    frames[number] = replace(frames[number], world_from_camera=pose, group=group, stated=True)
    session.scene.state = replace(session.scene.state, frames=tuple(frames))


def _pivot(session: Session, text: str, start: Instance) -> Instance:
    """Without depth or a scale, a new name is put one unit straight ahead of the camera, and a box along its ray."""
    state = session.scene.state
    if depth_frames(session.scene, start.group) or state.scale.source != "none" or state.find(text):
        pivot = names.one(session, text)
        measuring.require_together([start, pivot])
        return pivot
    if marked := along_sight(session, text, start):
        return marked
    try:
        name = grammar.new_name(text)
    except ValueError as error:
        hint = f"Give it a plain name, such as --orbit table, or its box in f{start.frames[0]}."
        raise InputError("bad_arguments", f"--orbit: {error}.", hint) from None
    ahead = Box.at(transform(camera_pose(session.scene, start.frames[0]), np.array([0.0, 0, 1])))
    pivot = Instance(name, name, "stated", ahead, doubt=Doubt(0.1), group=start.group)
    session.scene.state = session.scene.state.with_instance(pivot)
    return pivot


def _join(session: Session, camera: int, into: int, pose: Array) -> None:
    """Gives the camera this pose in the other group's world. Each group keeps its own up, if it has one."""
    scene, own = session.scene, camera_pose(session.scene, camera)
    group = frame_at(scene, camera).group or 0
    if all(measuring.has_up(scene.state.focused(one)) for one in (group, into)):
        pose, own = (rigid(levelled(one[:3, :3]), one[:3, 3]) for one in (pose, own))
    if group < into:
        group, into, pose, own = into, group, own, pose
    join(scene, group, into, pose @ invert(own))
