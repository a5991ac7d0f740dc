"""Several measured things in order, as words."""

import math
from collections.abc import Sequence

from theodolite.toolkit.numbers import Measure, Ruler
from theodolite.toolkit.wording import listed

Named = Sequence[tuple[str, Measure]]


def ranked(ruler: Ruler, things: Named, *, largest_first: bool = False) -> str:
    return listed(f"{name} {ruler.say(measure)}" for name, measure in _in_order(things, largest_first))


def close_call(things: Named, most: str, *, largest_first: bool = False) -> str:
    """A sentence if the first two cannot be told apart, and otherwise nothing. The scale's error is common to both."""
    (first, a), (second, b), *others = _in_order(things, largest_first)
    open_ended = [name for name, measure in [(second, b), *others] if measure.at_least] if largest_first else []
    if open_ended:
        return f" Cut off in every frame, {listed(open_ended)} may be the {most}."
    if abs(a.value - b.value) < 1e-6:
        return f" {first} and {second} are tied."
    if abs(a.value - b.value) <= math.hypot(a.doubt, b.doubt):
        return f" {first} is the {most}, but {second} is within the error of it."
    return ""


def _in_order(things: Named, largest_first: bool) -> Named:
    return sorted(things, key=lambda thing: round(thing[1].value, 6), reverse=largest_first)
