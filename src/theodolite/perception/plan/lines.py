"""The straight lines that upright surfaces make when seen from above."""

from collections.abc import Iterator

import numpy as np

from theodolite.geometry import Array

LEAST_SURFELS = 40
_YAWS = np.radians(np.arange(0, 360, 2.0))


def find_lines(points: Array, normals: Array, noise: Array) -> Iterator[tuple[Array, Array]]:
    """The normal and the members of each line that many surfels lie on and face from, the fullest first."""
    if len(points) < LEAST_SURFELS:
        return
    reach, step = float(np.linalg.norm(points, axis=1).max()) + 0.2, 0.04
    yaws = (np.rint(np.degrees(np.arctan2(normals[:, 1], normals[:, 0])) / 2).astype(int)[:, None] + range(-7, 8)) % 180
    offsets = points[:, :1] * np.cos(_YAWS)[yaws] + points[:, 1:] * np.sin(_YAWS)[yaws]
    width = int(2 * reach / step) + 1
    ballots = yaws * width + ((offsets + reach) / step).astype(int)
    free = np.ones(len(points), bool)
    votes = np.bincount(ballots.ravel(), minlength=180 * width)
    for _ in range(48):
        band = votes[:-2] + 1.5 * votes[1:-1] + votes[2:]
        if band[best := int(np.argmax(band))] < LEAST_SURFELS:
            return
        yaw, offset = _YAWS[(best + 1) // width], ((best + 1) % width + 0.5) * step - reach
        normal = np.array([np.cos(yaw), np.sin(yaw)])
        facing = np.flatnonzero(free & (normals @ normal > 0.75))
        for refit in (True, True, False):
            off = np.abs(points[facing] @ normal - offset)
            members = facing[off < 0.06 + np.minimum(1.5 * noise[facing], 0.15)]
            if refit and len(members) > 2:
                normal = fit(points[members], normal)
                offset = float(np.median(points[members] @ normal))
        # Skirting, frames and noise lie just off a wall, and are no second wall.
        taken = facing[off < 0.1 + np.minimum(2.5 * noise[facing], 0.25)]
        free[taken] = False
        votes -= np.bincount(ballots[taken].ravel(), minlength=len(votes))
        votes[best : best + 3] = 0
        if len(members) >= LEAST_SURFELS:
            yield normal, members


def fit(points: Array, normal: Array) -> Array:
    """The normal of the best line through the points, near to the one given."""
    offsets = points - points.mean(axis=0)
    along, across = offsets @ along_of(normal), offsets @ normal
    turned = normal - along_of(normal) * (along @ across) / (along @ along + 1e-3 * len(points))
    return turned / np.linalg.norm(turned)


def along_of(normal: Array) -> Array:
    """The way along a line that has the normal on its left."""
    return np.array([normal[1], -normal[0]])


def main_yaw(pieces: list[tuple[Array, Array]]) -> float:
    """To a quarter turn, the direction that the greatest length of the pieces (normal, points) is square to."""
    turns = np.array([complex(*fit(points, normal)) ** 4 for normal, points in pieces] or [1])
    lengths = np.array([np.ptp(points @ along_of(normal)) for normal, points in pieces] or [1])
    alike = np.abs(np.angle(turns[:, None] / turns)) < 0.35
    return float(np.angle((turns * lengths**3)[alike[np.argmax(alike @ lengths)]].sum()) / 4)


def squared(points: Array, normal: Array, yaw: float) -> Array:
    """The line's normal, made square to the room if that moves its ends by no more than a wall is ever out."""
    normal = fit(points, normal)
    own = np.arctan2(normal[1], normal[0])
    off = (own - yaw + np.pi / 4) % (np.pi / 2) - np.pi / 4
    if abs(off) < 0.15 and abs(off) * np.ptp(points @ along_of(normal)) / 2 < 0.07:
        return np.array([np.cos(own - off), np.sin(own - off)])
    return normal
