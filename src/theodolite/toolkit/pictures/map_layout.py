"""Which way a map is turned, and which part of the floor it shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from theodolite.geometry import Array
from theodolite.scene.state import Instance

LONGEST, SHORTEST = (1280, 1080), (760, 560)  # width and height
MARGIN = 76


@dataclass(frozen=True, eq=False)
class Layout:
    size: tuple[int, int]
    turn: Array  # rows: the directions on the floor of the picture's right and down
    scale: float  # pixels to a unit of length
    middle: Array  # the point of the floor in the middle of the picture

    def pixels(self, points: Array) -> Array:
        """Of points (..., 2 or 3)."""
        return (points[..., :2] - self.middle) @ self.turn.T * self.scale + (np.array(self.size) - 1) / 2

    def floor_from_pixel(self) -> Array:
        """2 by 3, for positions measured from the picture's top left corner, as shares of its sides are."""
        linear = self.turn.T / self.scale
        return np.column_stack([linear, self.middle - linear @ self.size / 2])


def fit_layout(up: Array, cloud: Array, points: Array, least_span: float, extra_width: int = 0) -> Layout:
    """Shows all of `points` (n, 2) and the cloud (3, n) but for its strays, with `up` to the top."""
    turn = np.array([[up[1], -up[0]], [-up[0], -up[1]]])
    flat = points @ turn.T
    if cloud.size:
        flat = np.vstack([flat, np.percentile(_sample(cloud)[:2].T @ turn.T, [0.2, 99.8], axis=0)])
    low, high = flat.min(axis=0), flat.max(axis=0)
    span, border = np.maximum(high - low, least_span), 2 * MARGIN + np.array([extra_width, 0])
    scale = float(((LONGEST - border) / span).min())
    width, height = np.maximum(np.rint(span * scale + border), SHORTEST).astype(int).tolist()
    return Layout((width, height), turn, scale, ((low + high) / 2 + (extra_width / 2 / scale, 0)) @ turn)


def squared(
    walls: Sequence[Instance], things: Sequence[Instance], cloud: Array, spacing: float, near: Array
) -> Array | None:
    """Of the four directions that are square to the room, the one closest to `near`. None if nothing has sides."""
    yaw = _box_yaw(walls) if walls else _cloud_yaw(cloud, spacing) if cloud.size else _box_yaw(things)
    if yaw is None:
        return None
    ways = np.array([(np.cos(angle), np.sin(angle)) for angle in yaw + np.arange(4) * np.pi / 2])
    return ways[np.argmax(ways @ near)]


def _box_yaw(things: Sequence[Instance]) -> float | None:
    """The direction, but for quarter turns, that most of the boxes' level edges share."""
    edges = np.reshape([(thing.box.axes[:2] * thing.box.size).T for thing in things if thing.outline is None], (-1, 2))
    lengths, turns = np.hypot(*edges.T), np.exp(4j * np.arctan2(edges[:, 1], edges[:, 0]))
    if not lengths.any():
        return None
    tried = np.exp(1j * np.radians(np.arange(0, 360, 4)))
    agreeing = ((tried[:, None] / turns).real > np.cos(np.radians(20))) * lengths
    return float(np.angle(agreeing[agreeing.sum(axis=1).argmax()] @ turns)) / 4


def _cloud_yaw(cloud: Array, spacing: float) -> float:
    """The direction along and across which the points bunch most, as those of upright faces do."""
    flat = _sample(cloud)[:2, ::2]
    flat = (flat - np.median(flat, axis=1, keepdims=True)) / (2.5 * spacing)

    def bunching(yaw: float) -> float:
        cos, sin = np.cos(yaw), np.sin(yaw)
        bins = (np.array([[cos, sin], [-sin, cos]], np.float32) @ flat + 2000).clip(0, 4000).astype(np.intp)
        return sum(float((np.diff(np.bincount(row)) ** 2).sum()) for row in bins)

    rough = max(np.radians(np.arange(0, 90, 1.5)), key=bunching)
    return float(max(rough + np.radians(np.arange(-1, 1.1, 0.25)), key=bunching))


def _sample(cloud: Array) -> Array:
    return cloud[:, :: max(1, cloud.shape[1] // 16000)]
