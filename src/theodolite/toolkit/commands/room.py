"""`room`: the floor's area, the room's sides and ceiling, and its walls."""

import math

from theodolite.errors import EvidenceError
from theodolite.geometry.polygons import area
from theodolite.scene.frames import DEPTH_HINT, depth_frames
from theodolite.scene.plan import Outline, Plan
from theodolite.toolkit import measuring, places
from theodolite.toolkit.numbers import Measure
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import counted, frame_ranges, listed


def room(session: Session) -> Reading:
    state = session.scene.state
    measuring.require_up(state)
    if state.plan and state.plan.area_m2 is not None:
        plan, size = state.plan, state.plan.area_m2
        if state.other_worlds:
            session.details.append(f"This is from one group of views, {frame_ranges(depth_frames(session.scene, 0))}.")
        return _surveyed(session, plan, plan.outline, size) if plan.outline else _stated(session, size)
    if not state.frames:
        message = "Boxes do not show where the walls are, so the room's size is unknown."
        raise EvidenceError("no_room", message, 'Import them into a new scene with a "room_area_m2".')
    message = "The frames show too little of the room in depth to measure it."
    raise EvidenceError("no_room", message, DEPTH_HINT)


def _stated(session: Session, size: float) -> Reading:
    unknown = dict.fromkeys(("length_m", "width_m", "ceiling_m", "seen_share"))
    conclusion = (
        f"The room's floor area is {session.ruler.say(size, 2)}, as the imported file states. "
        "The file gives no walls or ceiling."
    )
    return Reading(conclusion, [session.ruler.row("room", area_m2=Measure(size), **unknown)])


def _surveyed(session: Session, plan: Plan, outline: Outline, size: float) -> Reading:
    say, cut, walls = session.ruler.say, not outline.closed, places.walls(session)
    floor = Measure(size, outline.area_doubt_m2, cut)
    length, width = (Measure(*side, cut) for side in zip(outline.sides_m, outline.sides_doubt_m, strict=True))
    ceiling = None if plan.ceiling_m is None else Measure(plan.ceiling_m, plan.ceiling_doubt_m)
    share = Measure(outline.seen_share, math.hypot(0.03, outline.seen_share * min(0.5, floor.doubt / max(size, 1e-9))))
    row = session.ruler.row("room", area_m2=floor, length_m=length, width_m=width, ceiling_m=ceiling, seen_share=share)

    overhead = "The ceiling was not seen."
    if ceiling:
        overhead = f"The ceiling is {say(ceiling)} high."
    elif not measuring.has_floor(session.scene.state):
        overhead = "The floor was not seen, so the ceiling's height is unknown."
    if cut:
        conclusion = (
            f"The walls that were seen do not close the room, so its size is only bounded: the floor area is "
            f"{say(floor, 2)}, and the room is {say(length)} long and {say(width)} wide. {overhead}"
        )
        seen = f"Squared off along the walls, the part in view covers {say(area(outline.corners), 2)}. Of that part, "
        session.warnings.append("The room may be much larger. Judge the rest by eye: theo bev")
    else:
        shape = "is" if size > 0.95 * length.value * width.value else "is not a rectangle, and overall is"
        conclusion = (
            f"The room's floor area, furniture included, is {say(floor, 2)}. "
            f"It {shape} {say(length)} long and {say(width)} wide. {overhead}"
        )
        seen = "Of the room, "
    conclusion += " What was seen through a doorway, window or gap in the walls is not counted." * outline.opens
    seen += f"{outline.seen_share:.0%} of the floor and {outline.walled_share:.0%} of the walls' length were seen."
    lengths = {
        wall.name: Measure(float(wall.box.size[0]), wall.doubt.of_side(0), bool({0, 1} & {*wall.doubt.cut}))
        for wall in walls
    }
    named = listed(f"{name} is {say(measure)} long" for name, measure in lengths.items())
    details = [seen, f"{counted(len(walls), 'wall')}: {named}." if walls else "No wall was found."]
    about = {"closed": outline.closed, "walls": list(lengths), "outline": outline.corners.round(4).tolist()}
    return Reading(conclusion, [row], details=details, about=about | {"world": places.world_stamp(session)})
