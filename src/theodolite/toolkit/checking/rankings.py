"""Judges which is nearest, tallest and the like, and the order of appearance."""

import math
import re
from collections.abc import Iterator
from itertools import combinations

from theodolite.toolkit.checking.case import Case, Verdict
from theodolite.toolkit.checking.fields import MEANINGS, RANKS, error_of, is_cut_off
from theodolite.toolkit.checking.mentions import Thing
from theodolite.toolkit.checking.record import Fact
from theodolite.toolkit.checking.senses import GAP_WORDS, distance_fields

_NEAR = r"(closer|closest|nearer|nearest|f[au]rthe(?:r|st))(?: away)? (?:to|from) (?:the )?(@\d+)"
_WORDS = f"{GAP_WORDS} among and away closer farther farthest further furthest nearer or than {' '.join(RANKS)}"
_LEAST_LEAD_M = 0.02


def rankings(case: Case) -> Iterator[Verdict]:
    asked = case.asked
    if not case.question:
        yield from _neither_end(case)
        return
    if asked.is_indirect:
        return
    things, ranks = asked.things_in(asked.asking), [word for word in RANKS if asked.has(word)]
    if (near := re.search(_NEAR, asked.asking)) and not ranks:
        start, fields, most = asked.things_in(near[2])[0], distance_fields(asked), near[1].startswith("f")
        facts = [fact for fact in case.facts("distance") if fact.about["from"] in start]
        # "Is the sofa nearer to the door or the bed?" measures from the sofa.
        if len({fact.about["from"] for fact in facts}) != 1 or asked.has(rf"{near[2]} (?:or|than to|than from)"):
            return
        things.remove(start)
    elif len(ranks) == 1 and not near:
        (field, most), facts = RANKS[ranks[0]], case.facts("size", "elevation")
        fields = (field, *{"top_m": ("centre_m", "bottom_m")}.get(field, ()), *["length_m"] * ("short" in ranks[0]))
    else:
        return
    facts = [fact for fact in facts if fact.row.get(fields[0]) is not None and (fact.cited or asked.is_plain(_WORDS))]
    if case.said.lower() in ("yes", "no"):
        yield from _is_it(case, things, facts, fields, most)
    else:
        candidates = [asked.thing(text) for text in case.options.values()] or things
        yield from _which(case, candidates, facts, fields, most)


def _rows_of(thing: Thing, facts: list[Fact]) -> list[Fact]:
    """Empty unless they stand for all of it: every instance, or a label, which gives its nearest."""
    own = [fact for fact in facts if fact.of in thing]
    whole = {fact.of for fact in own} == thing or any(fact.row.get("asked", fact.of) != fact.of for fact in own)
    return own if whole else []


def _beats(a: Fact, b: Fact, fields: tuple[str, ...], most: bool) -> bool:
    """In every sense that the question allows, and by more than the error."""
    for field in fields:
        if a.row.get(field) is None or b.row.get(field) is None:
            continue
        lead = (a.row[field] - b.row[field]) * (1 if most else -1)
        error = max(math.hypot(error_of(a.row, field), error_of(b.row, field)), _LEAST_LEAD_M)
        if lead <= error or is_cut_off((b if most else a).row, field):
            return False
    return True


def _which(
    case: Case, candidates: list[Thing], facts: list[Fact], fields: tuple[str, ...], most: bool
) -> Iterator[Verdict]:
    thing = case.asked.thing(case.said)
    own = _rows_of(thing, facts)
    rivals = [fact for fact in facts if fact.of not in thing and any(fact.of in other for other in candidates)]
    if not own or not rivals or not any(thing <= other for other in candidates):
        return
    # A label gave its nearest by the gap, which need not be its nearest by centres.
    if fields == ("centre_m",) and len({fact.of for fact in own}) < len(thing):
        return
    better = [rival for rival in rivals if all(_beats(rival, fact, fields, most) for fact in own)]
    if not better:
        yield Verdict(own[0])
        return
    best = (max if most else min)(better, key=lambda fact: fact.row[fields[0]])
    complete = all(_rows_of(other, facts) for other in candidates)
    supports = case.letter_of(lambda text: best.of in case.asked.thing(text), best.of) * complete
    yield Verdict(best, _told(case, [best, own[0]], fields[0]), supports)


def _is_it(
    case: Case, things: list[Thing], facts: list[Fact], fields: tuple[str, ...], most: bool
) -> Iterator[Verdict]:
    if (
        len(things) == 2
        and all(len(thing) == 1 and _rows_of(thing, facts) for thing in things)
        and case.asked.has("than")
    ):
        a, b = (_rows_of(thing, facts)[0] for thing in things)
        truth = True if _beats(a, b, fields, most) else False if _beats(b, a, fields, most) else None
        yield case.yes_or_no(a, truth, _told(case, [a, b], fields[0]))


def _neither_end(case: Case) -> Iterator[Verdict]:
    """With no question, the nearest and the farthest are both answers."""
    thing, facts, fields = case.asked.thing(case.said), case.facts("distance"), ("gap_m", "centre_m")
    facts = [fact for fact in facts if fact.row["gap_m"] is not None]
    for own in (fact for fact in facts if fact.of in thing):
        rivals = [fact for fact in facts if fact.source == own.source]
        if all(any(_beats(rival, own, fields, most) for rival in rivals) for most in (True, False)):
            nearest, *_, farthest = sorted(rivals, key=lambda fact: fact.row["gap_m"])
            yield Verdict(own, f"The nearest is {nearest.of} and the farthest is {farthest.of}.")
        else:
            yield Verdict(own)


def _told(case: Case, facts: list[Fact], field: str) -> str:
    values = " and ".join(f"{case.session.ruler.say(fact.row[field])} for {fact.of}" for fact in facts)
    start = f"From {facts[0].about['from']}, " if facts[0].command == "distance" else "Of each, "
    return f"{start}{MEANINGS[facts[0].command][field]} is {values}."


def orders(case: Case) -> Iterator[Verdict]:
    asked, facts = case.asked, case.facts("order")
    if case.question and (asked.is_indirect or not asked.has(r"order") or not asked.has(r"appear\w*|seen")):
        return
    if asked.has(r"last|reverse\w*|disappear\w*"):
        return

    def rows_in(text: str) -> list[Fact]:
        things = [asked.thing(part) for part in re.split(r", ?(?:then |and )?| then ", text)]
        return [own[0] for thing in things if (own := _rows_of(thing, facts))]

    def slip_in(text: str) -> tuple[Fact, Fact] | None:
        return next(((a, b) for a, b in combinations(rows_in(text), 2) if _first(a) > _first(b)), None)

    if slip := slip_in(case.said):
        late, early = slip
        against = f"{early.of} first appears in f{_first(early)}, before {late.of} in f{_first(late)}."
        in_order = ", ".join(fact.row["asked"] for fact in sorted(rows_in(case.said), key=_first))
        yield Verdict(late, against, case.letter_of(lambda text: not slip_in(text), in_order))
    elif len(rows := rows_in(case.said)) > 1:
        yield Verdict(rows[0])


def _first(fact: Fact) -> int:
    return int(fact.row["first_frame"])
