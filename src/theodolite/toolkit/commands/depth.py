"""`depth`: how far things are along an observer's line of view."""

import math
from itertools import pairwise
from typing import Any

from theodolite.errors import InputError
from theodolite.toolkit import measuring, names
from theodolite.toolkit.grammar import Known
from theodolite.toolkit.numbers import Measure
from theodolite.toolkit.observer import observer
from theodolite.toolkit.ranking import close_call, ranked
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.scaling import with_known
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import capital


def depth(session: Session, of: list[str], known: Known | None, within: float | None, **given: Any) -> Reading:
    if known and given["step"]:
        message = "--known cannot go with --step, whose length would not be scaled with the scene."
        raise InputError("bad_arguments", message, "State the length first, then step.")
    return with_known(session, lambda: _read(session, of, given), "depth", known, within)


def _read(session: Session, of: list[str], given: dict[str, Any]) -> Reading:
    who, ruler = observer(session, given, needs_up=False), session.ruler
    targets = [names.one(session, text) for text in of]
    measuring.require_together([who.place, *targets])
    rows, clauses, ranges, depths = [], [], [], []
    for target in targets:
        along = measuring.offset(session.scene.state, who.place, target, who.sight_axes[:, 2], level=False)
        straight = measuring.centre_distance(session.scene.state, who.place, target)
        aside = math.sqrt(max(straight.value**2 - along.value**2, 0))
        along = Measure(along.value, math.hypot(along.doubt, aside * math.sin(math.radians(min(who.doubt_deg, 90)))))
        rows.append(ruler.row(target.name, depth_m=along, range_m=straight))
        ranges.append((target.name, straight))
        depths.append((target.name, along))
        behind = ", behind the observer," if along.value < -measuring.SAME_SPOT_M else ""
        clauses.append(
            f"{'the centre of ' * bool(target.box.size.any())}{target.name} is {ruler.say(along)} deep along the "
            f"view{behind} and {ruler.say(straight)} away in a straight line"
        )
    details = []
    if len(rows) > 1:
        details.append(f"Nearest first, in a straight line: {ranked(ruler, ranges)}.{close_call(ranges, 'nearest')}")
        for (before, near), (name, far) in pairwise(sorted(depths, key=lambda named: round(named[1].value, 6))):
            more = Measure(far.value - near.value, math.hypot(near.doubt, far.doubt))
            details.append(f"Along the view, {name} is {ruler.say(more)} deeper than {before}.")
    about = {"from": who.place.name, "observer": who.words, "camera": who.camera}
    conclusion = f"{capital(who.words)}: {'; '.join(clauses)}."
    return Reading(conclusion, rows, f"the observer's line of view, {who.words}", details, about=about)
