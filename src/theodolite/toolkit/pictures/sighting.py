"""Whether a rendered view shows a thing, and if not, where the thing is."""

import math
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array, bearings
from theodolite.geometry.poses import transform
from theodolite.scene.state import Instance
from theodolite.scene.store import Draft
from theodolite.toolkit import measuring
from theodolite.toolkit.observer import Observer
from theodolite.toolkit.pictures.perspective import CAMERA, WIDE_DEG, Rendering
from theodolite.toolkit.pictures.projecting import samples
from theodolite.toolkit.pictures.things import cloud_spacing


class Sighting(NamedTuple):
    thing: Instance
    where: str  # "in view", "hidden", "left", "right", "back", "above", "below" or "here"
    angle: float | None  # of its centre; right is positive
    pixels: Array  # (n, 2) that show it


def sighting(scene: Draft, view: Rendering, who: Observer, thing: Instance) -> Sighting:
    right, _, forward = (thing.box.centre - who.position) @ who.axes
    angle = round(bearings.bearing_deg(forward, right), 6)
    here = math.hypot(right, forward) <= measuring.SAME_SPOT_M
    x, y, _ = transform(view.eye_from_world, thing.box.centre)
    pixels, ahead = _pixels(scene, view, thing), not here and abs(angle) < WIDE_DEG / 2
    if pixels is not None and (len(pixels) or ahead):
        return Sighting(thing, "in view" if len(pixels) else "hidden", None if here else angle, pixels)
    where = "here" if here else bearings.three_way(angle)
    if ahead and abs(y) / CAMERA.height > abs(x) / CAMERA.width:
        where = "below" if y > 0 else "above"
    return Sighting(thing, where, None if here else angle, np.zeros((0, 2)))


def _pixels(scene: Draft, view: Rendering, thing: Instance) -> Array | None:
    """Those in which its own surface is drawn, or else those in which nothing hides it. None if it is outside."""
    points = samples(scene, thing)
    local = transform(view.eye_from_world, points)
    rows, columns, inside = CAMERA.locate(local)
    if not inside.any():
        return None
    rows, columns, points, depth = rows[inside], columns[inside], points[inside], local[inside, 2]
    surface = np.minimum(view.depth[rows, columns], 100 * depth)
    slack = (0.02 * depth + 3 * cloud_spacing(scene.state)) if scene.state.cloud else 0.005 * depth
    if thing.points or not thing.box.size.any():
        off = np.abs(surface - depth) / 2
    else:
        drawn = view.eye + (points - view.eye) * (surface / depth)[:, None]
        beneath = drawn[:, 2] < thing.box.bottom + 0.08 * thing.box.height  # what it stands on, seen between its legs
        off = thing.box.distance(drawn) + beneath * slack / 2
    chosen = next((on_it for on_it in (off <= slack / 4, off <= slack) if on_it.any()), surface > depth)
    return np.column_stack([columns, rows])[chosen].astype(float)
