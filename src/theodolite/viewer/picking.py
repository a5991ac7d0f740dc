"""A click to a name that every command takes."""

from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import invert, transform
from theodolite.scene.frames import depth_map
from theodolite.scene.state import Instance
from theodolite.scene.store import Draft
from theodolite.toolkit import places
from theodolite.toolkit.exports.exhibit import Exhibit
from theodolite.toolkit.grammar import Spot
from theodolite.toolkit.pictures.things import cloud_spacing, is_solid
from theodolite.toolkit.session import Session

_AIM = 0.004  # how far a click may miss, in radians
_OWN = 3  # a point of the cloud is a thing's if it lies within this many spacings of it


class Ray(NamedTuple):
    origin: Array
    direction: Array  # a unit vector

    def passing(self, points: Array, radius: float) -> Array:
        """How far along it each point is; infinity for those that it misses."""
        offsets = points - self.origin
        along = offsets @ self.direction
        aside = np.einsum("ij,ij->i", offsets, offsets) - along**2
        return np.where((along > 0) & (aside <= np.maximum(radius, _AIM * along) ** 2), along, np.inf)


def pick(session: Session, shown: Exhibit, points: Array, marks: list[Instance], ray: Ray, whole: bool) -> str | None:
    """The nearest of what is on show: these points of the cloud, and these marks.

    A point of the cloud stands for the object or wall that it lies on if `whole` is set, and otherwise for itself.
    """
    along = ray.passing(points, cloud_spacing(shown.state))
    marks = marks if whole or not len(shown.points) else []
    reach, mark = min(((_reach(shown, mark, ray), mark.name) for mark in marks), default=(np.inf, None))
    if reach <= along.min(initial=np.inf):
        return mark if np.isfinite(reach) else None
    # Of the nearest surface, the point that is closest to the ray.
    front = points[along <= along.min() + 4 * cloud_spacing(shown.state)]
    point = front[np.linalg.norm(np.cross(front - ray.origin, ray.direction), axis=1).argmin()]
    return (_owner(session.scene, shown, point) if whole else None) or _pixel(session, shown, point)


def _reach(shown: Exhibit, mark: Instance, ray: Ray) -> float:
    """Infinity for what the cloud shows, as a box holds more than its object."""
    if is_solid(mark, bool(len(shown.points))):
        return float(mark.box.entry(ray.origin, ray.direction)) or np.inf
    if mark.box.size.any():
        return np.inf
    corners = np.unique(shown.lines(mark).reshape(-1, 3), axis=0)
    return float(ray.passing(np.array([mark.box.centre, corners.mean(axis=0)]), shown.span / 100).min())


def _owner(scene: Draft, shown: Exhibit, point: Array) -> str | None:
    near = _OWN * cloud_spacing(shown.state)

    def away(thing: Instance) -> float:
        if (from_box := float(thing.box.distance(point))) > near or not thing.points:
            return from_box
        return float(np.linalg.norm(scene.blobs.array(thing.points) - point, axis=1).min())

    for kind in (shown.things, shown.walls):
        solids = [thing for thing in kind if thing.box.size.any() and thing.outline is None]
        if close := [(gap, thing.box.size.prod(), thing.name) for thing in solids if (gap := away(thing)) <= near]:
            return min(close)[-1]
    return None


def _pixel(session: Session, shown: Exhibit, point: Array) -> str | None:
    """The point as a pixel of the frame that measures it best."""
    found = []
    for number in (camera.frames[0] for camera in shown.cameras):
        frame = shown.state.frames[number]
        if frame.depth is None or frame.camera is None or frame.world_from_camera is None:
            continue
        ahead = transform(invert(frame.world_from_camera), point[None])
        rows, columns, inside = frame.camera.locate(ahead)
        if inside[0] and depth_map(session.scene, number).sight_from_camera(ahead).visible[0]:
            spot = places.under(session, Spot(number, (int(columns[0]), int(rows[0])), (False, False)))
            found.append((float(spot.box.distance(point)) + max(spot.doubt.faces_m), spot.name))
    return min(found)[1] if found else None
