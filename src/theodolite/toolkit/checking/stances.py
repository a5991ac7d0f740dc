"""Whose left and right: the observer that a question describes, and the one that a reading used."""

import re
from dataclasses import dataclass

from theodolite.geometry.bearings import wrap_deg
from theodolite.toolkit.checking.mentions import Mentions, Thing
from theodolite.toolkit.checking.record import Fact

_PLACED = r"(?:stand(?:s|ing)?|stood|sit(?:s|ting)?|sat|seated|start(?:s|ing)?|begin(?:s|ning)?|moves?|moving|am|are)"
_CENTRE = r"(?:the 3d cent(?:er|re) of )?(?:the )?"
_AT = rf"(?:(?:{_PLACED} )?(?:at|by|from)|{_PLACED} (?:on|in|to|near|beside|next to)) {_CENTRE}"
_FACING = (
    r"(?:, )?(?:and )?"
    r"(?:(?P<away>(?:with )?(?:my|your) back to|fac(?:e|es|ing) (?:away from|in the opposite direction of))"
    rf"|fac(?:e|es|ed|ing)(?: towards?)?|look(?:s|ed|ing)? (?:at|towards?)) {_CENTRE}"
)
_STANCE = re.compile(rf"\b{_AT}(?P<at>@\d+) {_FACING}(?P<facing>@\d+)")
# The same with places that the scene does not know.
_ANY_STANCE = re.compile(rf"\b{_PLACED} (?:at|by|on|in|to) (?P<at>(?:[\w@]+ ){{1,9}}?){_FACING}(?P<facing>[\w@]+)")
_TURN = re.compile(
    r"\bturn(?:s|ed|ing)? (?:by )?(?:(?P<before>\d+) (?:°|degrees?) ?)?(?:to )?(?:the |my |your )?"
    r"(?P<way>left|right|clockwise|counter ?clockwise|anti ?clockwise|around|round|(?<=180 degrees )|(?<=180 ° ))"
    r"(?: (?:by )?(?P<after>\d+) (?:°|degrees?))?"
)
_PICTURE = r"(?:image|photo|picture|view|figure)"
_ORDINALS = ("first", "second", "third", "fourth")
_FRAME = re.compile(rf"\b{_PICTURE} (\d{{1,4}})\b|\b({'|'.join(_ORDINALS)}) (?:{_PICTURE}|frame)\b")
_READ = re.compile(r"standing at (?P<at>.+?), (?:facing (?P<away>away from )?(?P<facing>.+?))(?P<then>, then .*)?")


@dataclass(frozen=True)
class Stance:
    at: Thing
    facing: Thing  # empty for a camera, which faces its own way
    turn_deg: float

    def includes(self, other: "Stance") -> bool:
        return self.is_at(other) and abs(wrap_deg(self.turn_deg - other.turn_deg)) < 1

    def is_at(self, other: "Stance") -> bool:
        return other.at <= self.at and other.facing <= self.facing and bool(other.facing) == bool(self.facing)

    def flags(self) -> list[str] | None:
        """The OBSERVER arguments, if they are beyond doubt."""
        if len(self.at) > 1 or len(self.facing) > 1:
            return None
        place = ["--at", *self.at, "--facing", *self.facing] if self.facing else ["--observer", *self.at]
        return place + [f"--turn={self.turn_deg:g}"] * bool(self.turn_deg)


def frames_in(marked: str) -> list[int]:
    """As people count pictures, from 1."""
    return [int(number) - 1 if number else _ORDINALS.index(word) for number, word in _FRAME.findall(marked)]


def asked_stance(asked: Mentions, *, turns: bool = True) -> tuple[Stance | None, str]:
    """The observer, if the question gives exactly one, and what else the question says."""
    text = asked.whole.partition("?")[0]
    found = list(_STANCE.finditer(text))
    rest, turn = _STANCE.sub("", asked.asking), 0.0
    if len(found) == 1:
        at, facing = (asked.things_in(found[0][part])[0] for part in ("at", "facing"))
        turn, text = 180.0 * bool(found[0]["away"]), text[found[0].start() :]
    else:
        text = rest = rest.rpartition(" images ")[2]
        cameras = {f"camera:f{number}" for number in frames_in(rest)}
        cameras |= {name for thing in asked.things_in(rest) for name in thing if name.startswith("camera:")}
        if found or len(cameras) != 1 or imagines_an_observer(asked):
            return None, asked.asking
        at, facing, rest = frozenset(cameras), frozenset(), _FRAME.sub("", rest)
    if turns:
        for match in _TURN.finditer(text):
            size = float(match["before"] or match["after"] or (180 if match["way"].endswith("round") else 90))
            turn += -size if match["way"].startswith(("left", "counter", "anti")) else size
        rest, text = _TURN.sub("", rest), _TURN.sub("", _STANCE.sub("", text))
        if goes_on(text):
            return None, asked.asking
    return Stance(at, facing, wrap_deg(turn) if turn % 360 != 180 else 180), rest


def goes_on(marked: str) -> bool:
    """Whether someone turns or moves, other than to take up their place."""
    return bool(re.search(r"\b(?:turn|rotat|walk|mov|step|go\b|spin)", _ANY_STANCE.sub("", marked)))


def imagines_an_observer(asked: Mentions) -> bool:
    match = _ANY_STANCE.search(asked.whole)
    return bool(match) and not re.search(rf"\b(?:same|camera|frame|{_PICTURE})\b", match[0] if match else "")


def read_stance(fact: Fact, observers: dict[str, str]) -> Stance | None:
    """From the words that every readout gives its observer. None if it stepped or was aimed in some other way."""
    words = str(fact.about.get("observer", ""))
    if seen := re.fullmatch(r"as seen from (.+?)(, then .*)?", words):
        placed = observers.get(seen[1], f"placed and facing like {seen[1]}").removesuffix(".")
        words = placed + (seen[2] or "")
    if camera := re.fullmatch(r"placed and facing like (camera:f\d+)(, then .*)?", words):
        at, facing, then, turn = camera[1], frozenset[str](), camera[2], 0.0
    elif match := _READ.fullmatch(words):
        at, facing, then, turn = match["at"], frozenset([match["facing"]]), match["then"], 180.0 * bool(match["away"])
    else:
        return None
    for step in (then or "").split(", then ")[1:]:
        if not (turned := re.fullmatch(r"turned ([\d.]+)° (left|right)", step)):
            return None
        turn += float(turned[1]) * (1 if turned[2] == "right" else -1)
    return Stance(frozenset([at]), facing, turn)
