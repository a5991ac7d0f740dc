"""`distance`: the gap between nearest points and the distance between centres."""

from theodolite.errors import InputError
from theodolite.geometry.poses import UP
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, names
from theodolite.toolkit.grammar import Known
from theodolite.toolkit.numbers import Measure
from theodolite.toolkit.ranking import close_call, ranked
from theodolite.toolkit.reading import Reading, Row
from theodolite.toolkit.scaling import with_known
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import listed


def distance(session: Session, a: str, b: list[str], each: bool, known: Known | None, within: float | None) -> Reading:
    return with_known(session, lambda: _read(session, a, b, each), "centre", known, within)


def _read(session: Session, a: str, b: list[str], each: bool) -> Reading:
    start, ruler = names.one(session, a), session.ruler
    rows: list[Row] = []
    gaps, centres, details = [], [], []
    for text in b:
        found = _others(session, start, text)
        measuring.require_together([start, *found])
        if each:
            pairs = [(end, measuring.gap(session.scene, start, end)) for end in found]
        else:
            pairs = [measuring.nearest_of(session.scene, start, found)]
            details += [f"{pairs[0][0].name} is the nearest of the {len(found)} called {text}."] * (len(found) > 1)
        for end, gap in pairs:
            centre = measuring.centre_distance(session.scene.state, start, end)
            rows.append(
                ruler.row(end.name, asked=text, gap_m=gap, centre_m=centre, **_level_parts(session, start, end))
            )
            gaps.append((end.name, gap))
            centres.append((end.name, centre))

    if len(rows) > 1:
        conclusion = f"From {start.name}, nearest first, by the gap between nearest points: {ranked(ruler, gaps)}."
        conclusion += close_call(gaps, "nearest")
        details.append(f"By the distance between centres: {ranked(ruler, centres)}.{close_call(centres, 'nearest')}")
    elif start.box.size.any() or end.box.size.any():
        conclusion = (
            f"The gap between the nearest points of {start.name} and {end.name} is {ruler.say(gap)}; "
            f"their centres are {ruler.say(centres[0][1])} apart."
        )
    else:
        conclusion = f"{start.name} and {end.name} are {ruler.say(gap)} apart."
    if len(rows) == 1 and (rise := rows[0]["vertical_m"]) is not None:
        higher = end if end.box.centre[2] > start.box.centre[2] else start
        heights = f"{higher.name} is {ruler.say(rise)} higher" if rise >= 0.005 else "at the same height"
        details.append(f"Centres: {ruler.say(rows[0]['horizontal_m'])} apart along the floor, and {heights}.")
    return Reading(conclusion, rows, details=details, about={"from": start.name})


def _others(session: Session, start: Instance, text: str) -> list[Instance]:
    """A label never stands for the very thing that is measured from, while it has other instances."""
    found = names.some(session, text)
    if any(end.group == start.group and end.name != start.name for end in found):
        if apart := [end.name for end in found if end.group != start.group]:
            session.details.append(f"Left out, because nothing ties their views to {start.name}: {listed(apart)}.")
        found = [end for end in found if end.group == start.group]
    others = [end for end in found if (end.same_as or end.name) != (start.same_as or start.name)]
    if not others and found[0].name == start.name:
        raise InputError("same_instance", f"Both ends are {start.name}.", "For its own extent: theo size --of NAME")
    return others or found


def _level_parts(session: Session, start: Instance, end: Instance) -> dict[str, Measure | None]:
    state = session.scene.state
    along, rise = measuring.centre_distance(state, start, end, level=True), measuring.offset(state, start, end, UP)
    known = measuring.has_up(state)
    return {"horizontal_m": along if known else None, "vertical_m": rise.size() if known else None}
