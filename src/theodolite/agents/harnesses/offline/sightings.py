"""How many there are, whether there are any, and in what order things first appear."""

from itertools import pairwise

from theodolite.agents.harnesses.offline.evidence import Choice, known, rows_for, undecided, yes_or_no
from theodolite.agents.harnesses.offline.forms import SCENE, WHAT_IS, Finding, Form, Plan, measure
from theodolite.agents.harnesses.offline.phrases import NotUnderstood, items, key, kind, things
from theodolite.agents.harnesses.offline.request import Request
from theodolite.toolkit.calls import Toolkit
from theodolite.toolkit.checking.fields import is_cut_off
from theodolite.toolkit.checking.units import read_count
from theodolite.toolkit.reading import Reading

_HERE = rf"(?: (?:in {SCENE}|(?:in )?here))?(?: in total| altogether)?"
_IN_VIDEO = r"(?: in (?:the|this) (?:video|scan))?"


def _number(text: str) -> int:
    if (count := read_count(text)) is None:
        raise NotUnderstood(f"The option {text!r} is not a count.")
    return count


def _count(toolkit: Toolkit, label: str) -> tuple[Reading, int]:
    reading = measure(toolkit, "count", of=label)
    return reading, known(reading, rows_for(reading, [label])[0], "count")


def _how_many(request: Request, of: str) -> Plan:
    label, choice = kind(of), Choice(request, _number)

    def plan(toolkit: Toolkit) -> Finding:
        reading, count = _count(toolkit, label)
        if is_cut_off(reading.rows[0], "count"):
            raise undecided(reading, f"There are at least {count}, and there may be more.")
        return Finding(choice.say(reading, count, str(count)), reading)

    return plan


def _is_there(request: Request, of: str) -> Plan:
    label, say = kind(of), yes_or_no(request)

    def plan(toolkit: Toolkit) -> Finding:
        reading, count = _count(toolkit, label)
        return Finding(say(reading, count > 0), reading)

    return plan


def _first_frames(toolkit: Toolkit, names: list[str]) -> tuple[Reading, dict[str, int]]:
    reading = measure(toolkit, "order", of=names)
    rows = zip(names, rows_for(reading, names), strict=True)
    return reading, {key(name): known(reading, row, "first_frame") for name, row in rows}


def _in_what_order(request: Request, of: str) -> Plan:
    names = things(items(of))
    orders = Choice(request, lambda text: [key(item) for item in items(text)]).meanings
    if any(sorted(order) != sorted(map(key, names)) for order in orders.values()):
        raise NotUnderstood("Its options are not orders of the things that it lists.")

    def plan(toolkit: Toolkit) -> Finding:
        reading, frames = _first_frames(toolkit, names)
        if orders:
            fitting = [
                letter for letter, order in orders.items() if all(frames[a] <= frames[b] for a, b in pairwise(order))
            ]
            if len(fitting) != 1:
                raise undecided(reading, "The frames do not single out one of the orders on offer.", "theo frames")
            return Finding(fitting[0], reading)
        if len(set(frames.values())) < len(frames):
            raise undecided(reading, "Some of them first appear in the same frame.", "theo frames")
        return Finding(", ".join(sorted(names, key=lambda name: frames[key(name)])), reading)

    return plan


def _which_first(request: Request, of: str = "") -> Plan:
    names = things(items(of) if of else list(request.options.values()))
    choice = Choice(request, key).among([key(name) for name in names])

    def plan(toolkit: Toolkit) -> Finding:
        reading, frames = _first_frames(toolkit, names)
        first, second, *_ = sorted(names, key=lambda name: frames[key(name)])
        if frames[key(first)] == frames[key(second)]:
            raise undecided(reading, f"{first} and {second} first appear in the same frame.", "theo frames")
        return Finding(choice.say(reading, key(first), first), reading)

    return plan


FORMS = (
    Form(
        _how_many,
        (
            rf"how many <of>(?: (?:are|is)(?: there| visible)?| there are| (?:can|do) you (?:see|find|count))?{_HERE}",
            rf"how many <of> does {SCENE} (?:have|contain)",
            rf"(?:count|(?:(?:{WHAT_IS}|count) )?(?:the )?(?:total )?number of)(?: all)? <of>{_HERE}",
            rf"(?:{WHAT_IS}|count) the (?:total )?number of <of>{_HERE}",
        ),
    ),
    Form(_is_there, (rf"(?:is there an?|(?:is|are) there any) <of>{_HERE}",)),
    Form(
        _in_what_order,
        (
            r"what (?:will be|is) the (?:first-time )?appearance order of the following (?:categories|objects)"
            rf"{_IN_VIDEO}: <of>",
            rf"what is the order of (?:first )?appearance of <of>{_IN_VIDEO}",
            rf"in (?:what|which) order do <of> (?:first )?appear{_IN_VIDEO}",
        ),
    ),
    Form(
        _which_first,
        (rf"which(?: one| object| of these)? (?:appears|is seen) first{_IN_VIDEO}(?:(?:[,:?]| -) <of>)?",),
    ),
)
