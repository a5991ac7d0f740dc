"""The floor that the cameras' rays passed over."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.plan.faces import DOOR_M, Face

FARTHEST_M = 12.0
_BEARINGS = 180


def fan(view: DepthMap) -> Array:
    """The polygon that one frame swept: the camera first, then the farthest thing that it saw at each bearing."""
    eye = view.position[:2]
    rays = view.sample(80)[:, :2] - eye
    bearing = (np.arctan2(rays[:, 1], rays[:, 0]) / (2 * np.pi) * _BEARINGS + 0.5) % _BEARINGS
    farthest = np.zeros(_BEARINGS + 1)
    np.maximum.at(farthest, bearing.astype(int), np.minimum(np.hypot(*rays.T), FARTHEST_M))
    farthest = farthest[:-1]
    farthest = np.median([np.roll(farthest, shift) for shift in (-1, 0, 1)], axis=0)
    farthest = np.maximum(farthest - 2 * view.noise(farthest), 0)
    angles = np.arange(_BEARINGS) * 2 * np.pi / _BEARINGS
    return np.vstack([eye, eye + farthest[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])])


def within_walls(fans: Sequence[Array], faces: Sequence[Face]) -> list[Array]:
    """The fans with each ray stopped at the first wall, so that doorways, windows and mirrors show nothing."""
    eyes, ends = np.array(fans)[:, :1], np.array(fans)[:, 1:]
    share = np.ones(ends.shape[:2])
    for face in faces:
        start, stop = _to_corners(face, faces)
        before, beyond = eyes @ face.normal - face.offset, ends @ face.normal - face.offset
        crossing = before / np.maximum(before - beyond, 1e-9)
        where = eyes @ face.along + crossing * ((ends - eyes) @ face.along)
        stopped = (before > 0) & (beyond < 0) & (where >= start) & (where <= stop)
        share = np.where(stopped, np.minimum(share, crossing), share)
    return list(np.hstack([eyes, eyes + share[..., None] * (ends - eyes)]))


def before_lines(fans: Sequence[Array], faces: Sequence[Face]) -> list[Array]:
    """The fans as if each wall that no camera got behind went on for ever: past its end may be another room."""
    eyes = np.array(fans)[:, 0]
    outer = [face for face in faces if face.length > DOOR_M and (eyes @ face.normal > face.offset).all()]
    return within_walls(fans, [replace(face, spans=np.array([[-1e4, 1e4]])) for face in outer])


def _to_corners(face: Face, faces: Sequence[Face]) -> tuple[float, float]:
    """Its extent, carried on over a door's width to a wall that crosses it: many doors stand in a corner."""
    first, last = float(face.spans.min()), float(face.spans.max())
    start, stop = first - 0.1, last + 0.1
    for other in faces:
        if abs(slope := other.normal @ face.along) > 0.5:
            meeting = (other.offset - face.offset * (other.normal @ face.normal)) / slope
            on_other = face.at(np.array(meeting)) @ other.along
            if other.spans.min() - DOOR_M < on_other < other.spans.max() + DOOR_M:
                if slope > 0 and first - DOOR_M - 0.2 < meeting:
                    start = min(start, meeting - 0.1)
                if slope < 0 and meeting < last + DOOR_M + 0.2:
                    stop = max(stop, meeting + 0.1)
    return start, stop
