"""From a reading's rows to an answer, or to the reason why they give none."""

from collections.abc import Callable, Sequence
from typing import Any

from theodolite.agents.harnesses.offline.forms import Finding
from theodolite.agents.harnesses.offline.phrases import NotUnderstood
from theodolite.agents.harnesses.offline.request import Request
from theodolite.errors import EvidenceError
from theodolite.toolkit.checking.fields import error_of, is_cut_off
from theodolite.toolkit.checking.units import Unit, read_quantity
from theodolite.toolkit.reading import Reading, Row

_OPTION_TOLERANCE = 0.25  # a numeric option further than this share from the measurement is not supported by it


def undecided(reading: Reading, why: str, hint: str = "theo bev") -> EvidenceError:
    return EvidenceError("undecided", f"{why} What is known: {reading.conclusion}", next(iter(reading.warnings), hint))


def rows_for(reading: Reading, names: Sequence[str]) -> list[Row]:
    if len(reading.rows) != len(names):
        raise undecided(reading, f"The reading does not have one row for each of {', '.join(names)}.")
    return reading.rows


def known(reading: Reading, row: Row, field: str) -> Any:
    if row.get(field) is None:
        raise undecided(reading, "The scan does not give what was asked.")
    return row[field]


def whole(reading: Reading, row: Row, field: str) -> float:
    """The value, unless it is only a lower bound."""
    value: float = known(reading, row, field)
    if is_cut_off(row, field):
        name, unit = "the room" if reading.command == "room" else row["of"], "m²" if field.endswith("_m2") else "m"
        message = f"The answer is at least {value:.2f} {unit}: {name} was not seen whole. {reading.conclusion}"
        raise EvidenceError("cut_off", message, f"Add frames that show all of {name}, and ask again.")
    return value


def best(reading: Reading, rows: Sequence[Row], field: str, *, most: bool) -> tuple[int, str]:
    """The index of the row with the most or the least, and a warning if the next is within their error."""
    values = [known(reading, row, field) for row in rows]
    first, *rest = sorted(range(len(rows)), key=values.__getitem__, reverse=most)
    # A lower bound may hide a larger value: that can unseat the least, or overtake the most.
    for index in rest if most else [first] * bool(rest):
        if is_cut_off(rows[index], field):
            why = f"{rows[index]['of']} was not seen whole, so it cannot be ranked."
            raise undecided(reading, why, f"theo frames --of {rows[index]['of']}")
    if not rest:
        return first, ""
    lead = abs(values[first] - values[rest[0]])
    pair = f"{rows[first]['of']} and {rows[rest[0]]['of']}"
    if not lead:
        raise undecided(reading, f"{pair} measure the same.")
    close = lead < max(error_of(rows[first], field), error_of(rows[rest[0]], field))
    return first, f"{pair} differ by less than the error of the measurement; check them with `theo bev`." * close


class Choice:
    """Answers with the letter of the option that means the same, or with the words if there are no options."""

    def __init__(self, request: Request, meaning: Callable[[str], Any]) -> None:
        self.meanings = {letter: meaning(text) for letter, text in request.options.items()}

    def among(self, allowed: Sequence[Any]) -> "Choice":
        if strangers := [letter for letter, meaning in self.meanings.items() if meaning not in allowed]:
            raise NotUnderstood(f"It cannot check option {strangers[0]}.")
        return self

    def say(self, reading: Reading, meant: Any, words: str) -> str:
        letters = [letter for letter, meaning in self.meanings.items() if meaning == meant]
        if self.meanings and len(letters) != 1:
            raise undecided(reading, f"The measured answer is {words}, which is not exactly one of the options.")
        return letters[0] if letters else words


def yes_or_no(request: Request) -> Callable[[Reading, bool], str]:
    choice = Choice(request, str.lower).among(["yes", "no"])
    return lambda reading, yes: choice.say(reading, *["yes" if yes else "no"] * 2)


class Quantity:
    """Answers with a field's value in the unit asked, or with the letter of the nearest option."""

    def __init__(self, request: Request, power: int = 1) -> None:
        self.unit = request.unit or Unit(power=power)
        self.options = {letter: self._in_metres(letter, text) for letter, text in request.options.items()}

    def _in_metres(self, letter: str, text: str) -> float:
        number, unit = read_quantity(text) or (None, None)
        if number is None or (unit or self.unit).power != self.unit.power or not (unit or text[-1].isdigit()):
            raise NotUnderstood(f"It cannot check option {letter}.")
        return number * (unit or self.unit).size

    def say(self, reading: Reading, row: Row, field: str, sense: str, warning: str = "") -> Finding:
        value = whole(reading, row, field)
        said = self.unit.number(value)
        remark = f"The answer is {sense}: {said} {self.unit}."
        if not self.options:
            return Finding(said, reading, remark, warning)
        (miss, letter), (next_miss, _), *_ = sorted((abs(v - value), letter) for letter, v in self.options.items())
        if miss > max(_OPTION_TOLERANCE * value, error_of(row, field)) or next_miss - miss < 1e-9:
            raise undecided(reading, f"The measured {said} {self.unit} does not single out one of the options.")
        return Finding(letter, reading, f"{remark} The nearest option is {letter}.", warning)
