"""Judges the turns of a route, a camera's motion and compass directions."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from theodolite.geometry.bearings import bearing_deg
from theodolite.toolkit.checking.case import Case, Verdict
from theodolite.toolkit.checking.fields import error_of
from theodolite.toolkit.checking.record import Fact
from theodolite.toolkit.checking.sides import ANGLES, off_deg, read_compass, read_side, rules_out
from theodolite.toolkit.checking.stances import asked_stance, frames_in, read_stance

_CORNER_DEG = 25.0  # a walker's corners are not where the centres of the landmarks are
_MOVE, _TURN = r"mov(?:e|es|ed|ing)", r"(?:turn(?:s|ed|ing)?|rotat(?:e|es|ed|ing))"


def _turns_in(text: str) -> list[str]:
    words = re.findall(r"\w+", re.sub(r"\ba?round\b", "back", text.lower()))
    turns = [word for word in words if word not in ("turn", "then", "and", "to", "the", "go", "straight")]
    return turns if set(turns) <= {"left", "right", "back"} else []


def routes(case: Case) -> Iterator[Verdict]:
    said = _turns_in(case.said)
    for _, group in groupby(case.facts("route") if said else [], lambda fact: fact.source):
        legs = list(group)
        turning = [leg for leg in legs if leg.row.get("turn") not in (None, "straight")]
        if len(turning) != len(said) or not _is_the_route(case, legs):
            continue

        def fits(text: str, turning: list[Fact] = turning) -> bool:
            turns = _turns_in(text)
            return len(turns) == len(turning) and not any(map(_is_wrong_turn, turns, turning))

        measured = [leg.row["turn"] for leg in turning]
        told = ", then ".join(f"{leg.row['turn']} ({abs(leg.row['turn_deg']):.0f}°)" for leg in turning)
        supports = case.letter_of(lambda text, turns=measured: _turns_in(text) == turns, ", ".join(measured))  # type: ignore[misc]
        supports = supports or case.letter_of(fits)
        yield Verdict(legs[0]) if fits(case.said) else Verdict(legs[0], f"The route turns {told}.", supports)


def _is_wrong_turn(word: str, leg: Fact) -> bool:
    doubt = max(error_of(leg.row, "turn_deg"), _CORNER_DEG)
    return rules_out(leg.row["turn_deg"], doubt, word, ("left", "right", "back"))


def _is_the_route(case: Case, legs: list[Fact]) -> bool:
    if not case.question:
        return True
    stance, own = asked_stance(case.asked, turns=False)[0], read_stance(legs[0], case.record.observers)
    if not re.search(r"\bturn", case.question.text, re.IGNORECASE) or (stance and own and not stance.includes(own)):
        return False
    named = all(any(leg.of in thing for thing in case.asked.things) for leg in legs)
    return legs[0].cited or bool(stance and own and named)


def motions(case: Case) -> Iterator[Verdict]:
    text = " ".join([case.asked.asking, case.said, *case.options.values()]).lower()
    moved, turned = (bool(re.search(rf"\b{verb}\b", text)) for verb in (_MOVE, _TURN))

    def side_in(words: str) -> str | None:
        return read_side(re.sub(rf"^(?:{_MOVE}|{_TURN}) ", "", words.lower()))

    side = side_in(case.said)
    if side not in ANGLES or (moved and turned) or (case.question and not (moved or turned)):
        return
    for fact in case.facts("motion"):
        if "object" in fact.about or (case.question and not _is_the_motion(case, fact)):
            continue
        row, verdicts = fact.row, []
        if not moved and side in ("left", "right") and error_of(row, "turn_deg") < abs(row["turn_deg"]) < 160:
            word = "right" if row["turn_deg"] > 0 else "left"
            against = f"From {fact.about['from']} to {fact.of} it turned {abs(row['turn_deg']):.0f}° {word}."
            supports = case.letter_of(lambda option, word=word: side_in(option) == word, word)  # type: ignore[misc]
            verdicts.append(Verdict(fact) if side == word else Verdict(fact, against, supports))
        if not turned and row["direction"]:
            scaled = row["forward_m"] is not None
            angle = bearing_deg(row["forward_m"], row["right_m"]) if scaled else ANGLES[row["direction"]]
            against = f"From {fact.about['from']} to {fact.of} it moved towards its {row['direction']}."
            verdicts.append(_by_angle(case, fact, angle, 22.5, side_in, against))
        yield from verdicts


def _is_the_motion(case: Case, fact: Fact) -> bool:
    ends = [re.fullmatch(r"camera:f(\d+)", name) for name in (fact.about["from"], fact.of)]
    frames, named = [int(end[1]) for end in ends if end], frames_in(case.asked.asking)
    if len(frames) < 2 or case.asked.is_indirect or not case.asked.has("camera|i|you|viewpoint"):
        return False
    if len(named) == 2:
        return named == frames and case.asked.has("from .* to")
    in_order = frames[0] < frames[1] and named in ([], frames[:1])
    return in_order and (fact.cited or len(case.session.scene.state.frames) == 2)


def compasses(case: Case) -> Iterator[Verdict]:
    if not read_compass(case.said) or case.asked.is_indirect:
        return
    for fact in case.facts("compass"):
        start, arrow, end = fact.of.partition("->")
        angle, direction = fact.row["bearing_deg"], fact.row["direction"]
        against = f"{end} is {direction} of {start}" if arrow else f"{start} faces {direction}"
        if case.question and arrow:
            ends = _compass_ends(case)
            if ends and start in ends[1] and end in ends[0] and not (start in ends[0] and end in ends[1]):
                angle, against = angle + 180, f"{against}, and the question asks the other way round"
            elif not (ends and start in ends[0] and end in ends[1]):
                continue
        elif case.question and not (fact.cited and case.asked.has("fac(?:e|es|ing) [?]")):
            continue
        yield _by_angle(case, fact, angle, error_of(fact.row, "bearing_deg"), read_compass, f"{against}.")


def _compass_ends(case: Case) -> list[frozenset[str]]:
    """From which thing, and to which."""
    last = re.split(r" , (?=(?:in )?wh)", case.asked.asking)[-1]
    if match := re.search(r"\bis (?:the )?(@\d+) (?:located )?(?:relative to|from) (?:the )?(@\d+) \?", last):
        return [case.asked.things_in(mark)[0] for mark in (match[2], match[1])]
    return []


def _by_angle(
    case: Case, fact: Fact, angle: float, doubt: float, read: Callable[[str], str | None], against: str
) -> Verdict:
    word = read(case.said) or ""
    offered = {found for found in map(read, case.options.values()) if found in ANGLES}
    if not rules_out(angle, doubt, word, offered):
        return Verdict(fact)
    alike = offered or [other for other in ANGLES if read(other) and ("-" in other) == ("-" in word)]
    best = min(sorted(alike), key=lambda other: off_deg(angle, other))
    return Verdict(fact, against, case.letter_of(lambda text: read(text) == best, best))
