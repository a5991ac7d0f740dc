"""`size` and `elevation`: an object's own extent, and its heights above the floor."""

import math
from collections.abc import Sequence

import numpy as np

from theodolite.errors import EvidenceError
from theodolite.geometry.polygons import area
from theodolite.geometry.poses import UP
from theodolite.scene.doubt import BOTTOM, TOP
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, names
from theodolite.toolkit.grammar import Known
from theodolite.toolkit.numbers import Measure
from theodolite.toolkit.ranking import close_call, ranked
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.scaling import with_known
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import quote


def size(session: Session, of: list[str], known: Known | None, within: float | None) -> Reading:
    return with_known(session, lambda: _size(session, of), "longest", known, within)


def elevation(session: Session, of: list[str], known: Known | None, within: float | None) -> Reading:
    return with_known(session, lambda: _elevation(session, of), "top", known, within)


def _size(session: Session, of: list[str]) -> Reading:
    targets, ruler = [names.one(session, text) for text in of], session.ruler
    measuring.require_together(targets)
    measuring.require_up(session.scene.state)
    rows, sentences, heights, longests = [], [], [], []
    for target in targets:
        if not target.box.size.any():
            hint = "Give a box round the object instead, fN:x0,y0,x1,y1, or two points to theo distance."
            raise EvidenceError("no_extent", f"{target.name} is a point, so it has no size.", hint)
        length, width, height = sides = _sides(target)
        longest = _greatest(sides)
        fields = {"length_m": length, "width_m": width, "height_m": height, "longest_m": longest}
        heights.append((target.name, height))
        longests.append((target.name, longest))
        if target.outline is not None:
            fields["area_m2"] = Measure(area(target.outline), length.value * width.doubt + width.value * length.doubt)
            extent = f"covers {ruler.say(fields['area_m2'], 2)}, within {ruler.say(length)} by {ruler.say(width)}"
        elif width.value < 0.4 * min(length.value, height.value):
            extent = f"is {ruler.say(length)} wide (its length), {ruler.say(height)} tall and {ruler.say(width)} thick"
        else:
            extent = f"is {ruler.say(length)} long, {ruler.say(width)} wide and {ruler.say(height)} tall"
        rows.append(ruler.row(target.name, **fields))
        sentences.append(f"{target.name} {extent}.")
        _warn_if_cut(session, target, longest.at_least)
    details = []
    if len(rows) > 1:
        for things, most_word in ((longests, "longest"), (heights, "tallest")):
            order = ranked(ruler, things, largest_first=True)
            details.append(f"{most_word.title()} first: {order}.{close_call(things, most_word, largest_first=True)}")
    return Reading(" ".join(sentences), rows, "each object's own box", details)


def _sides(instance: Instance) -> tuple[Measure, Measure, Measure]:
    """The longer and the shorter level side, and the height: the edge nearest to upright."""
    box, doubt = instance.box, instance.doubt
    sides = [Measure(float(box.size[i]), doubt.of_side(i), bool({2 * i, 2 * i + 1} & {*doubt.cut})) for i in range(3)]
    height = sides.pop(int(np.argmax(np.abs(box.axes[2]))))
    length, width = sorted(sides, key=lambda side: -side.value)
    return _greatest([length, width]), width, height


def _greatest(sides: Sequence[Measure]) -> Measure:
    """A shorter side that was seen badly may really be the longest."""
    most = max(side.value for side in sides)
    return Measure(most, max(side.value + side.doubt for side in sides) - most, any(side.at_least for side in sides))


def _elevation(session: Session, of: list[str]) -> Reading:
    targets = [names.one(session, text) for text in of]
    state, ruler, first = session.scene.state, session.ruler, targets[0]
    measuring.require_together(targets)
    measuring.require_up(state)
    if len(targets) == 1:
        measuring.require_floor(state)
    rows, sentences, tops = [], list[str](), []
    details = list[str]()
    for target in targets:
        height, up = _sides(target)[2], measuring.offset(state, first, target, UP)
        height = height if target.box.size.any() else Measure(0.0)
        top = Measure(target.box.top, measuring.surface_doubt(target, UP), TOP in target.doubt.cut)
        heights = {
            "top_m": top,
            "centre_m": Measure(float(target.box.centre[2]), measuring.centre_doubt(target, UP)),
            "bottom_m": Measure(target.box.bottom, measuring.surface_doubt(target, -UP)),
        }
        over = {name: measuring.above_floor(state, target, measure) for name, measure in heights.items()}
        top_up = Measure(top.value - first.box.top, math.hypot(top.doubt, measuring.surface_doubt(first, UP)))
        if target.name == first.name:
            up = top_up = Measure(0.0)
        rows.append(ruler.row(target.name, **over, height_m=height, up_m=up, top_up_m=top_up))
        tops.append((target.name, over["top_m"] or top))
        sentences += _heights_in_words(session, target, over["top_m"], over["bottom_m"], height)
        if target.name != first.name:
            centre, upper = _rise_in_words(session, up), _rise_in_words(session, top_up)
            against = f"Against {first.name}, the centre of {target.name} is {centre} and its top is {upper}."
            (details if len(targets) > 2 and over["top_m"] else sentences).append(against)
        _warn_if_cut(session, target, top.at_least)
    if len(tops) > 1:
        highest = max(tops, key=lambda named: named[1].value)[0]
        sentences.append(close_call(tops, "highest", largest_first=True).strip() or f"{highest} reaches highest.")
    if not measuring.has_floor(state):
        session.warnings.append(f"The floor was not seen, so heights above it are unknown. {measuring.FLOOR_HINT}")
    return Reading(" ".join(sentences), rows, "the floor", details)


def _rise_in_words(session: Session, rise: Measure) -> str:
    if abs(rise.value) < 0.005:
        return "level"
    return f"{session.ruler.say(rise.size())} {'higher' if rise.value > 0 else 'lower'}"


def _heights_in_words(
    session: Session, target: Instance, top: Measure | None, bottom: Measure | None, own: Measure
) -> list[str]:
    say = session.ruler.say
    if top is None or bottom is None:
        return []
    if not target.box.size.any():
        return [f"{target.name} is {say(top)} above the floor."]
    stands = abs(bottom.value) < 0.02 and BOTTOM not in target.doubt.cut
    rest = "it stands on the floor" if stands else f"its bottom is at {say(bottom)}, and it is itself {say(own)} tall"
    return [f"The top of {target.name} is {say(top)} above the floor; {rest}."]


def _warn_if_cut(session: Session, target: Instance, cut: bool) -> None:
    if cut:
        look = f"theo frames --of {quote(target.name)}" if target.views else "theo bev"
        session.warnings.append(f"{target.name} goes on beyond the edge of every frame. Judge the rest by eye: {look}")
