"""`side`: where things are for an observer."""

import math
from typing import Any

from theodolite.errors import EvidenceError
from theodolite.geometry import bearings
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, names, ways
from theodolite.toolkit.numbers import Measure
from theodolite.toolkit.observer import Observer, observer
from theodolite.toolkit.reading import Reading, Row
from theodolite.toolkit.session import Session
from theodolite.toolkit.sightlines import along_sight
from theodolite.toolkit.wording import capital, listed

LEVEL_M = 0.05
_BOUNDARIES = {
    "left_or_right": (0.0, 180.0),
    "front_or_behind": (-90.0, 90.0),
    "three_way": (0.0, -135.0, 135.0),
    "quadrant": (0.0, -90.0, 90.0, 180.0),
    "direction": tuple(22.5 + 45 * i for i in range(8)),
}
_NAMERS = {
    "left_or_right": bearings.left_or_right,
    "front_or_behind": bearings.front_or_behind,
    "three_way": bearings.three_way,
    "quadrant": bearings.quadrant,
    "direction": lambda angle: bearings.SECTORS[bearings.sector(angle)],
}
_PHRASES = {"front": "ahead", "back": "behind"}


def side(session: Session, of: list[str], relative_to: str | None, **given: Any) -> Reading:
    who = observer(session, given)
    targets = [names.one(session, text) if relative_to else _target(session, who, text) for text in of]
    anchor = names.one(session, relative_to) if relative_to else who.place
    measuring.require_together([who.place, anchor, *targets])
    rows = [_row(session, who, anchor, target, bool(relative_to)) for target in targets]
    clauses = [_compared(session, row, anchor) if relative_to else _located(row) for row in rows]
    details = [_in_other_words(session, row) for row in rows if row["angle_deg"] is not None and not relative_to]
    details += [
        f"For this observer, {target.name} faces {_facing(who, target)}."
        for target in targets
        if target.axes is not None and target.source != "room"
    ]
    about = {"observer": who.words, "camera": who.camera, "relative_to": anchor.name if relative_to else None}
    conclusion = f"{capital(who.words)}: {'; '.join(clauses)}."
    return Reading(conclusion, rows, f"the observer's axes, {who.words}", details, about=about)


def _target(session: Session, who: Observer, text: str) -> Instance:
    try:
        return names.one(session, text)
    except EvidenceError as error:
        if error.code in ("no_depth", "unplaced_frame") and (found := along_sight(session, text, who.place)):
            return found
        raise


def _row(session: Session, who: Observer, anchor: Instance, target: Instance, relative: bool) -> Row:
    state, (right_axis, down_axis, forward_axis) = session.scene.state, who.axes.T
    forward, right, up = (
        measuring.offset(state, anchor, target, axis) for axis in (forward_axis, right_axis, -down_axis)
    )
    swing = math.sin(math.radians(min(who.doubt_deg, 90)))
    fields: dict[str, Any] = dict.fromkeys(("angle_deg", *_NAMERS, "margin_deg"))
    if math.hypot(forward.value, right.value) > measuring.SAME_SPOT_M:
        angle = bearings.bearing_deg(forward.value, right.value)
        doubt = min(180.0, math.hypot(who.doubt_deg, measuring.angle_doubt_deg(anchor, target, down_axis)))
        margins = {f"{name}_deg": bearings.margin_deg(angle, edges) for name, edges in _BOUNDARIES.items()}
        fields |= {name: namer(angle) for name, namer in _NAMERS.items()}
        fields |= {"angle_deg": Measure(angle, doubt), "margin_deg": min(margins.values()), "margins": margins}
    level = abs(up.value) <= max(LEVEL_M, up.doubt)
    fields |= {
        "above_or_below": "level" if level else "above" if up.value > 0 else "below",
        "forward_m": Measure(forward.value, math.hypot(forward.doubt, swing * right.value)),
        "right_m": Measure(right.value, math.hypot(right.doubt, swing * forward.value)),
        "up_m": up,
    }
    if target.source == "sightline":
        fields |= dict.fromkeys(("forward_m", "right_m", "up_m", "above_or_below"))
    if relative:
        own, other = (measuring.centre_distance(state, who.place, thing) for thing in (target, anchor))
        fields["farther_m"] = Measure(own.value - other.value, math.hypot(own.doubt, other.doubt))
        fields["closer_or_farther"] = "closer" if own.value < other.value - 1e-9 else "farther"
    return session.ruler.row(target.name, **fields)


def _facing(who: Observer, target: Instance) -> str:
    right, _, forward = ways.heading_of(target).direction @ who.axes
    if math.hypot(forward, right) < 0.2:
        return "up or down"
    sector = _NAMERS["direction"](bearings.bearing_deg(forward, right))
    return {"front": "the same way", "back": "the opposite way"}.get(sector, f"to the {sector}")


def _located(row: Row) -> str:
    if (angle := row["angle_deg"]) is None:
        straight = f"straight {row['above_or_below'] or 'above or below'}"
        where = "in the very same place" if row["above_or_below"] == "level" else straight
        return f"{row['of']} is {where}"
    where = _PHRASES.get(row["direction"], f"to the {row['direction']}")
    doubt = f" (±{row['plus_minus']['angle_deg']:.0f}°)" if row["plus_minus"]["angle_deg"] >= 0.5 else ""
    if round(abs(angle)) in (0, 180):
        return f"{row['of']} is straight {where}{doubt}"
    return f"{row['of']} is {where}, {abs(angle):.0f}°{doubt} {row['left_or_right']} of straight ahead"


def _in_other_words(session: Session, row: Row) -> str:
    say, doubt = session.ruler.say, row["plus_minus"]["angle_deg"]

    def word(name: str) -> str:
        return f"{row[name]}{' (a close call)' * (row['margins'][f'{name}_deg'] <= doubt)}"

    words = (
        f"{row['of']}: left or right: {word('left_or_right')}; left, right or back: {word('three_way')}; "
        f"quadrant: {word('quadrant')}. "
    )
    if row["forward_m"] is None:
        return f"{words}There is no depth on it, so only its direction is known."
    return (
        f"{words}{say(abs(row['forward_m']))} {'ahead' if abs(row['angle_deg']) <= 90 else 'behind'}, "
        f"{say(abs(row['right_m']))} {row['left_or_right']}, "
        f"{say(abs(row['up_m']))} {'up' if row['up_m'] > -1e-6 else 'down'}."
    )


def _compared(session: Session, row: Row, anchor: Instance) -> str:
    def part(field: str, more: str, less: str, neither: str) -> str:
        if abs(row[field]) <= max(row["plus_minus"][field], 0.005):
            return neither
        return f"{session.ruler.say(abs(row[field]))} {more if row[field] > 0 else less}"

    parts = (
        part("right_m", "to the right", "to the left", "neither left nor right within the error"),
        part("up_m", "higher", "lower", "level"),
        part("forward_m", "further forward", "less far forward", "equally far forward"),
    )
    how = "closer to" if row["closer_or_farther"] == "closer" else "farther from"
    close = " (a close call)" * (abs(row["farther_m"]) <= max(row["plus_minus"]["farther_m"], 0.005))
    return f"compared with {anchor.name}, {row['of']} is {listed(parts)}, and it is {how} the observer{close}"
