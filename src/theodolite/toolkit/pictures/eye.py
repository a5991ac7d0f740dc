"""Where an observer's eye is, and how it is tilted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import UP, rigid
from theodolite.scene.state import Instance, SceneState
from theodolite.toolkit import measuring
from theodolite.toolkit.observer import Observer
from theodolite.toolkit.pictures.things import camera_heights

STANDING_M = 1.5
DIP_DEG = 15.0
OFF_AXIS_DEG = 24.0  # the farthest above or below the middle of the view that the thing faced may be


@dataclass(frozen=True, eq=False)
class Eye:
    pose: Array  # world_from_eye
    hosts: list[Instance]  # what the observer stands at or in


def eye_of(state: SceneState, who: Observer, things: Sequence[Instance], *, keep_height: bool) -> Eye:
    """A camera's eye is where it was. Anyone else stands on the floor, or looks from just above a raised thing."""
    is_camera = who.place.name.startswith("camera:") or any(
        frame.world_from_camera is not None and np.allclose(frame.world_from_camera[:3, 3], who.position, atol=1e-6)
        for frame in state.frames
    )
    standing, position = _standing_height(state, things), who.position.copy()
    hosts = [] if is_camera else _hosts(who, things, standing)
    if who.camera is not None or who.axes[:, 1] @ UP > -0.999:
        return Eye(rigid(who.sight_axes, position), hosts)
    if not (is_camera or keep_height):
        box = hosts[0].box if hosts else who.place.box
        height = standing if box.bottom < standing / 4 else min(standing, box.top + standing / 6)
        position[2] = max(position[2], height)
    dip = np.radians(_dip_deg(who, position, things, DIP_DEG if position[2] > 0.6 * standing > 0 else 0))
    tilt = np.array([[1, 0, 0], [0, np.cos(dip), np.sin(dip)], [0, -np.sin(dip), np.cos(dip)]])
    return Eye(rigid(who.axes @ tilt, position), hosts)


def _standing_height(state: SceneState, things: Sequence[Instance]) -> float:
    if state.scale.source != "none" and measuring.has_floor(state):
        return STANDING_M
    if heights := camera_heights(state):
        return float(np.median(heights))
    tops = [thing.box.top for thing in things if thing.box.size.any()]
    return 1.5 * float(np.percentile(tops, 75)) if tops else 0.0


def _hosts(who: Observer, things: Sequence[Instance], standing: float) -> list[Instance]:
    """The object that the observer was put at, or else the one that a point or a region's middle lies in."""
    if who.place.box.size.any() and who.place.outline is None:
        return [who.place]
    spots = np.array([who.position, [*who.position[:2], max(standing, who.position[2])]])
    solids = [thing for thing in things if thing.outline is None and thing.box.size.any()]
    around = [thing for thing in solids if thing.box.distance(spots).min() <= 0.01 * standing]
    return sorted(around, key=lambda thing: float(np.linalg.norm(thing.box.centre - who.position)))[:1]


def _dip_deg(who: Observer, position: Array, things: Sequence[Instance], usual: float) -> float:
    """The usual dip, unless that would lose a thing that lies dead ahead."""
    right, down, forward = ((np.reshape([thing.box.centre for thing in things], (-1, 3)) - position) @ who.axes).T
    ahead = np.flatnonzero((forward > measuring.SAME_SPOT_M) & (np.abs(right) < 1e-3 * forward))
    if not len(ahead):
        return usual
    faced = ahead[np.argmin(np.abs(right[ahead]))]
    dip = np.degrees(np.arctan2(down[faced], forward[faced]))
    return float(np.clip(usual, dip - OFF_AXIS_DEG, dip + OFF_AXIS_DEG))
