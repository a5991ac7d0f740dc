"""How far, and which is nearest or farthest."""

import re

from theodolite.agents.harnesses.offline.evidence import Choice, Quantity, best, rows_for, yes_or_no
from theodolite.agents.harnesses.offline.forms import WHAT_IS, WHICH, Finding, Form, Plan, measure
from theodolite.agents.harnesses.offline.phrases import NotUnderstood, items, key, kind, thing, things
from theodolite.agents.harnesses.offline.request import Request
from theodolite.toolkit.calls import Toolkit
from theodolite.toolkit.checking.fields import DISTANCES

_NEAREST = re.compile(r"(?:the|its) (?:nearest|closest) (.+)", re.IGNORECASE)
_CENTRE = re.compile(r"the (?:cent(?:re|er)|middle) of (.+)|(.+)'s cent(?:re|er)", re.IGNORECASE)
# No comma may follow: "which is nearest, the sofa, the tv or the lamp" does not measure from the sofa.
_RANK = r"(?P<rank>(?:closer|closest|nearer|nearest)(?: to)?|f[au]rthe(?:r|st)(?: away)? from)(?!,)"


def _how_far(request: Request, a: str, b: str, gap: str = "") -> Plan:
    senses = {request.sense, gap and "gap_m"} - {None, ""}
    if (centre_a := _CENTRE.fullmatch(a)) and (centre_b := _CENTRE.fullmatch(b)):
        a, b = centre_a[1] or centre_a[2], centre_b[1] or centre_b[2]
        senses.add("centre_m")
    if len(senses) > 1:
        raise NotUnderstood("It asks for the gap and for the distance between centres.")
    field = next(iter(senses), None) or "gap_m"
    if _NEAREST.fullmatch(a):  # only --b may be a label with several instances
        a, b = b, a
    nearest = _NEAREST.fullmatch(b)
    start, end = things([a, kind(nearest[1]) if nearest else b])
    quantity = Quantity(request)

    def plan(toolkit: Toolkit) -> Finding:
        reading = measure(toolkit, "distance", a=start, b=end)
        (row,) = rows_for(reading, [end])
        return quantity.say(reading, row, field, DISTANCES[field])

    return plan


def _is_farthest(rank: str) -> bool:
    return rank.lower().startswith("f")


def _which_of(request: Request, rank: str, anchor: str, candidates: str = "") -> Plan:
    start, *names = things([anchor, *things(items(candidates) if candidates else list(request.options.values()))])
    choice = Choice(request, key).among([key(name) for name in names])

    def plan(toolkit: Toolkit) -> Finding:
        reading = measure(toolkit, "distance", a=start, b=names)
        rows = rows_for(reading, names)
        index, warning = best(reading, rows, request.sense or "gap_m", most=_is_farthest(rank))
        said = choice.say(reading, key(names[index]), names[index])
        return Finding(said, reading, _ranked(request, rank, rows[index]["of"]), warning)

    return plan


def _which_instance(request: Request, rank: str, anchor: str, label: str) -> Plan:
    start, label = things([anchor, kind(label)])
    choice = Choice(request, key)
    if not all(re.fullmatch(r".+ \d+", meaning) for meaning in choice.meanings.values()):
        raise NotUnderstood("Its options are not names of instances.")

    def plan(toolkit: Toolkit) -> Finding:
        reading = measure(toolkit, "distance", a=start, b=label, each=True)
        rows = reading.rows or rows_for(reading, [label])
        index, warning = best(reading, rows, request.sense or "gap_m", most=_is_farthest(rank))
        name = rows[index]["of"]
        said = choice.say(reading, name.lower().replace("_", " "), name)
        return Finding(said, reading, _ranked(request, rank, name), warning)

    return plan


def _is_it_nearer(request: Request, rank: str, anchor: str, a: str, b: str) -> Plan:
    start, names, say = thing(anchor), things([anchor, a, b])[1:], yes_or_no(request)

    def plan(toolkit: Toolkit) -> Finding:
        reading = measure(toolkit, "distance", a=start, b=names)
        rows = rows_for(reading, names)
        index, warning = best(reading, rows, request.sense or "gap_m", most=_is_farthest(rank))
        return Finding(say(reading, index == 0), reading, _ranked(request, rank, rows[index]["of"]), warning)

    return plan


def _ranked(request: Request, rank: str, name: str) -> str:
    return f"By {DISTANCES[request.sense or 'gap_m']}, {name} is the {'farthest' if _is_farthest(rank) else 'nearest'}."


FORMS = (
    Form(
        _how_far,
        (
            r"how far(?: away)? is it from <a> to <b>",
            r"how far is it between <a> and <b>",
            r"how far(?: away| apart)? (?:is|are) <a>(?: away)? from <b>",
            r"how far(?: away)? from <a> (?:is|are) <b>",
            r"how far <a> is from <b>",
            r"how far apart are <a> and <b>",
            r"how far are <a> and <b> (?:apart|from each other|from one another)",
            r"how close (?:is|are) <a> to <b>",
            rf"(?:{WHAT_IS} )?(?:the )?(?:(?P<gap>gap|(?:shortest|minimum) distance)|distance) between <a> and <b>",
            rf"(?:{WHAT_IS} )?(?:the )?(?:(?P<gap>gap|(?:shortest|minimum) distance)|distance) from <a> to <b>",
            rf"{WHAT_IS} the distance of <a> from <b>",
            r"how (?:big|wide|large) is the (?P<gap>gap) between <a> and <b>",
            r"how much (?P<gap>space|room) is(?: there)? between <a> and <b>",
        ),
        unit_power=1,
        has_sense=True,
    ),
    Form(
        _which_of,
        (
            rf"{WHICH} \(<candidates>\) is(?: the)? {_RANK} <anchor>",
            rf"{WHICH} is(?: the)? {_RANK} <anchor>(?:[:?]| -) <candidates>",
            rf"{WHICH} is(?: the)? {_RANK} <anchor>, (?P<candidates>.+ or .+)",
            rf"{WHICH} is(?: the)? {_RANK} <anchor> \(<candidates>\)",
            rf"{WHICH} is(?: the)? {_RANK} <anchor>",
            rf"which(?: one)? of <candidates> is(?: the)? {_RANK} <anchor>",
            rf"(?:of|among) <candidates> which(?: one)? is(?: the)? {_RANK} <anchor>",
            rf"is (?P<candidates>.+ or .+?) {_RANK} <anchor>",
        ),
        has_sense=True,
    ),
    Form(
        lambda request, rank, anchor, a, b: _which_of(request, rank, anchor, f"{a} or {b}"),
        (rf"is <anchor> {_RANK} <a> or(?: to| from)? <b>",),
        has_sense=True,
    ),
    Form(
        _is_it_nearer,
        (rf"is <anchor> {_RANK} <a> than (?:to|from) <b>", rf"is <a> {_RANK} <anchor> than <b> is"),
        has_sense=True,
    ),
    Form(
        _which_instance,
        (
            rf"which(?: of the)? <label> is(?: the)? {_RANK} <anchor>",
            r"(?:which|what) is the (?P<rank>closest|nearest|f[au]rthest) <label> (?:to|from) <anchor>",
        ),
        has_sense=True,
    ),
)
