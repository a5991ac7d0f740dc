"""How tall, how high, how big, of an object and of the room; and which is taller."""

from functools import partial

from theodolite.agents.harnesses.offline.evidence import (
    Choice,
    Quantity,
    best,
    known,
    rows_for,
    whole,
    yes_or_no,
)
from theodolite.agents.harnesses.offline.forms import ROOM, WHAT_IS, WHICH, Finding, Form, Plan, measure
from theodolite.agents.harnesses.offline.phrases import NotUnderstood, items, key, thing, things
from theodolite.agents.harnesses.offline.request import Request
from theodolite.toolkit.calls import Toolkit
from theodolite.toolkit.checking.fields import EXTENTS, RANKS
from theodolite.toolkit.checking.units import Unit
from theodolite.toolkit.reading import Reading, Row

_PARTS = {"top": "top_m", "bottom": "bottom_m", "underside": "bottom_m"}
_SIDES = {"tall": "height_m", "height": "height_m", "long": "length_m", "length": "length_m"}
# Things with a front that is wider than they are deep: their everyday width is the longer level side.
_FRONTED = frozenset({
    "blackboard", "board", "bookcase", "bookshelf", "cabinet", "closet", "couch", "cupboard", "curtain", "desk", "door",
    "doorway", "dresser", "fireplace", "keyboard", "laptop", "microwave", "mirror", "monitor", "painting", "piano",
    "picture", "radiator", "screen", "shelf", "sideboard", "sofa", "television", "tv", "wall", "wardrobe", "whiteboard",
    "window",
})  # fmt: skip

_PART = r"(?P<part>top|bottom|underside|cent(?:re|er)|middle)"
_ABOVE_FLOOR = r"(?:above|from) the (?:floor|ground)"
_OFF_FLOOR = r"(?:above|from|off) the (?:floor|ground)"  # "off" alone may mean the top or the clearance
_RANK = rf"(?P<rank>{'|'.join(RANKS)})"
_SIDE = r"(?P<side>tall|long|wide)"
_SIDE_NOUN = r"(?P<side>height|length|width)"
_COMBINED = r"(?:\? if multiple rooms are shown estimate the size of the combined space)?"


def _read(toolkit: Toolkit, field: str, names: list[str]) -> tuple[Reading, list[Row]]:
    reading = measure(toolkit, "elevation" if field in ("top_m", "centre_m", "bottom_m") else "size", of=names)
    return reading, rows_for(reading, names)


def _one_length(request: Request, of: str, field: str) -> Plan:
    name, quantity = thing(of), Quantity(request)

    def plan(toolkit: Toolkit) -> Finding:
        reading, (row,) = _read(toolkit, field, [name])
        meant = _everyday_width(reading, row) if field == "width_m" else field
        return quantity.say(reading, row, meant, EXTENTS[meant])

    return plan


def _everyday_width(reading: Reading, row: Row) -> str:
    length, width, height = (known(reading, row, field) for field in ("length_m", "width_m", "height_m"))
    noun = row["of"].lower().rstrip("0123456789").replace("_", " ").split()[-1:]
    is_upright_panel = width < 0.25 * min(length, height)
    return "length_m" if is_upright_panel or _FRONTED.intersection(noun) else "width_m"


def _how_high(request: Request, of: str, part: str = "top") -> Plan:
    return _one_length(request, of, _PARTS.get(part.lower(), "centre_m"))


def _one_side(request: Request, of: str, side: str) -> Plan:
    return _one_length(request, of, _SIDES.get(side.lower(), "width_m"))


def _all_sides(request: Request, of: str) -> Plan:
    name, unit = thing(of), request.unit or Unit()
    if request.options:
        raise NotUnderstood("It does not say which side the options measure.")

    def plan(toolkit: Toolkit) -> Finding:
        reading, (row,) = _read(toolkit, "length_m", [name])
        sides = [unit.number(whole(reading, row, field)) for field in ("length_m", "width_m", "height_m")]
        return Finding(f"{' x '.join(sides)} {unit}", reading, "The answer is its length, width and height.")

    return plan


def _room(request: Request, side: str = "", field: str = "") -> Plan:
    field = field or _SIDES.get(side.lower(), "width_m").replace("height_m", "ceiling_m")
    quantity = Quantity(request, power=2 if field == "area_m2" else 1)

    def plan(toolkit: Toolkit) -> Finding:
        reading = measure(toolkit, "room")
        return quantity.say(reading, rows_for(reading, ["the room"])[0], field, EXTENTS[field])

    return plan


def _rank(toolkit: Toolkit, rank: str, names: list[str]) -> tuple[int, Reading, str, str]:
    field, most = RANKS[rank.lower()]
    reading, rows = _read(toolkit, field, names)
    index, warning = best(reading, rows, field, most=most)
    return index, reading, f"By {EXTENTS[field]}, {rows[index]['of']} is the {rank.lower()}.", warning


def _which_of(request: Request, rank: str, candidates: str = "") -> Plan:
    names = things(items(candidates) if candidates else list(request.options.values()))
    choice = Choice(request, key).among([key(name) for name in names])

    def plan(toolkit: Toolkit) -> Finding:
        index, reading, remark, warning = _rank(toolkit, rank, names)
        return Finding(choice.say(reading, key(names[index]), names[index]), reading, remark, warning)

    return plan


def _is_it_taller(request: Request, rank: str, a: str, b: str) -> Plan:
    names, say = things([a, b]), yes_or_no(request)

    def plan(toolkit: Toolkit) -> Finding:
        index, reading, remark, warning = _rank(toolkit, rank, names)
        return Finding(say(reading, index == 0), reading, remark, warning)

    return plan


FORMS = (
    Form(
        partial(_room, field="area_m2"),
        (
            rf"(?:how (?:big|large)|what area|what size) is {ROOM}",
            rf"{WHAT_IS} the (?:size|(?:floor )?area) of {ROOM}{_COMBINED}",
            rf"{WHAT_IS} (?:the floor area|{ROOM}(?:'s)? (?:size|(?:floor )?area))",
        ),
        unit_power=2,
    ),
    Form(
        partial(_room, field="ceiling_m"),
        (
            rf"(?:how (?:high|tall) is|{WHAT_IS} the height of) the ceiling(?: (?:of|in) {ROOM}| {_OFF_FLOOR})?",
            rf"{WHAT_IS} the ceiling(?:'s)? height|how high is {ROOM}",
        ),
        unit_power=1,
    ),
    Form(_room, (rf"how {_SIDE} is {ROOM}", rf"{WHAT_IS} the {_SIDE_NOUN} of {ROOM}"), unit_power=1),
    Form(
        _how_high,
        (
            rf"(?:how (?:high(?: up)?|tall) is|{WHAT_IS} the height of) the {_PART} of <of>(?: {_OFF_FLOOR})?",
            rf"(?:how high(?: up)? is|{WHAT_IS} the height of) <of>(?:'s {_PART}| top)(?: {_OFF_FLOOR})?",
            rf"how (?:high|far) {_OFF_FLOOR} is the {_PART} of <of>",
            rf"how far is the {_PART} of <of> {_OFF_FLOOR}",
            rf"how high(?: up)? (?:is|are) <of>(?: {_ABOVE_FLOOR})?",
            rf"how high {_ABOVE_FLOOR} (?:is|are) <of>",
            rf"{WHAT_IS} the height of <of> {_ABOVE_FLOOR}",
        ),
        unit_power=1,
    ),
    Form(
        _one_side,
        (
            rf"how {_SIDE} (?:is|are) <of>",
            rf"how {_SIDE} <of> is",
            rf"(?:{WHAT_IS} )?(?:the )?{_SIDE_NOUN} of <of>",
            rf"{WHAT_IS} <of>'s {_SIDE_NOUN}",
        ),
        unit_power=1,
    ),
    Form(
        partial(_one_length, field="longest_m"),
        (
            rf"(?:{WHAT_IS}|how long is) the (?:length of the )?(?:longest|largest) (?:dimension|side)"
            r"(?: \(length width or height\))? of <of>",
        ),
        unit_power=1,
    ),
    Form(
        _all_sides,
        (
            r"(?:how (?:big|large)|what size) (?:is|are) <of>",
            rf"(?:{WHAT_IS}|what are) the (?:size|dimensions) of <of>",
        ),
        unit_power=1,
    ),
    Form(
        _which_of,
        (
            rf"{WHICH} is(?: the)? {_RANK}(?:(?:[,:?]| -) <candidates>)?",
            rf"{WHICH} \(<candidates>\) is(?: the)? {_RANK}",
            rf"which(?: one)? of <candidates> is(?: the)? {_RANK}",
            rf"(?:of|among) <candidates> which(?: one)? is(?: the)? {_RANK}",
            rf"is (?P<candidates>.+ or .+?) {_RANK}",
        ),
    ),
    Form(_is_it_taller, (rf"is <a> {_RANK} than <b>",)),
)
