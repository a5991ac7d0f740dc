"""An object's motion between two frames, and through all of them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, permutations

from theodolite.errors import EvidenceError, InputError
from theodolite.scene.doubt import Doubt
from theodolite.scene.frames import camera_pose
from theodolite.scene.state import Instance, Stay
from theodolite.toolkit import grammar, measuring
from theodolite.toolkit.movement import Movement
from theodolite.toolkit.numbers import Measure
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import frame_ranges, listed, quote

UNNOTICED_M = 0.15  # by which a thing can move and still be tagged static, with a sensor's depth and poses


def between(session: Session, start: Instance, end: Instance) -> Reading:
    """Each is one frame's view of an object: `fN:NAME`, or a box."""
    first, last = (grammar.frame(one.name.partition(":")[0]) for one in (start, end))
    things = [session.scene.state.find(one.name.partition(":")[2]) or one for one in (start, end)]
    thing, about = things[0], {"from": start.name, "object": things[0].name}
    if len({one.same_as or one.name for one in things}) == 1 and last in thing.frames:
        if thing.stays and thing.stay_at(first) is not thing.stay_at(last):
            stays = thing.stay_at(first), thing.stay_at(last)
        else:
            return _still(session, thing, end.name, f"between f{first} and f{last}", about)
    else:
        stays = _fitted(session, things, first, last)
    moved, fit = _movement(session, thing, *stays, first)
    conclusion = f"From f{first} to f{last}, {thing.name} {_told(session, moved, first)}."
    row = session.ruler.row(end.name, **moved.fields(), fit_m=fit)
    return Reading(conclusion, [row], f"the levelled heading of camera:f{first}", _on_the_turn(moved, fit), about=about)


def whole(session: Session, thing: Instance) -> Reading:
    about, first = {"from": f"f{thing.frames[0]}:{thing.name}", "object": thing.name}, thing.frames[0]
    if not thing.stays:
        return _still(session, thing, thing.name, f"in {frame_ranges(thing.frames)}", about)
    if len(thing.stays) == 1:
        told = f"{thing.name} moved, but only its place in {frame_ranges(thing.frames)} is known."
        row = {"of": thing.name, "motion": "moving", "path_m": None, "speed_mps": None, "moved": None}
        warning = f"If you see it in another frame, point at it there: {_pointing(thing)}"
        return Reading(told, [row], "the whole scene", warnings=[warning], about=about)
    state, say, times = session.scene.state, session.ruler.say, [frame.time_s for frame in session.scene.state.frames]
    steps, spans = _steps(session, thing)
    unseen = any(later.frames[0] - earlier.frames[-1] > 1 for earlier, later in pairwise(thing.stays))
    path = Measure(sum(step.value for step in steps), math.hypot(*(step.doubt for step in steps)), unseen)
    clock = [times[number] for a, b in spans for number in range(a, b + 1)]
    timed = [time for time in clock if time is not None]
    speed = None
    if spans and len(timed) == len(clock) and all(a < b for a, b in pairwise(timed)):
        seconds = sum((times[b] or 0) - (times[a] or 0) for a, b in spans)
        # What moved between two frames may have taken any part of that time.
        speed = Measure(path.value / seconds, path.doubt / seconds, unseen or len(steps) == len(spans))
    moved, fit = _movement(session, thing, thing.stays[0], thing.stays[-1], first)
    when = [{"from_frame": a, "to_frame": b, "from_s": times[a], "to_s": times[b]} for a, b in spans]
    row = session.ruler.row(
        thing.name, motion="moving", path_m=path, speed_mps=speed, moved=when, **moved.fields(), fit_m=fit
    )
    periods = (f"f{a} and f{b}" + (f" ({times[a]:.1f} to {times[b]:.1f} s)" if speed else "") for a, b in spans)
    pace = f", at {say(speed)} a second" if speed else ""
    conclusion = f"{thing.name} went {say(path)} between {listed(periods, 'and between')}{pace}. " * bool(spans)
    conclusion += (
        f"From f{first} to f{thing.frames[-1]}, {'it' if spans else thing.name} {_told(session, moved, first)}."
    )
    details = [f"It stood still in {frame_ranges(stay.frames)}." for stay in thing.stays if len(stay.frames) > 1]
    details += _on_the_turn(moved, fit) + ["The frames have no times, so there is no speed."] * (
        state.frames[first].time_s is None
    )
    return Reading(conclusion, [row], f"the levelled heading of camera:f{first}", details, about=about)


def warn_of_doubles(session: Session, found: Sequence[Instance]) -> None:
    """A thing that moved out of sight may be the like one that turns up later, in a place never seen empty."""
    for a, b in permutations(found, 2):
        alike = a.label == b.label and a.group == b.group and (a.stays or b.stays)
        if alike and a.views and b.views and a.views[-1].frame < b.views[0].frame:
            both = f"--of {quote(a.name)} --of {quote(b.name)}"
            session.warnings.append(
                f"{a.name} may have moved to become {b.name}. Compare them: theo frames {both}. "
                f"If they are one: theo merge {both}"
            )


def _steps(session: Session, thing: Instance) -> tuple[list[Measure], list[tuple[int, int]]]:
    """The steps that are longer than their error, so that jitter adds nothing, and the frames between which it went."""
    steps, spans, origin = list[Measure](), list[tuple[int, int]](), thing.stays[0]
    for stay in thing.stays[1:]:
        step = measuring.centre_distance(session.scene.state, *_ends(thing, origin, stay))
        if step.is_clear(0.005):
            goes_on = spans and len(origin.frames) < 3 and spans[-1][1] == origin.frames[0]
            spans.append((spans.pop()[0] if goes_on else origin.frames[-1], stay.frames[0]))
            steps, origin = [*steps, step], stay
    return steps, spans


def _ends(thing: Instance, before: Stay, after: Stay) -> list[Instance]:
    """What was not seen of one shape is the same at both ends, except as far as it turned."""
    shared = before.fit_m is not None and after.fit_m is not None
    turn = float(abs(after.box.axes - before.box.axes).max()) if shared else 1.0
    return [
        replace(thing, box=stay.box, doubt=Doubt(stay.doubt.position_m, stay.doubt.scaled(min(turn, 1)).faces_m))
        for stay in (before, after)
    ]


def _movement(
    session: Session, thing: Instance, before: Stay, after: Stay, frame: int
) -> tuple[Movement, float | None]:
    doubt = None if before.turn_deg is None or after.turn_deg is None else math.hypot(before.turn_deg, after.turn_deg)
    fit = None if before.fit_m is None or after.fit_m is None else math.hypot(before.fit_m, after.fit_m)
    start, end = _ends(thing, before, after)
    return Movement.of_object(session.scene.state, start, end, camera_pose(session.scene, frame)[:3, :3], doubt), fit


def _fitted(session: Session, things: list[Instance], first: int, last: int) -> tuple[Stay, Stay]:
    """For two instances that the caller takes for one object."""
    a, b = things
    if (
        a.name != b.name
        and all(map(session.scene.state.find, (a.name, b.name)))
        and (both := {*a.frames} & {*b.frames})
    ):
        message = f"{a.name} and {b.name} are two objects: f{min(both)} shows both."
        raise InputError("bad_arguments", message, f"theo motion --of {quote(a.name)}")
    from theodolite.perception.objects.build import stays_between

    return stays_between(session.scene, a, first, b, last)


def _still(session: Session, thing: Instance, name: str, when: str, about: dict[str, str]) -> Reading:
    if thing.motion is None:
        message = f"The frames cannot tell whether {thing.name} moved: no two of them agree on its place."
        raise EvidenceError("unsure", message, f"Point at it in another frame: {_pointing(thing)}")
    frames, reach = (
        session.scene.state.frames,
        math.dist(camera_pose(session.scene, thing.frames[0])[:3, 3], thing.box.centre),
    )
    trust = frames[thing.frames[0]].trust
    none = Measure(
        0.0,
        UNNOTICED_M * session.scene.state.scale.factor + 2 * (trust.misplacement_m(reach) + trust.roughness * reach),
    )
    turn = Measure(0.0, min(180.0, math.degrees(2 * none.doubt / max(thing.box.size[:2].max(), 1e-3))))
    fields = Movement(dict.fromkeys(("forward_m", "right_m", "up_m"), none), none, {}, turn).fields()
    fields |= dict.fromkeys(("turn_deg", "pitch_deg", "roll_deg"), turn)
    track = {"path_m": none, "speed_mps": 0.0, "moved": []} if name == thing.name else {}
    row = session.ruler.row(name, motion=thing.motion, **track, **fields, fit_m=None)
    details = [f"A shift of less than about {session.ruler.say(none.doubt)} would not show."]
    return Reading(f"{thing.name} did not move {when}.", [row], details=details, about=about)


def _told(session: Session, moved: Movement, frame: int) -> str:
    return f"{moved.in_words(session.ruler, 'the')}, as seen from camera:f{frame}"


def _on_the_turn(moved: Movement, fit: float | None) -> list[str]:
    if moved.turns:
        return ["Forward is away from that camera, and a turn to the right is clockwise seen from above."]
    if fit is None:
        return ["Its views do not fit one rigid shape, so the shift is that of the middle of what was seen."]
    return ["More than one turn fits: it is round or symmetric, or the frames show different sides of it."]


def _pointing(thing: Instance) -> str:
    return f"theo segment --name {quote(thing.name) if ':' not in thing.name else 'thing'} --box fN:x0%,y0%,x1%,y1%"
