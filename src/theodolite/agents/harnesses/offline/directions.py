"""Standing at X and facing Y, where is Z?"""

import re

from theodolite.agents.harnesses.offline.evidence import Choice, known, rows_for, undecided, yes_or_no
from theodolite.agents.harnesses.offline.forms import Finding, Form, Plan, measure
from theodolite.agents.harnesses.offline.phrases import NotUnderstood, key, thing, things
from theodolite.agents.harnesses.offline.request import Request
from theodolite.toolkit.calls import Toolkit
from theodolite.toolkit.checking.sides import read_side
from theodolite.toolkit.reading import Reading, Row

_QUADRANTS = {"front-left", "front-right", "back-left", "back-right"}
_QUARTERS = ("front", "right", "back", "left")
# The first vocabulary that holds all the sides on offer decides where their boundaries lie.
_VOCABULARIES = (
    ("left_or_right", {"left", "right"}),
    ("front_or_behind", {"front", "back"}),
    ("above_or_below", {"above", "below"}),
    ("three_way", {"left", "right", "back"}),
    ("quadrant", _QUADRANTS),
    ("quarter", set(_QUARTERS)),
    ("direction", {*_QUADRANTS, *_QUARTERS}),
)

_WHO = r"(?:(?:if|when|suppose|imagine) )?(?:(?:i|you)(?: am| are| were|'re)? )?"
_PLACE = r"(?:(?:stand(?:ing)?|stood|sit(?:ting)?|sat) (?:at|by|on|in)|at|by|from) <at>"
_FACING = (
    r"(?:and )?(?:(?:fac(?:e|ed|ing)(?: towards?)?|look(?:ed|ing)? (?:at|towards?)) <facing>"
    r"|with (?:my|your) back to <back>)"
)
_CAMERA = r"(?:(?:as )?seen )?from (?:the (?:view|viewpoint|point of view) of )?(?P<view>camera:f\d{1,6})"
_OBSERVERS = (rf"{_WHO}{_PLACE} {_FACING}", _CAMERA)
_ASKS = (
    r"(?:where|(?:in )?(?:which|what) direction) (?:is|are) <of>(?: relative to (?:me|you))?(?:[:,?] <sides>)?",
    r"(?:on )?(?:which|what) side (?:is|are) <of>(?: on)?(?:[:,?] <sides>)?",
    r"(?:is|are) <of> (?P<sides>(?:(?:to|on) (?:my|your|the)|in front"
    r"|(?:front|back|rear)[-\s](?:left|right)|ahead|behind|left|right|above|below)\b.*?)",
)
_RULES = (
    r"(?:\? (?P<three_way>an object is to my back if i would have to turn at least 135 degrees in order to face it)"
    r"|\? (?P<quadrant>the directions refer to the quadrants of a cartesian plane"
    r" \(if i am standing at the origin and facing along the positive y-axis\)))?"
)


def _side(text: str) -> str:
    if not (side := read_side(text)):
        raise NotUnderstood(f"{text!r} is not a direction from the observer.")
    return side


def _sides(text: str, facing: str) -> list[str]:
    """The sides that the question offers. Left or right of the thing faced is the observer's left or right."""
    of_it = re.fullmatch(r"(.*\b(?:left|right|side)) of (?!me$|you$)((?:(?! or ).)+)", text, re.IGNORECASE)
    sides = [_side(part) for part in re.split(r",? or |, ", of_it[1] if of_it else text, flags=re.IGNORECASE)]
    if of_it and not (facing and key(of_it[2]) == key(facing) and set(sides) <= {"left", "right"}):
        raise NotUnderstood(f"It takes directions from the observer, not from {of_it[2]!r}.")
    return sides


def _vocabulary(offered: set[str]) -> str:
    for field, sides in _VOCABULARIES:
        if offered <= sides:
            return field
    raise NotUnderstood("Its directions mix height with bearing.")


def _measured(reading: Reading, row: Row, field: str) -> str:
    if field == "quarter":
        return _QUARTERS[round(known(reading, row, "angle_deg") / 90) % 4]
    return read_side(value := known(reading, row, field)) or value


def _where(
    request: Request, of: str, sides: str = "", three_way: str = "", quadrant: str = "", **observer: str
) -> Plan:
    target = thing(of)
    stance = {flag: thing(phrase) for flag, phrase in observer.items()}
    if "at" in stance:
        things([stance["at"], stance.get("facing") or stance["back"]])
        things([stance["at"], target])
    else:
        stance["view"] = stance["view"].removeprefix("camera:f")
    offered = _sides(sides, stance.get("facing", "")) if sides else []
    is_it = yes_or_no(request) if len(offered) == 1 else None
    choice = Choice(request, str if is_it else _side)
    if len(offered) > 1:
        choice.among(offered)
    offered = offered or list(choice.meanings.values())
    field = _vocabulary(set(offered)) if offered else "direction"
    if (three_way and field != "three_way") or (quadrant and field != "quadrant"):
        raise NotUnderstood("Its rule is about other directions than those that it offers.")

    def plan(toolkit: Toolkit) -> Finding:
        reading = measure(toolkit, "side", **stance, of=target)
        (row,) = rows_for(reading, [target])
        side = _measured(reading, row, field)
        if is_it:
            return Finding(is_it(reading, side == offered[0]), reading)
        if offered and side not in offered:
            raise undecided(reading, f"The measured direction is {side}, which is not on offer.")
        words = "behind" if (field, side) == ("front_or_behind", "back") else side
        remark = f"Of the directions on offer, that is {words}." if offered else ""
        return Finding(choice.say(reading, side, words), reading, remark)

    return plan


FORMS = (
    Form(
        _where,
        tuple(
            pattern
            for observer in _OBSERVERS
            for ask in _ASKS
            for pattern in (rf"{observer}[.;:]? {ask}{_RULES}", rf"{ask} {observer}")
        ),
    ),
)
