"""Directions as people give them: towards a name, along an arrow, or by the compass."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.poses import UP, about_up, levelled, unit
from theodolite.scene.doubt import Doubt
from theodolite.scene.state import Instance, North
from theodolite.toolkit import grammar, labels, measuring, names
from theodolite.toolkit.lengths import NUMBER, keyed
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import quote

_MAP_END = rf"{NUMBER}%?,\s*{NUMBER}%?"
# Directions that need a facing to start from, or are finer than ours. No detector should be asked to find one.
_NO_WAY = re.compile(
    r"(?:(?:to|in) )?(?:the |my )?(?:(?:front|forward|ahead|straight|back|behind|rear|left|right)[ _-]?){1,2}"
    r"|(?:(?:north|south|east|west)[ _-]?){3}|nn[ew]|ss[ew]|e[ns]e|w[ns]w|[-+]?\d+ ?(?:°|deg|degrees)"
)


@dataclass(frozen=True, eq=False)
class Way:
    direction: Array  # a unit vector, not always level
    doubt_deg: float
    words: str  # as in "facing <words>"
    group: int
    ends: tuple[str, ...] = ()  # the names that it runs between, if any

    def level(self) -> Array:
        if np.hypot(*self.direction[:2]) < 1e-3:
            message = f"The direction {self.words!r} is straight up or down, so it gives no heading."
            raise EvidenceError("no_direction", message, "Use something that lies to one side.")
        return unit(self.direction * [1, 1, 0])


def way_from(session: Session, start: Instance, text: str) -> Way:
    """The way that the text gives to someone at `start`."""
    if not session.scene.state.find(text):
        if text.lower() in ("gravity", "down", "up"):
            return Way(UP if text.lower() == "up" else -UP, 0.0, text.lower(), start.group)
        with suppress(ValueError):
            return compass_way(session, grammar.compass_word(text))
        if _NO_WAY.fullmatch(keyed(text)) and not labels.labelled(session.scene.state, text):
            message = f"{text!r} is a direction, but not one of {', '.join(grammar.COMPASS)}."
            hint = "Face a name or one of those, then turn: --turn -45 is to the front left."
            raise InputError("bad_arguments", message, hint)
    if arrow := re.fullmatch(r"(?:bev|map):(f?\d+):([^:]+):([^:]+)", text):
        ends = (f"bev:{arrow[1]}:{end}" if re.fullmatch(_MAP_END, end) else end for end in arrow.groups()[1:])
        return along(session, *ends)
    if arrow := re.fullmatch(r"(.*?\S)\s*(?:->|→)(.+)", text.strip()):
        return along(session, arrow[1], arrow[2])
    end, normal = _end(session, text)
    return replace(between(start, None, end, normal), words=end.name)


def along(session: Session, start: str, end: str) -> Way:
    return between(*_end(session, start), *_end(session, end))


def between(start: Instance, start_normal: Array | None, end: Instance, end_normal: Array | None) -> Way:
    """From centre to centre; to or from a plane, square on."""
    measuring.require_together([start, end])
    words, apart = f"from {start.name} to {end.name}", end.box.centre - start.box.centre
    if start_normal is not None and end_normal is not None:
        raise InputError("two_planes", f"Both ends of the way {words} are planes.", "Make one end a point.")
    normal, plane = (end_normal, end) if start_normal is None else (start_normal, start)
    if normal is not None:
        apart = normal * (apart @ normal)
    if np.linalg.norm(apart) < measuring.SAME_SPOT_M:
        message = f"{start.name} and {end.name} are in the same place, so they give no direction."
        if normal is not None:
            message = f"The way {words} runs along the plane of {plane.name}, not to or from it."
        raise EvidenceError("no_direction", message, "Use something further away, or --heading-of for a camera.")
    doubt = measuring.angle_doubt_deg(start, end)
    if normal is not None:
        span = max(plane.box.size[:2])
        doubt = max(plane.doubt.facing_deg, float(np.degrees(np.arctan2(min(plane.doubt.faces_m), span))))
        across = unit(apart)
        if np.linalg.norm(apart) <= math.hypot(*(measuring.centre_doubt(one, across) for one in (start, end))):
            doubt = 180.0  # the point may be on either side
    return Way(unit(apart), doubt, words, start.group, (start.name, end.name))


def heading_of(instance: Instance) -> Way:
    if instance.axes is None:
        hint = f"Say what it faces: theo add-instance --name {quote(instance.name)} --facing NAME"
        raise InputError("no_facing", f"{instance.name} has no facing.", hint)
    return Way(levelled(instance.axes)[:, 2], instance.doubt.facing_deg, f"as {instance.name} does", instance.group)


def north(session: Session) -> North:
    if fixed := session.scene.state.north:
        return fixed
    hint = "State one fact: theo compass --start A --end B --orientation north"
    raise EvidenceError("no_north", "Nothing has said which way north is.", hint)


def compass_way(session: Session, bearing_deg: int) -> Way:
    fixed = north(session)
    direction = about_up(-np.radians(bearing_deg)) @ [*fixed.direction, 0]
    return Way(direction, fixed.error_deg, grammar.COMPASS[bearing_deg // 45], fixed.group)


def spot_at(like: Instance, point: Array, doubt_m: float) -> Instance:
    """A bare point under another instance's name."""
    return Instance(like.name, like.label, "stated", Box.at(point), doubt=Doubt(doubt_m), group=like.group)


def _end(session: Session, text: str) -> tuple[Instance, Array | None]:
    """An instance, and its level normal if it is meant as a plane. A wall always is."""
    name = text.strip().removesuffix("|plane").strip()
    found = names.one(session, name)
    flat = found.name.startswith("camplane:") or found.source == "room"
    if found.axes is not None and (flat or (name != text.strip() and not found.box.size.any())):
        return found, levelled(found.axes)[:, 2]
    if name == text.strip():
        return found, None
    spans = found.box.axes[:2] * found.box.size
    directions, (longer, shorter), _ = np.linalg.svd(spans)
    if longer <= 1.3 * shorter:
        message = f"{found.name} is no longer one way than the other, so it has no plane."
        raise EvidenceError("no_plane", message, "Leave out |plane, or use the wall behind it (theo room).")
    return found, np.append(directions[:, 1], 0)
