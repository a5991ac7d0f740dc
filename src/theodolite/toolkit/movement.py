"""A shift and a turn along a viewpoint's levelled axes, as fields and as words."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from theodolite.geometry import Array, bearings
from theodolite.geometry.poses import levelled
from theodolite.scene.state import Instance, SceneState
from theodolite.toolkit import measuring
from theodolite.toolkit.numbers import Measure, Ruler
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
_ANGLES = ("turn_deg", "pitch_deg", "roll_deg")


@dataclass(frozen=True)
class Movement:
    moves: dict[str, Measure]
    travel: Measure
    turns: dict[str, Measure]  # empty if they are not known
    spin: Measure | None  # in the picture, clockwise
    always_told_deg: float = math.inf  # a turn this large is put in words even if it is within its error

    @classmethod
    def of_viewpoint(cls, state: SceneState, start: Instance, end: Instance) -> "Movement":
        assert start.axes is not None and end.axes is not None
        doubt, relative = math.hypot(start.doubt.facing_deg, end.doubt.facing_deg), start.axes.T @ end.axes
        # The picture's content turns against the camera's twist. Views that face apart share no axis.
        spin = Measure(_twist_deg(relative.T), doubt) if relative[2, 2] > -0.7 else None
        turns = _turns(start.axes, end.axes, doubt)
        return cls(*_shift(state, start, end, start.axes), turns, spin, ALWAYS_TOLD_DEG)

    @classmethod
    def of_object(
        cls, state: SceneState, start: Instance, end: Instance, camera: Array, turn_doubt_deg: float | None
    ) -> "Movement":
        """The two boxes are one shape in two places. `camera` holds the axes to tell it along."""
        if turn_doubt_deg is None:
            return cls(*_shift(state, start, end, camera), {}, None)
        rotation, level = end.box.axes @ start.box.axes.T, levelled(camera)
        relative = camera.T @ rotation @ camera
        spin = Measure(_twist_deg(relative), turn_doubt_deg) if relative[2, 2] > -0.7 else None
        return cls(*_shift(state, start, end, camera), _turns(level, rotation @ level, turn_doubt_deg), spin)

    @property
    def direction(self) -> str | None:
        forward, right = self.moves["forward_m"].value, self.moves["right_m"].value
        moved = math.hypot(forward, right) > max(self.travel.doubt, measuring.SAME_SPOT_M)
        return bearings.SECTORS[bearings.sector(bearings.bearing_deg(forward, right))] if moved else None

    def fields(self) -> dict[str, Any]:
        turns = {name: self.turns.get(name) for name in _ANGLES}
        return (
            self.moves
            | {"distance_m": self.travel, "direction": self.direction}
            | turns
            | {"image_rotation_deg": self.spin}
        )

    def in_words(self, ruler: Ruler, whose: str) -> str:
        steps = [f"{ruler.say(m.size())} {_WORDS[n][m.value < 0]}" for n, m in self.moves.items() if m.is_clear(0.005)]
        swings = [
            _WORDS[name][turn.value < 0].format(
                f"{abs(turn.value):.0f}°{f' (±{turn.doubt:.0f}°)' * (turn.doubt >= 0.5)}"
            )
            for name, turn in self.turns.items()
            if abs(turn.value) > min(max(turn.doubt, 0.5), self.always_told_deg)
        ]
        towards = f" (towards {whose} {self.direction})" if self.direction else ""
        went = f"moved {listed(steps)}{towards}" if steps else "stayed in place"
        if not steps and self.travel.value >= 0.005:
            went = f"moved {ruler.say(self.travel)}, too little to say which way"
        return (
            f"{went}, and {(listed(swings) or 'did not turn') if self.turns else 'the views do not show how it turned'}"
        )


def _shift(state: SceneState, start: Instance, end: Instance, axes: Array) -> tuple[dict[str, Measure], Measure]:
    right, down, forward = levelled(axes).T
    along = {"forward_m": forward, "right_m": right, "up_m": -down}
    moves = {name: measuring.offset(state, start, end, axis) for name, axis in along.items()}
    return moves, measuring.centre_distance(state, start, end)


def _turns(before: Array, after: Array, doubt: float) -> dict[str, Measure]:
    (right, _, forward), heading = levelled(before).T, levelled(after)[:, 2]
    angles = (
        bearings.bearing_deg(heading @ forward, heading @ right),
        _pitch_deg(after) - _pitch_deg(before),
        bearings.wrap_deg(round(_roll_deg(after) - _roll_deg(before), 6)),
    )
    return {name: Measure(angle, doubt) for name, angle in zip(_ANGLES, angles, strict=True)}


def _twist_deg(relative: Array) -> float:
    """Of a rotation in a camera's axes, about its optical axis."""
    return bearings.bearing_deg(relative[0, 0] + relative[1, 1], relative[1, 0] - relative[0, 1])


def _pitch_deg(axes: Array) -> float:
    return math.degrees(math.asin(np.clip(axes[2, 2], -1, 1)))


def _roll_deg(axes: Array) -> float:
    """Clockwise as the holder sees it: the right side dips."""
    level_right = levelled(axes)[:, 0]
    return math.degrees(math.atan2(-level_right @ axes[:, 1], level_right @ axes[:, 0]))
