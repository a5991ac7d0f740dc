"""`motion`: how the camera moved and turned between two frames."""

import math

import numpy as np

from theodolite.errors import InputError
from theodolite.geometry import Array, bearings
from theodolite.geometry.poses import levelled
from theodolite.toolkit import measuring, names
from theodolite.toolkit.numbers import Measure
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import listed

ALWAYS_TOLD_DEG = 3.0
_WORDS = {
    "forward_m": ("forward", "back"),
    "right_m": ("right", "left"),
    "up_m": ("up", "down"),
    "turn_deg": ("turned {} right", "turned {} left"),
    "pitch_deg": ("tilted {} up", "tilted {} down"),
    "roll_deg": ("rolled {} clockwise", "rolled {} anticlockwise"),
}


def motion(session: Session, of: list[str]) -> Reading:
    hint = "theo motion --of camera:f0 --of camera:f1"
    ends = [names.one(session, text) for text in of] if len(of) == 2 else []
    if not ends or ends[0].axes is None or ends[1].axes is None or any(end.views for end in ends):
        message = "motion takes two cameras or observers. Objects are taken to stand still, and are not tracked."
        raise InputError("bad_arguments", message, hint)
    (start, end), before, after, state = ends, ends[0].axes, ends[1].axes, session.scene.state
    measuring.require_together(ends)
    measuring.require_up(state)
    right, down, forward = levelled(before).T
    axes = {"forward_m": forward, "right_m": right, "up_m": -down}
    moves = {name: measuring.offset(state, start, end, axis) for name, axis in axes.items()}
    heading, doubt = levelled(after)[:, 2], math.hypot(start.doubt.facing_deg, end.doubt.facing_deg)
    relative = before.T @ after
    angles = {
        "turn_deg": bearings.bearing_deg(heading @ forward, heading @ right),
        "pitch_deg": _pitch_deg(after) - _pitch_deg(before),
        "roll_deg": bearings.wrap_deg(round(_roll_deg(after) - _roll_deg(before), 6)),
    }
    turns = {name: Measure(angle, doubt) for name, angle in angles.items()}
    # The picture's content turns against the camera's twist about its own axis. Views that face apart share no axis.
    twist = bearings.bearing_deg(relative[0, 0] + relative[1, 1], relative[0, 1] - relative[1, 0])
    spin = Measure(twist, doubt) if relative[2, 2] > -0.7 else None
    travel = measuring.centre_distance(state, start, end)
    moved = math.hypot(moves["forward_m"].value, moves["right_m"].value) > max(travel.doubt, measuring.SAME_SPOT_M)
    bearing = bearings.bearing_deg(moves["forward_m"].value, moves["right_m"].value)
    direction = bearings.SECTORS[bearings.sector(bearing)] if moved else None
    row = session.ruler.row(
        end.name, **moves, distance_m=travel, direction=direction, **turns, image_rotation_deg=spin, fit_m=None
    )

    steps = [f"{session.ruler.say(m.size())} {_WORDS[n][m.value < 0]}" for n, m in moves.items() if m.is_clear(0.005)]
    swings = [
        _WORDS[name][turn.value < 0].format(f"{abs(turn.value):.0f}°{f' (±{doubt:.0f}°)' * (doubt >= 0.5)}")
        for name, turn in turns.items()
        if abs(turn.value) > min(max(turn.doubt, 0.5), ALWAYS_TOLD_DEG)
    ]
    went = f"moved {listed(steps)}{f' (towards its {direction})' * moved}" if steps else "stayed in place"
    if not steps and travel.value >= 0.005:
        went = f"moved {session.ruler.say(travel)}, too little to say which way"
    conclusion = f"From {start.name} to {end.name}, the viewpoint {went}, and {listed(swings) or 'did not turn'}."
    return Reading(conclusion, [row], f"the levelled heading of {start.name}", about={"from": start.name})


def _pitch_deg(axes: Array) -> float:
    return math.degrees(math.asin(np.clip(axes[2, 2], -1, 1)))


def _roll_deg(axes: Array) -> float:
    """Clockwise as the holder sees it: the right side dips."""
    level_right = levelled(axes)[:, 0]
    return math.degrees(math.atan2(-level_right @ axes[:, 1], level_right @ axes[:, 0]))
