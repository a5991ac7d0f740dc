"""Lengths and angles between instances, each with its interval."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from theodolite.errors import EvidenceError
from theodolite.geometry import Array
from theodolite.geometry.boxes import nearest_on_boxes
from theodolite.geometry.clouds import nearest_pair
from theodolite.geometry.poses import UP, unit
from theodolite.scene.state import Instance, SceneState
from theodolite.scene.store import Draft
from theodolite.toolkit.numbers import Measure

DRIFT = 0.006  # of the poses: metres a metre apart
LOST_M = 0.04  # the nearest point is often a corner or a leg, which masks and depth lose first
SAME_SPOT_M = 1e-4
FLOOR_HINT = "Point at bare floor: theo floor --point fN:x%,y%"


def require_together(instances: Iterable[Instance]) -> None:
    first, *rest = instances
    if other := next((instance for instance in rest if instance.group != first.group), None):
        message = f"{first.name} and {other.name} are in views that nothing ties together."
        raise EvidenceError("unconnected", message, "If you know how: theo place-camera N --from M --turn DEG")


def has_up(state: SceneState) -> bool:
    return state.ground is None or state.ground.tilt_deg < 90


def require_up(state: SceneState) -> None:
    if not has_up(state):
        raise EvidenceError("unknown_up", "The frames do not show which way is up.", FLOOR_HINT)


def require_floor(state: SceneState) -> None:
    if not has_floor(state):
        hint = FLOOR_HINT if state.frames else 'Import the boxes with a "floor_z".'
        raise EvidenceError("unknown_floor", "The floor was not seen, so heights above it are unknown.", hint)


def has_floor(state: SceneState) -> bool:
    return state.ground is not None and state.ground.floor != "unknown"


def centre_doubt(instance: Instance, direction: Array) -> float:
    return instance.doubt.of_centre(direction @ instance.box.axes)


def surface_doubt(instance: Instance, direction: Array) -> float:
    return instance.doubt.of_surface(direction @ instance.box.axes)


def offset(state: SceneState, a: Instance, b: Instance, direction: Array, *, level: bool = True) -> Measure:
    """How far b's centre is beyond a's along a unit vector. With `level`, that was chosen by the estimate of up."""
    apart = b.box.centre - a.box.centre
    lever = level * math.dist(apart[:2] * direction[2], direction[:2] * apart[2])
    errors = centre_doubt(a, direction), centre_doubt(b, direction), _drift(state, apart), _tilt(state) * lever
    return Measure(float(apart @ direction), math.hypot(*errors))


def centre_distance(state: SceneState, a: Instance, b: Instance, *, level: bool = False) -> Measure:
    apart = (b.box.centre - a.box.centre) * [1, 1, not level]
    return offset(state, a, b, unit(apart) if apart.any() else np.array([1.0, 0, 0]), level=level)


def gap(scene: Draft, a: Instance, b: Instance) -> Measure:
    on_a, on_b = nearest_points(scene, a, b)
    apart = on_b - on_a
    length = math.hypot(*apart.tolist())
    towards = unit(apart if length > 0.02 else b.box.centre - a.box.centre)
    lost = (min(LOST_M, 0.08 * end.box.size.max()) for end in (a, b) if end.points)
    doubt = math.hypot(surface_doubt(a, towards), surface_doubt(b, -towards), _drift(scene.state, apart), *lost)
    return Measure(length, doubt)


def nearest_points(scene: Draft, a: Instance, b: Instance) -> tuple[Array, Array]:
    if a.points and b.points:
        return nearest_pair(scene.blobs.array(a.points), a.box, scene.blobs.array(b.points), b.box)
    if a.points:
        points = scene.blobs.array(a.points)
        nearest = points[np.argmin(b.box.distance(points))]
        return nearest, b.box.clamp(nearest)
    return nearest_points(scene, b, a)[::-1] if b.points else nearest_on_boxes(a.box, b.box)


def nearest_of(scene: Draft, a: Instance, others: list[Instance]) -> tuple[Instance, Measure]:
    """The one with the smallest gap. Those that cannot be it, by their distance from a's box, are not measured."""
    reach = np.linalg.norm([other.box.size for other in others], axis=1) / 2
    least = a.box.distance(np.array([other.box.centre for other in others])) - reach
    first, *rest = np.argsort(least, kind="stable")
    best = others[first], gap(scene, a, others[first])
    for i in rest:
        if least[i] < best[1].value and (measured := gap(scene, a, others[i])).value < best[1].value:
            best = others[i], measured
    return best


def above_floor(state: SceneState, instance: Instance, height: Measure) -> Measure | None:
    """A height of this instance with the floor's own error added, if the floor is known."""
    if state.ground is None or not has_floor(state):
        return None
    lever = math.dist(instance.box.centre[:2], state.ground.pivot)
    return replace(height, doubt=math.hypot(height.doubt, state.ground.floor_m, _tilt(state) * lever))


def angle_doubt_deg(a: Instance, b: Instance, up: Array = UP) -> float:
    """Of the direction from a's centre to b's, seen from above."""
    sideways = np.cross(b.box.centre - a.box.centre, up)
    across, apart = math.hypot(*(centre_doubt(end, unit(sideways)) for end in (a, b))), np.linalg.norm(sideways)
    return math.degrees(math.asin(across / apart)) if across < apart else 180.0


def _tilt(state: SceneState) -> float:
    return math.sin(math.radians(state.ground.tilt_deg)) if state.ground else 0.0


def _drift(state: SceneState, apart: Array) -> float:
    return DRIFT * math.hypot(*apart.tolist()) if state.frames else 0.0
