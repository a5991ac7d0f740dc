"""Noun phrases. One is passed to the toolkit whole, or refused; no word of it is ever dropped."""

import re

from theodolite.toolkit.lengths import METRES_PER_UNIT


class NotUnderstood(Exception):
    """Carries the part of the question that could not be honoured, as a sentence."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that make a phrase more than the name of a kind, wherever they stand.
_GRAMMAR = _words("""
    a about above across after against all along also am among an and another any anything are around as at away be
    been before behind below beneath beside besides between beyond both but by closer closest could did do does each
    either else every everything except excluding facing farther farthest for from further furthest had has have he her
    here him his how i if in including inside into is it its left me my myself near nearby nearer nearest neither next
    no non nor not nothing now of off on one ones only onto opposite or other others our out outside over per plus right
    same she should some someone something than that the their them then there these they this those through to
    together total toward towards under underneath unless until up upon us versus vs was we were what when where which
    while who whose why will with within without would you your
    ahead apart backward backwards combined diagonally directly exactly forward forwards horizontally originally
    straight north south east west northeast northwest southeast southwest today vertically yesterday
""")
# Words that pick among the things of a kind when they stand before it. The toolkit cannot check any of them.
_PICKING = _words("""
    beige black blue bright brown dark gold golden gray green grey orange pink purple red silver striped white yellow
    cardboard ceramic fabric glass leather marble metal plastic steel wood wooden circular oval rectangular round square
    big bigger biggest high higher highest huge large larger largest little long longer longest low lower lowest narrow
    short shorter shortest small smaller smallest tall taller tallest tiny upper wide wider widest
    first second third fourth fifth last two three four five six seven eight nine ten few many more most several
    average back bottom center central centre far front leftmost middle rear rightmost top
    broken clean closed different dirty empty free full hidden new occupied old open visible can
""")
_PARTS = _words("""
    arm arms armrest back backrest base bottom center centre corner corners edge edges end front handle handles leg legs
    lid middle seat side sides surface top tops
""")
_NOT_THINGS = _words("""
    area camera cameras ceiling floor furniture ground image item items object objects photo place room
    rooms scan scene space thing things video apartment bathroom bedroom hallway house kitchen office
""").union(METRES_PER_UNIT)
_FIXED_NAMES = _words("chest_of_drawers high_chair white_board can_opener toilet_seat car_seat")
_MOST_WORDS = 4

_CAMERA = re.compile(r"camera:f\d{1,6}", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]\w*(?:-\w+)*")


def thing(phrase: str) -> str:
    """The name to give the toolkit: the phrase without its article."""
    name = re.sub(r"^(?:the|an?) ", "", phrase.strip(" ,"), flags=re.IGNORECASE).removesuffix("(s)")
    if _CAMERA.fullmatch(name):
        return name.lower()
    if name.lower().replace(" ", "_") in _FIXED_NAMES:
        return name
    words = re.split(r"[ -]", name.lower())
    plain = all(_WORD.fullmatch(word) for word in name.split(" ")) and len(words) <= _MOST_WORDS
    if not plain or _GRAMMAR.intersection(words) or name.lower() in _NOT_THINGS or words[-1] in _PARTS:
        raise NotUnderstood(f"{phrase.strip(' ,')!r} is not just the name of an object.")
    if picking := _PICKING.intersection(words[:-1]):
        raise NotUnderstood(f"It cannot tell which {words[-1]} is meant by {min(picking)!r}.")
    return name


def kind(phrase: str) -> str:
    """Like `thing`, where one instance or camera would make no sense."""
    name = thing(phrase)
    if re.search(r"_\d+$|:", name):
        raise NotUnderstood(f"{name!r} is one thing, not a kind of object.")
    return name


def items(text: str) -> list[str]:
    """The parts of `a, b or c`."""
    if {"and", "or"} <= set(text.lower().split()):
        raise NotUnderstood(f"{text!r} is not a plain list.")
    return re.split(r",? (?:or|and) |, ?", text.strip(" ,()"), flags=re.IGNORECASE)


def things(phrases: list[str]) -> list[str]:
    """Two or more different things."""
    names = [thing(phrase) for phrase in phrases]
    if len(names) < 2 or len({key(name) for name in names}) < len(names):
        raise NotUnderstood("It needs two or more different objects to compare.")
    return names


def key(phrase: str) -> str:
    """The same for two mentions of one thing."""
    return thing(phrase).lower().replace("_", " ")
