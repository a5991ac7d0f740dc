"""Judges lengths, areas and counts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from theodolite.toolkit.checking.case import Case, Verdict
from theodolite.toolkit.checking.fields import MEANINGS, error_of, is_cut_off
from theodolite.toolkit.checking.record import Fact
from theodolite.toolkit.checking.senses import Sense, sense_of
from theodolite.toolkit.checking.units import UNIT, Unit, read_count, read_quantity
from theodolite.toolkit.wording import quote

CLOSE_ENOUGH = 0.05  # of the value: a smaller miss is never worth an objection
_OPTION_REACH = 0.25  # an option further than this share from the value is not supported by it
_USUAL_UNITS = ("m", "cm", "mm", "ft", "in")


def counts(case: Case) -> Iterator[Verdict]:
    number, asked = read_count(case.said), case.asked
    plain = asked.has("how many|number of|count") and asked.is_plain("all altogether count have number see total")
    if number is None or (case.question and not (plain and not asked.is_indirect)):
        return
    for fact in case.facts("count"):
        if case.question and asked.things_in(asked.asking) != [asked.thing(fact.of)]:
            continue
        count = fact.row["count"]
        as_total = not case.question and number == fact.about.get("total")
        if number == count or as_total or (fact.warned and number > count):
            yield Verdict(fact)
            continue
        supports = case.letter_of(lambda text, count=count: read_count(text) == count, str(count))  # type: ignore[misc]
        hint = f"If the count is wrong, see theo frames --of {quote(fact.of)}, then drop or segment and count again."
        yield Verdict(fact, f"The count of {fact.of} is {count}.", supports, hint)


def lengths(case: Case) -> Iterator[Verdict]:
    if not read_quantity(case.said) or re.search(r"(?:°|deg|degrees|\d ?s|seconds)$", case.said):
        return
    if not case.question:
        yield from _unasked(case)
    elif (sense := sense_of(case.asked)) and not case.asked.is_indirect:
        about = [fact for fact in case.facts(*MEANINGS) if _is_about(case, sense, fact)]
        fitting = [fact for fact in about if fact.command in sense.fields]
        for fact in fitting:
            yield from _judged(case, fact, sense.fields[fact.command])
        if not fitting and "elevation" in sense.fields:
            yield from _own_height_instead(case, sense, [fact for fact in about if fact.command == "size"])


def _is_about(case: Case, sense: Sense, fact: Fact) -> bool:
    """A plain question must name exactly what was measured. Any other counts only if the reading is cited."""
    things = case.asked.things_in(case.asked.asking)
    names = [] if fact.command == "room" else [fact.of, *[fact.about.get("from", "")] * (fact.command == "distance")]
    if case.asked.is_plain(sense.words) and len(things) == sense.things:
        orders = (names, names[::-1]) if len(names) == len(things) else ()
        return any(all(name in thing for name, thing in zip(order, things, strict=True)) for order in orders)
    return fact.cited and bool(names) and all(":" in name or any(name in thing for thing in things) for name in names)


def _own_height_instead(case: Case, sense: Sense, sizes: list[Fact]) -> Iterator[Verdict]:
    for size in sizes:
        if ":" not in size.of and (fact := case.measure(["elevation", "--of", size.of], size)):
            for verdict in _judged(case, fact, sense.fields["elevation"]):
                slip = f"{size.source} measures the object itself, not its height above the floor. "
                yield replace(verdict, against=verdict.against and slip + verdict.against)


def _unasked(case: Case) -> Iterator[Verdict]:
    """With no question, any sense will do, and so will a sum or a difference, or a faithful change of unit."""
    number, unit = read_quantity(case.said) or (0.0, None)
    facts = case.facts(*MEANINGS)
    for fact in facts:
        fields = _fields(fact)
        values = [(fact.row[field], _power(field)) for field in fields]
        for a, b in combinations(facts[:12], 2):
            both = [field for field in fields if fact in (a, b) and field in _fields(a) and field in _fields(b)]
            values += [(abs(a.row[f] + sign * b.row[f]), _power(f)) for f in both for sign in (1, -1)]
        sizes = [
            (value, unit.size if unit else Unit.named(name).metres ** power)
            for value, power in values
            for name in _USUAL_UNITS
        ]
        if any(abs(number * size - value) <= 0.01 * value for value, size in sizes):
            yield Verdict(fact)
        else:
            yield from _judged(case, fact, tuple(fields))


def _fields(fact: Fact) -> list[str]:
    return [field for field in fact.row if field in MEANINGS[fact.command] and fact.row[field] is not None]


def _power(field: str) -> int:
    return 2 if field.endswith("_m2") else 1


def _judged(case: Case, fact: Fact, fields: tuple[str, ...]) -> Iterator[Verdict]:
    given = (read_quantity(case.said) or (0, None))[1] or (case.question and case.question.unit)
    known = [field for field in fields if field in _fields(fact) and (not given or given.power == _power(field))]
    if not known or case.session.scene.state.scale.source == "none":
        return
    if any(_allows(case, fact, field) for field in known):
        yield Verdict(fact)
        return
    field, meanings = known[0], MEANINGS[fact.command]
    unit, value, doubt = given or Unit(power=_power(field)), fact.row[field], error_of(fact.row, field)
    subject = f"{fact.about['from']} and {fact.of}" if fact.command == "distance" else fact.of
    bound = "at least " * is_cut_off(fact.row, field)
    interval = f" (±{unit.number(doubt)})" * (not bound and unit.number(doubt) != "0")
    against = f"For {subject}, {meanings[field]} is {bound}{unit.number(value)} {unit}{interval}."
    others = [other for other in _fields(fact) if other not in known and _power(other) == _power(field)]
    if mistaken := next((o for o in others if not is_cut_off(fact.row, o) and _allows(case, fact, o, True)), None):
        against += f" The answer matches {meanings[mistaken]}, which is not what is asked."
    in_words = unit.number(value) + f" {unit}" * (unit.size != _units(case, "0", field)[0].size)
    supports = _nearest_option(case, fact, field) if case.options else in_words
    yield Verdict(fact, against, "" if bound else supports)


def _units(case: Case, text: str, field: str) -> list[Unit]:
    """The unit that a number is in. A question that asks for none may imply one, by the lengths that it states."""
    if unit := (read_quantity(text) or (0, None))[1] or (case.question and case.question.unit):
        return [unit]
    stated = re.findall(rf"\d ?({UNIT})", case.question.stem if case.question else "", re.IGNORECASE | re.ASCII)
    return [Unit(power=_power(field)), *(Unit(Unit.named(name).metres, _power(field)) for name in stated)]


def _miss(case: Case, text: str, fact: Fact, field: str) -> float:
    number = (read_quantity(text) or (float("inf"), None))[0]
    misses = (number * unit.size - fact.row[field] for unit in _units(case, text, field))
    return float(min(0 if miss > 0 and is_cut_off(fact.row, field) else abs(miss) for miss in misses))


def _nearest_option(case: Case, fact: Fact, field: str) -> str:
    miss, letter = min((_miss(case, text, fact, field), letter) for letter, text in case.options.items())
    return letter if miss <= max(_OPTION_REACH * fact.row[field], error_of(fact.row, field)) else ""


def _allows(case: Case, fact: Fact, field: str, strictly: bool = False) -> bool:
    value, doubt, miss = abs(fact.row[field]), error_of(fact.row, field), _miss(case, case.said, fact, field)
    if case.options and not strictly:
        nearest = _nearest_option(case, fact, field)
        return not nearest or miss <= _miss(case, case.options[nearest], fact, field) + 2 * doubt + 1e-9
    decimals = len(match[1]) if (match := re.search(r"\.(\d+)", case.said)) else 0
    rounding = min(0.5 * 10**-decimals * _units(case, case.said, field)[0].size, max(0.1 * value, 0.05))
    return bool(miss <= max(doubt, CLOSE_ENOUGH * value) + rounding + 1e-9)
