"""Judges answers about where things are for an observer."""

import re
from collections.abc import Iterator
from dataclasses import replace

from theodolite.toolkit.checking.case import Case, Verdict
from theodolite.toolkit.checking.fields import error_of
from theodolite.toolkit.checking.record import Fact
from theodolite.toolkit.checking.sides import ANGLES, off_deg, read_side, rules_out
from theodolite.toolkit.checking.stances import Stance, asked_stance, goes_on, imagines_an_observer, read_stance
from theodolite.toolkit.wording import capital

_WORDS = (
    "above after ahead am and as at back be behind below direction facing from front hand i if imagine left located m "
    "now on or re rear relative right same seen shown side spot standing suppose then to when where will would your"
)
_SIDE = r"\b(?:(?:front|back|rear) (?:left|right)|left|right|front|ahead|back|behind|above|below)\b"
_AXES = {"right": ("right_m", 1), "left": ("right_m", -1), "above": ("up_m", 1), "below": ("up_m", -1)}
_AXES |= {"front": ("forward_m", 1), "behind": ("forward_m", -1), "back": ("forward_m", -1)}


def directions(case: Case) -> Iterator[Verdict]:
    facts = case.facts("side")
    if not case.question:
        yield from (verdict for fact in facts for verdict in _judged(case, fact, ""))
        return
    if not facts or case.asked.is_indirect:
        return
    stance, rest = asked_stance(case.asked)
    if stance is None:
        yield from _unplaced(case, [fact for fact in facts if _names_it(case, fact, rest)], rest)
        return
    used = [(fact, read_stance(fact, case.record.observers)) for fact in facts]
    fitting = [fact for fact, own in used if own and stance.includes(own)]
    if not _targets(case, stance, rest):
        yield from _which_thing(case, fitting, rest)
    bearing = [fact for fact in fitting if _bears(case, stance, fact, rest)]
    for fact in bearing:
        yield from _judged(case, fact, rest)
    if not bearing:
        for fact, own in used:
            if own and _bears(case, stance, fact, rest):
                yield from _misplaced(case, stance, fact, rest)


def _targets(case: Case, stance: Stance, rest: str) -> list[frozenset[str]]:
    return [thing for thing in case.asked.things_in(rest) if thing != stance.at or stance.facing]


def _bears(case: Case, stance: Stance, fact: Fact, rest: str) -> bool:
    targets, anchor = _targets(case, stance, rest), fact.about.get("relative_to")
    if not targets or fact.of not in targets[0] or not (fact.cited or case.asked.is_plain(_WORDS, rest)):
        return False
    if anchor:
        return len(targets) == 2 and anchor in targets[1]
    # Left or right of the thing faced is the observer's own left or right.
    sideways = not stance.turn_deg and set(re.findall(_SIDE, rest)) <= {"left", "right"}
    return len(targets) == 1 or (targets[1:] == [stance.facing] and sideways)


def _names_it(case: Case, fact: Fact, rest: str) -> bool:
    """Whether the fact is about the first thing that the question names, and compares it with another if need be."""
    things = case.asked.things_in(rest)
    if fact.about.get("relative_to"):
        return len(things) > 1 and fact.of in things[0] and fact.about["relative_to"] in things[1]
    of_another = re.search(r"(?:(?:left|right|front) of|behind|above|below|relative to|respect to) (?:the )?@", rest)
    return any(fact.of in thing for thing in things) and not of_another


def _unplaced(case: Case, facts: list[Fact], rest: str) -> Iterator[Verdict]:
    """The question's observer is not plain, so the one that was cited is trusted, unless it cannot be the one."""
    imagined = imagines_an_observer(case.asked)
    cameras = [fact for fact in facts if fact.about.get("camera") is not None]
    if imagined and cameras and cameras == facts:
        for verdict in _judged(case, cameras[0], rest):
            if not verdict.against:
                against = f"It was taken {cameras[0].about['observer']}, but the question imagines another observer."
                hint = "Measure from there: theo side --at PLACE --facing THING --of TARGET."
                yield Verdict(cameras[0], against, hint=hint)
    elif not goes_on(case.asked.whole.partition("?")[0]):
        for fact in facts:
            if fact.cited and not (imagined and fact in cameras):
                yield from _judged(case, fact, rest)


def _misplaced(case: Case, stance: Stance, fact: Fact, rest: str) -> Iterator[Verdict]:
    """The reading is of the right thing for the wrong observer, so the right one is measured."""
    slip = f"{fact.source} was taken {fact.about['observer']}, which is not the observer in the question."
    anchor = ["--relative-to", fact.about["relative_to"]] if fact.about.get("relative_to") else []
    if (flags := stance.flags()) and (right := case.measure(["side", *flags, "--of", fact.of, *anchor], fact)):
        for verdict in _judged(case, right, rest):
            yield replace(verdict, against=verdict.against and f"{slip} {verdict.against}")
    elif any(not verdict.against for verdict in _judged(case, fact, rest)):
        yield Verdict(fact, slip, hint="Measure again with theo side, --at, --facing and --turn as the question says.")


def _judged(case: Case, fact: Fact, rest: str) -> Iterator[Verdict]:
    angle, doubt, side = fact.row.get("angle_deg"), error_of(fact.row, "angle_deg"), read_side(case.said)
    named = [read_side(words) for words in re.findall(_SIDE, rest)]
    if fact.about.get("relative_to") or "," in case.said or side in ("above", "below"):
        yield from _by_axes(case, fact)
    elif angle is None:
        return
    elif side:
        on_offer = [read_side(text) for text in case.options.values()] or (named if side in named else [])
        offered = {word for word in on_offer if word in ANGLES}
        best = min(sorted(offered), key=lambda word: off_deg(angle, word)) if len(offered) > 1 else ""
        supports = case.letter_of(lambda text: read_side(text) == best, best or _like(side, fact))
        yield Verdict(fact, _told(fact), supports) if rules_out(angle, doubt, side, offered) else Verdict(fact)
    elif case.said.lower() in ("yes", "no") and len(named) == 1 and named[0] in ANGLES:
        is_so = off_deg(angle, named[0]) + doubt < 45
        yield case.yes_or_no(fact, is_so or (False if rules_out(angle, doubt, named[0], ()) else None), _told(fact))


def _like(side: str, fact: Fact) -> str:
    field = "quadrant" if "-" in side else "left_or_right" if side in ("left", "right") else "front_or_behind"
    return str(fact.row[field])


def _by_axes(case: Case, fact: Fact) -> Iterator[Verdict]:
    """For answers such as "left, above, closer": each word must not have the wrong sign."""

    def words_of(text: str) -> list[str]:
        parts = [part.strip().lower() for part in text.split(",") if part.strip()]
        return [word for part in parts for word in (read_side(part) or part).split("-")]

    def fits(text: str) -> bool:
        for word in words_of(text):
            field, sign = _AXES.get(word, ("", 0))
            # Between two things, "in front" may mean nearer or further.
            value = None if anchor and field == "forward_m" else fact.row.get(field)
            if value is not None and sign * value < -max(error_of(fact.row, field), 0.02):
                return False
        return True

    anchor, words = fact.about.get("relative_to"), words_of(case.said)
    if words and set(words) <= {*_AXES, "closer", "farther"}:
        across, upright = fact.row["left_or_right"] or "in line", fact.row["above_or_below"]
        against = f"{capital(fact.about['observer'])}, {fact.of} is {across} and {upright}"
        against += f", compared with {anchor}." if anchor else f", and {fact.row['front_or_behind'] or 'at hand'}."
        single = (upright if words[0] in ("above", "below") else across) * (len(words) == 1)
        yield Verdict(fact) if fits(case.said) else Verdict(fact, against, case.letter_of(fits, single))


def _which_thing(case: Case, facts: list[Fact], rest: str) -> Iterator[Verdict]:
    """For "what is behind me?": the thing named must not be on the opposite half, while another is there."""
    named, thing = {read_side(words) for words in re.findall(_SIDE, rest)}, case.asked.thing(case.said)
    if len(named) != 1 or (side := named.pop()) not in ANGLES or not case.asked.is_plain(_WORDS, rest):
        return
    placed = [fact for fact in facts if fact.row["angle_deg"] is not None and not fact.about.get("relative_to")]
    own = [fact for fact in placed if fact.of in thing]
    there = {fact.of for fact in placed if off_deg(fact.row["angle_deg"], side) < 45}
    if own and len(own) == len(thing) and there:
        wrong = all(rules_out(fact.row["angle_deg"], error_of(fact.row, "angle_deg"), side, ()) for fact in own)
        supports = case.letter_of(lambda text: bool(case.asked.thing(text) & there), min(there) * (len(there) == 1))
        yield Verdict(own[0], _told(own[0]), supports) if wrong else Verdict(own[0])


def _told(fact: Fact) -> str:
    angle = f"{abs(fact.row['angle_deg']):.0f}° {fact.row['left_or_right']} of straight ahead"
    return f"{capital(fact.about['observer'])}, {fact.of} is to the {fact.row['direction']}, {angle}."
