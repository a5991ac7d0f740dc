"""`route`: the turns and legs of a walk, through waypoints or planned round obstacles."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry import Array, bearings
from theodolite.geometry.poses import levelled
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, names, places, ways
from theodolite.toolkit.numbers import Measure
from theodolite.toolkit.observer import Observer, observer
from theodolite.toolkit.reading import Reading, Row
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import capital

if TYPE_CHECKING:
    from theodolite.perception.plan.walk import Blocked, Walk

USUAL_WIDTH_M, LEAST_WIDTH_M, MOST_WIDTH_M = 0.5, 0.1, 10.0
STRAIGHT_DEG, BACK_DEG = 22.5, 135.0
CLOUD_DOUBT_M = 0.04
ALREADY_THERE_M = 0.15


def route(session: Session, via: list[str], to: str | None, width: float | None, **given: Any) -> Reading:
    if bool(via) == (to is not None):
        hint = "Give --via A --via B to walk straight to each in turn, or --to B to have a way planned."
        raise InputError("bad_arguments", "A route takes either --via or --to.", hint)
    if width is not None and via:
        raise InputError("bad_arguments", "--width goes with --to: waypoints avoid nothing.", "Leave out --width.")
    if width is not None and not LEAST_WIDTH_M <= width <= MOST_WIDTH_M:
        message = f"A walker is {LEAST_WIDTH_M:g} to {MOST_WIDTH_M:g} m wide, not {width:g} m."
        raise InputError("bad_arguments", message, "If it is in another unit, write it, as in --width 80cm.")
    who = observer(session, given)
    targets = [names.one(session, text) for text in via or [str(to)]]
    measuring.require_together([who.place, *targets])
    if not via:
        return _planned(session, who, targets[0], width or USUAL_WIDTH_M)
    stops = [who.place]
    for target in targets:
        stops.append(_stop(stops[-1], target))
    return _reading(session, who, stops, [{}] * len(targets))


def _is_wall(thing: Instance) -> bool:
    return thing.source == "room" and thing.label == "wall"


def _stop(start: Instance, target: Instance) -> Instance:
    """Its centre, or the nearest point of a wall."""
    if _is_wall(target):
        target = ways.spot_at(target, target.box.clamp(start.box.centre), target.doubt.position_m)
    if math.dist(start.box.centre[:2], target.box.centre[:2]) < measuring.SAME_SPOT_M:
        message = f"{start.name} and {target.name} are at the same spot of the floor, so there is no way between them."
        raise EvidenceError("no_direction", message, "Leave that one out, or use something further away.")
    return target


def _planned(session: Session, who: Observer, goal: Instance, width: float) -> Reading:
    from theodolite.perception.plan.approach import End
    from theodolite.perception.plan.walk import Blocked, plan_walk

    def end(thing: Instance, aim: Array) -> End:
        eyes = [pose[:3, 3] for n in thing.frames if (pose := state.frames[n].world_from_camera) is not None]
        front = [aim + thing.box.axes[:, 1]] * _is_wall(thing)
        return End(thing.box, aim, np.reshape([*eyes, *front], (-1, 3)))

    state, aim = session.scene.state, _stop(who.place, goal).box.centre
    if state.frames and not (state.plan and state.plan.footing):
        raise EvidenceError("no_room", "The frames show too little floor to plan on.", "Give waypoints with --via.")
    if state.scale.source == "none":
        message = "The scene has no scale, so nothing says whether a walker fits."
        raise EvidenceError("no_scale", message, "theo distance --a X --b Y --known 2.5m")
    measuring.require_floor(state)
    walk = plan_walk(session.scene, end(who.place, who.position), end(goal, aim), width)
    if isinstance(walk, Blocked):
        raise _refusal(session, walk, (who.place, goal), width)

    obstacle_doubt = CLOUD_DOUBT_M * bool(state.frames)
    called = [who.place.name, *(f"corner {n}" for n in range(1, len(walk.path) - 1)), goal.name]
    stops = [
        ways.spot_at(replace(goal, name=name), np.append(point, 0), math.hypot(walk.cell_m, obstacle_doubt))
        for name, point in zip(called, walk.path, strict=True)
    ]
    clearances = [None if least is None else Measure(least, obstacle_doubt) for least in walk.clearances]
    extras: list[Row] = [{"clearance_m": least} for least in clearances]
    if len(stops) == 2 and math.dist(*walk.path) < ALREADY_THERE_M:
        # So short a leg has no direction of its own.
        extras[0]["length_m"] = measuring.centre_distance(state, *stops, level=True)
        stops = [who.place, _stop(who.place, goal)]
    reading = _reading(session, who, stops, extras)
    least = min(filter(None, clearances), key=lambda measure: measure.value, default=None)
    reading.conclusion += " " + " ".join(_remarks(session, walk, goal, width, least))
    reading.about |= {"path": walk.path.round(4).tolist(), "width_m": width}
    reading.about |= {"clearance_m": least and round(least.value, 4)}
    reading.about |= {"unseen_m": round(walk.unseen_m, 4) if state.frames else None}
    return reading


def _remarks(session: Session, walk: "Walk", goal: Instance, width: float, least: Measure | None) -> Iterator[str]:
    say, unseen = session.ruler.say, session.ruler.say(walk.unseen_m)
    room = f"the middle of the way keeps {say(least)} from anything else" if least else "nothing else is in the way"
    yield f"That fits a walker {say(width)} wide: {room}."
    if (short := walk.short_m - width / 2) > 0.2:
        yield f"It ends {say(short)} short of {goal.name}, which has too little room beside it."
    if session.scene.state.frames:
        yield (
            f"{unseen} of it crosses floor that was never seen." if walk.unseen_m > 0.05 else "All its floor was seen."
        )
    else:
        outside = f", and {unseen} of it goes outside them all, where a wall may be" * (walk.unseen_m > 0.2)
        yield f"Only the boxes are known{outside}."


def _refusal(session: Session, blocked: "Blocked", ends: tuple[Instance, Instance], width: float) -> EvidenceError:
    say, over = session.ruler.say, " over the floor that is known" * bool(session.scene.state.frames)
    message = f"No way from {ends[0].name} to {ends[1].name}{over} fits a walker {say(width)} wide"
    if blocked.no_room_at is not None:
        message += f", who has no room to stand at {ends[blocked.no_room_at].name}"
    hint = "Look at what is in the way: theo bev"
    if blocked.gap_m:
        message += f": the narrowest gap on the widest way is {say(blocked.gap_m)}"
        if (fitting := math.floor(100 * blocked.gap_m - 3) / 100) >= LEAST_WIDTH_M:
            hint = f"The same call with --width {fitting:g}, or look at what is in the way: theo bev"
    return EvidenceError("no_way", f"{message}.", hint)


def _reading(session: Session, who: Observer, stops: list[Instance], extras: list[Row]) -> Reading:
    """One row a leg. `extras` holds more fields for each, which win over its own."""
    heading = (who.axes if np.hypot(*who.axes[:2, 2]) > 0.2 else levelled(who.axes))[:2, 2]
    heading_doubt, rows, clauses, close = who.doubt_deg, [], [], []
    for (start, end), extra in zip(pairwise(stops), extras, strict=True):
        leg, leg_doubt = (end.box.centre - start.box.centre)[:2], measuring.angle_doubt_deg(start, end)
        # Rounded first, so that a turn exactly on a boundary gets the same name however the world is turned.
        angle = round(bearings.bearing_deg(leg @ heading, leg @ [heading[1], -heading[0]]), 6)
        angle, doubt = 180.0 if angle == -180 else angle, min(180.0, math.hypot(heading_doubt, leg_doubt))
        turn = "straight" if abs(angle) < STRAIGHT_DEG else bearings.three_way(angle)
        side, length = (
            bearings.left_or_right(angle),
            measuring.centre_distance(session.scene.state, start, end, level=True),
        )
        fields: Row = {
            "turn": turn,
            "turn_deg": Measure(angle, doubt),
            "left_or_right": side,
            "length_m": length,
        } | extra
        rows.append(session.ruler.row(end.name, **fields))
        by = f" ({abs(angle):.0f}°{f' {side}' * (turn != side)})" * (0.5 <= abs(angle) < 179.5)
        opening = f"go straight on{by} for" if turn == "straight" else f"turn {turn}{by} and go"
        clauses.append(f"{opening} {session.ruler.say(fields['length_m'])} to {end.name}")
        if bearings.margin_deg(abs(angle), (STRAIGHT_DEG, BACK_DEG)) < doubt:
            close.append(f"The turn towards {end.name} is a close call: {abs(angle):.0f}° (±{doubt:.0f}°) {side}.")
        heading, heading_doubt = leg, leg_doubt
    total = session.ruler.say(sum(row["length_m"] for row in rows))
    conclusion = f"{capital(who.words)}: {'; '.join(clauses)}." + f" In all, {total}." * (len(rows) > 1)
    about: Row = {"observer": who.words, "camera": who.camera, "turns": [row["turn"] for row in rows]}
    about |= {"path": [stop.box.centre[:2].round(4).tolist() for stop in stops], "world": places.world_stamp(session)}
    return Reading(conclusion, rows, "the walker's heading before each turn", close, about=about)
