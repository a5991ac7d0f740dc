"""Whether the surfaces make sense as a place, were a given axis up."""

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.reconstruct.floor import FACING, find_floor
from theodolite.perception.reconstruct.surfels import Surfels


def layout(surface: Surfels, positions: Array, frames: Array, metric: bool) -> Array:
    """The evidence (n, 6), in nats, for each axis of each frame and then for each one's opposite."""
    few = Surfels(*(part[:: max(1, len(part) // 2000)] for part in surface))
    scores = np.array([_shape(few, positions, np.vstack([frame, -frame])) for frame in frames])
    if metric:
        scores += [[_size(surface, few, positions, up) for up in (*frame, *-frame)] for frame in frames]
    # One plane alone could as well be a wall as a floor.
    others = 1 - np.mean(np.abs(few.normals @ frames[0].T) > FACING, axis=0).max()
    scores *= min(1.0, others / 0.35)
    return scores - np.logaddexp.reduce(scores[0]) + np.log(6)


def _shape(surface: Surfels, positions: Array, ups: Array) -> Array:
    """What holds at any scale."""
    facing, heights, eyes = surface.normals @ ups.T, surface.points @ ups.T, positions @ ups.T
    # Tops and floors are seen far more often than undersides and ceilings.
    score = 5 * np.sqrt(np.minimum(np.mean(facing > FACING, axis=0), 0.25))
    score -= 4 * np.sqrt(np.mean(facing < -FACING, axis=0))
    # Places are wider than they are high, and people move about them at one height.
    low, high = np.percentile(heights, [1, 99], axis=0)
    span = np.maximum(high, eyes.max(axis=0)) - np.minimum(low, eyes.min(axis=0)) + 1e-6
    score -= np.minimum(2.5, 4 * np.log(span / span.min()))  # capped, for corridors
    score -= np.clip(3 * np.log(span / np.median(span)), 0, 2)
    return score - np.minimum(3.0, 0.5 * (eyes.std(axis=0) / (0.1 * span.max())) ** 2)


def _size(surface: Surfels, few: Surfels, positions: Array, up: Array) -> float:
    """What rests on metres: the heights of a room and of a person."""
    score = -min(2.5, 2 * max(0.0, np.ptp(np.percentile(few.points @ up, [1, 99])) - 3.0))
    if floor := find_floor(surface, up, positions):
        score += 1.8 * (0.9 < np.median(positions @ up) - floor.height < 1.9)
    return float(score)
