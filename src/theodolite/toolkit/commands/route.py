"""`route`: the turns and legs of a walk, through waypoints or planned round obstacles."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry import bearings
from theodolite.geometry.poses import levelled, unit
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, names, places, ways
from theodolite.toolkit.numbers import Measure
from theodolite.toolkit.observer import Observer, observer
from theodolite.toolkit.reading import Reading, Row
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import capital

if TYPE_CHECKING:
    from theodolite.perception.plan.walk import Blocked

USUAL_WIDTH_M, LEAST_WIDTH_M, MOST_WIDTH_M = 0.5, 0.1, 10.0
STRAIGHT_DEG, BACK_DEG = 22.5, 135.0
CLOUD_DOUBT_M = 0.04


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


def _stop(start: Instance, target: Instance) -> Instance:
    """Its centre, or the nearest point of a wall."""
    if target.source == "room" and target.box.size.any():
        target = ways.spot_at(target, target.box.clamp(start.box.centre), target.doubt.position_m)
    if math.dist(start.box.centre[:2], target.box.centre[:2]) < measuring.SAME_SPOT_M:
        message = f"{start.name} and {target.name} are at the same spot of the floor, so there is no way between them."
        raise EvidenceError("no_direction", message, "Leave that one out, or use something further away.")
    return target


def _planned(session: Session, who: Observer, goal: Instance, width: float) -> Reading:
    from theodolite.perception.plan.walk import Blocked, plan_walk

    state, say = session.scene.state, session.ruler.say
    measuring.require_floor(state)
    if state.scale.source == "none":
        message = "The scene has no scale, so nothing says whether a walker fits."
        raise EvidenceError("no_scale", message, "theo distance --a X --b Y --known 2.5m")
    if state.frames and not (state.plan and state.plan.footing):
        raise EvidenceError("no_room", "The frames show too little floor to plan on.", "Give waypoints with --via.")
    stop = _stop(who.place, goal)
    walk = plan_walk(session.scene, who.place.box, stop.box, width)
    if isinstance(walk, Blocked):
        raise _refusal(session, walk, (who.place, goal), width)
    doubt = math.hypot(walk.cell_m, CLOUD_DOUBT_M * bool(state.frames))
    if math.dist(*walk.path[[0, -1]]) < 0.1:
        # Already there: all that is left is to turn to it.
        path = walk.path[0] + np.outer([0, 1e-3], unit((stop.box.centre - who.position)[:2]))
        walk, doubt = replace(walk, path=path, clearances=walk.clearances[:1]), 0.0
    called = [who.place.name, *(f"corner {n}" for n in range(1, len(walk.path) - 1)), goal.name]
    stops = [
        ways.spot_at(replace(goal, name=name), np.append(point, 0), doubt)
        for name, point in zip(called, walk.path, strict=True)
    ]
    clear = [None if least is None else Measure(least, CLOUD_DOUBT_M * bool(state.frames)) for least in walk.clearances]
    reading = _reading(session, who, stops, [{"clearance_m": least} for least in clear])
    least = min(filter(None, clear), key=lambda measure: measure.value, default=None)
    room = f"its middle keeps {say(least)} from anything else" if least else "nothing else is in the way"
    reading.conclusion += f" That fits a walker {say(width)} wide: {room}."
    if (short := walk.short_m - width / 2) > 0.2:
        reading.conclusion += f" It ends {say(short)} short of {goal.name}, since the walker fits no nearer."
    if not state.frames:
        reading.details.append("Only the boxes were avoided: the scene knows no walls.")
        if walk.unseen_m > 0.2:
            reading.conclusion += f" {say(walk.unseen_m)} of it goes outside all the boxes, where a wall may be."
    elif walk.unseen_m > 0.05:
        reading.conclusion += f" {say(walk.unseen_m)} of it crosses floor that was never seen."
    else:
        reading.details.append("All the floor that it crosses was seen.")
    unseen = round(walk.unseen_m, 4) if state.frames else None
    reading.about |= {"width_m": width, "clearance_m": least and round(least.value, 4), "unseen_m": unseen}
    return reading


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
    heading, heading_doubt = who.axes[:2, 2], who.doubt_deg
    if np.hypot(*heading) < 0.2:
        heading = levelled(who.axes)[:2, 2]
    rows, clauses, close = [], [], []
    for (start, end), extra in zip(pairwise(stops), extras, strict=True):
        leg, leg_doubt = (end.box.centre - start.box.centre)[:2], measuring.angle_doubt_deg(start, end)
        # Rounded first, so that a turn exactly on a boundary gets the same name however the world is turned.
        angle = round(bearings.bearing_deg(leg @ heading, leg @ [heading[1], -heading[0]]), 6)
        angle = 180.0 if angle == -180 else angle
        turn = Measure(angle, min(180.0, math.hypot(heading_doubt, leg_doubt)))
        length = measuring.centre_distance(session.scene.state, start, end, level=True)
        word, side = (
            "straight" if abs(angle) < STRAIGHT_DEG else bearings.three_way(angle),
            bearings.left_or_right(angle),
        )
        rows.append(session.ruler.row(end.name, turn=word, turn_deg=turn, left_or_right=side, length_m=length, **extra))
        by = f"{abs(angle):.0f}°" + f" {side}" * (word != side)
        opening = (
            "go straight on" + f" ({by})" * (abs(angle) >= 0.5) + " for"
            if word == "straight"
            else f"turn {word} ({by}) and go"
        )
        clauses.append(f"{opening} {session.ruler.say(length)} to {end.name}")
        if bearings.margin_deg(abs(angle), (STRAIGHT_DEG, BACK_DEG)) < turn.doubt:
            close.append(f"The turn towards {end.name} is a close call: {abs(angle):.0f}° (±{turn.doubt:.0f}°) {side}.")
        heading, heading_doubt = leg, leg_doubt
    path = np.array([stop.box.centre[:2] for stop in stops])
    total = session.ruler.say(sum(row["length_m"] for row in rows))
    conclusion = f"{capital(who.words)}: {'; '.join(clauses)}." + f" In all, {total}." * (len(rows) > 1)
    about = {"observer": who.words, "camera": who.camera, "turns": [row["turn"] for row in rows]}
    about |= {"path": path.round(4).tolist(), "world": places.world_stamp(session)}
    return Reading(conclusion, rows, "the walker's heading before each turn", close, about=about)
