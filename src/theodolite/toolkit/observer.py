"""Places an observer from the OBSERVER, POSITION and FACING arguments."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.poses import UP, levelled, looking, unit
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, names, places, ways
from theodolite.toolkit.grammar import SIDES
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import listed, quote, turned

LOOSE_DEG = 45
_SIDE_FLAGS = {"facing": "forward", "back": "back", "left": "left", "right": "right"}
_SIDE_WORDS = {"forward": "facing {}", "back": "facing away from {}", "left": "with {} to the left"}
_SIDE_WORDS |= {"right": "with {} to the right"}


@dataclass(frozen=True, eq=False)
class Observer:
    place: Instance  # stands at its centre
    axes: Array  # columns: right, down, forward. A camera's are levelled.
    sight_axes: Array  # the same, except that a camera keeps its tilt
    doubt_deg: float
    words: str  # as in "standing at sofa_1, facing tv_1"
    camera: int | None = None  # the frame, if the observer is that camera as it was

    @property
    def position(self) -> Array:
        return self.place.box.centre


def observer(session: Session, given: dict[str, Any], *, needs_up: bool = True) -> Observer:
    start = start_of(session, given, ("view", "observer", "at", "at_camera", "at_map"))
    if start is None:
        hint = "Add --view N for a camera, or --at X --facing Y for someone standing at X."
        raise InputError("bad_arguments", "No observer was given.", hint)
    if found := oriented(session, start, given):
        if needs_up or found.camera is None:
            measuring.require_up(session.scene.state)
        return found
    hint = f"Add --facing NAME, or store a facing: theo add-instance --name {quote(start.name)} --facing NAME"
    raise InputError("no_facing", f"{start.name} has no facing, and none was given.", hint)


def start_of(session: Session, given: dict[str, Any], flags: tuple[str, ...]) -> Instance | None:
    """The place that the one given of these arguments names."""
    flag = _only(given, flags)
    if flag in ("view", "at_camera"):
        camera = places.camera(session, given[flag])
        session.scene.focus_on(camera.group)
        return camera
    if flag == "at_map":
        return places.map_point(session, given[flag])
    return names.one(session, given[flag]) if flag else None


def oriented(session: Session, start: Instance, given: dict[str, Any]) -> Observer | None:
    """Faces as told, or else as `start` does; then turns; then steps. None if nothing gives a facing."""
    found = _facing(session, start, given)
    if found is None:
        return None
    if turn := given["turn"]:
        cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
        axes = found.axes @ np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        words = f"{found.words}, then {turned(turn)}"
        found = Observer(found.place, axes, axes, found.doubt_deg, words)
    for side, length in given["step"]:
        doubt = max(measuring.centre_doubt(found.place, axis) for axis in found.axes.T)
        doubt = math.hypot(doubt, length * math.radians(found.doubt_deg))
        place = ways.spot_at(found.place, found.position + length * found.axes @ SIDES[side], doubt)
        found = replace(
            found, place=place, words=f"{found.words}, then {session.ruler.say(length)} {side}", camera=None
        )
    return found


def _facing(session: Session, start: Instance, given: dict[str, Any]) -> Observer | None:
    flag = _only(given, (*_SIDE_FLAGS, "facing_camera", "heading_of", "primary"))
    if given["secondary"] and flag != "primary":
        raise InputError("bad_arguments", "--secondary goes with --primary.", "--primary forward=X --secondary top=Y")
    if flag is None:
        if start.axes is None:
            return None
        camera = start.frames[0] if start.source == "camera" else None
        axes = start.axes if camera is None else levelled(start.axes)
        return Observer(start, axes, start.axes, start.doubt.facing_deg, f"as seen from {start.name}", camera)
    if flag == "primary":
        return _aimed(session, start, given["primary"], given["secondary"])
    if flag == "heading_of":
        way = ways.heading_of(names.one(session, given[flag]))
    else:
        way = ways.way_from(session, start, f"camera:f{given[flag]}" if flag == "facing_camera" else given[flag])
    measuring.require_together([start, replace(start, name=way.words, group=way.group)])
    side = _SIDE_FLAGS.get(flag, "forward")
    axes = _aligned(side, way.level(), "up", UP)
    words = f"standing at {start.name}, {_SIDE_WORDS[side].format(way.words)}"
    if way.doubt_deg > LOOSE_DEG:
        session.warnings.append(f"The heading when {words} is barely known. Face something further away instead.")
    return Observer(start, axes, axes, way.doubt_deg, words)


def _aimed(session: Session, start: Instance, primary: tuple[str, str], secondary: tuple[str, str] | None) -> Observer:
    side, other_side = primary[0], (secondary or ("down",))[0]
    way, other = (ways.way_from(session, start, text) for text in (primary[1], (secondary or ("", "gravity"))[1]))
    if np.dot(SIDES[side], SIDES[other_side]) or abs(way.direction @ other.direction) > 0.999:
        message = f"{side}={way.words} and {other_side}={other.words} lie along one line, so they fix no pose."
        raise InputError("bad_arguments", message, "Give --secondary another axis and another way.")
    axes = _aligned(side, way.direction, other_side, other.direction)
    words = f"at {start.name}, with the {side} axis towards {way.words} and the {other_side} axis towards {other.words}"
    return Observer(start, axes, axes, math.hypot(way.doubt_deg, other.doubt_deg), words)


def _aligned(side: str, direction: Array, other_side: str, other_direction: Array) -> Array:
    """The axes that put one side exactly along a direction and another as nearly along its own as can be."""
    origin = np.zeros(3)
    own = looking(origin, np.array(SIDES[side], float), np.array(SIDES[other_side], float))
    return (looking(origin, unit(direction), other_direction) @ own.T)[:3, :3]


def _only(given: dict[str, Any], flags: tuple[str, ...]) -> str | None:
    used = [flag for flag in flags if given.get(flag) is not None]
    if len(used) > 1:
        typed = listed(f"--{flag.replace('_', '-')}" for flag in used)
        raise InputError("bad_arguments", f"{typed} cannot be given together.", "Keep one of them.")
    return used[0] if used else None
