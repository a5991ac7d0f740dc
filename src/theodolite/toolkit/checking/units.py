"""Numbers with units, as questions and answers write them."""

import re
from dataclasses import dataclass

from theodolite.toolkit.lengths import HEDGE, METRES_PER_UNIT, NUMBER, keyed, length

_LENGTH = "|".join(sorted(METRES_PER_UNIT, key=len, reverse=True))
UNIT = rf"(?:(?:square |sq\.? ?)(?:{_LENGTH})|(?:{_LENGTH})(?:\^?2|²| squared)?)(?!\w)"
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")


@dataclass(frozen=True)
class Unit:
    metres: float = 1.0  # of one side, if it is square
    power: int = 1

    @classmethod
    def named(cls, text: str) -> "Unit":
        """From words that match UNIT."""
        side = re.sub(r"^(?:square |sq\.? ?)|(?:\^?2|²| squared)$", "", text.lower())
        return cls(METRES_PER_UNIT[side], 1 if side == text.lower() else 2)

    @property
    def size(self) -> float:
        return self.metres**self.power

    def number(self, metres: float) -> str:
        """A value in metres or square metres, in this unit and with the decimals that suit it."""
        decimals = 2 if self.metres > 0.1 else 1 if self.metres >= 0.01 else 0
        return f"{round(metres / self.size, decimals) + 0:.12g}"

    def __str__(self) -> str:
        symbol = next(name for name, metres in METRES_PER_UNIT.items() if metres == self.metres)
        return symbol + "²" * (self.power == 2)


def read_quantity(text: str) -> tuple[float, Unit | None] | None:
    """The number and unit of `2.4`, `three`, `about 75 cm`, `5 ft 10 in` or `12 sq ft`; None for any other text."""
    if len(text) > 40:
        return None
    if text.lower() in _COUNTS:
        return float(_COUNTS.index(text.lower())), None
    text = re.sub(f"^{HEDGE}", "", keyed(text))
    text = re.sub(r"^(-?(?:\d+(?=,\d\d?\b)|0)),(?=\d+ ?[a-z°])", r"\1.", text)  # with no unit, 2,5 may be a list
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    if match := re.fullmatch(rf"({NUMBER}) ?(?:({UNIT})|°|deg|degrees|s|seconds)?", text, re.IGNORECASE | re.ASCII):
        return float(match[1]), Unit.named(match[2]) if match[2] else None
    try:
        unit = Unit.named("m" if "m" in text else "in")
        return (length(text) / unit.metres, unit) if re.search(r"[a-z'\"]", text) else None
    except ValueError:
        return None


def read_count(text: str) -> int | None:
    quantity = read_quantity(text) if text.isdecimal() or text.lower() in _COUNTS else None
    return int(quantity[0]) if quantity else None
