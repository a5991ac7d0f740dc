"""How people hold a camera: they look ahead or down and roll little, and most pictures are stored upright."""

from collections.abc import Sequence

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.reconstruct.up.view import View, independent

SIDES = "top", "right", "bottom", "left"
# How often the top is at each side. Cameras turn their pictures; depth sensors do not.
STORED = np.array([0.955, 0.02, 0.005, 0.02])
STORED_BY_SENSOR = np.array([0.87, 0.055, 0.02, 0.055])
SUSPECT = 0.02  # a chance of being stored turned that is worth a word
TOO_RISKY = 0.04  # and one that is worth a refusal, where there is depth: heights would be measured along the floor
# Mixtures of share, mean and standard deviation, in degrees.
PITCHES = ((0.17, -2, 5), (0.65, -22, 16), (0.18, -38, 26))
STEADY_ROLLS = ((0.6, 0, 2.2), (0.37, 0, 6), (0.025, 0, 20))
LOOSE_ROLLS = ((0.99, 0, 22),)
ANY_ROLL = 0.005
LOOSE = 0.06  # the share of captures taken with no care for level
MOST_VIEWS = 16


def holding(views: Sequence[View], ups: Array, sensor: bool) -> Array:
    """The log density (4, n) of each up with each way of storing the pictures, against an even spread of ups."""
    rotations = np.array([view.rotation for view in views[:: -(-len(views) // MOST_VIEWS)]], np.float32)
    x, y, z = rotations.transpose(2, 0, 1) @ ups.T.astype(np.float32)
    pitch, roll = np.degrees(np.arcsin(np.clip(z, -1, 1))), np.degrees(np.arctan2(x, -y))
    level = np.maximum(np.hypot(x, y), 0.1)  # straight down, roll means nothing
    tilt = np.log(_mixture(pitch, PITCHES) * 360 / np.pi / level).mean(axis=0)
    off = level * ((roll - 90 * np.arange(4, dtype=np.float32)[:, None, None] + 180) % 360 - 180)
    steady, loose = (
        independent(views) * (tilt + np.log(360 * level * _mixture(off, rolls) + ANY_ROLL).mean(axis=1))
        for rolls in (STEADY_ROLLS, LOOSE_ROLLS)
    )
    stored = np.log(STORED_BY_SENSOR if sensor else STORED)[:, None]
    return stored + np.logaddexp(steady + np.log(1 - LOOSE), loose + np.log(LOOSE))


def may_be_turned(by_turn: Array, near: Array) -> bool:
    """Whether the answer takes the pictures to be upright, and too much speaks for another up with them turned."""
    return not stored_turn(by_turn, near) and bool((_shares(by_turn)[1:] @ ~near).sum() >= TOO_RISKY)


def stored_turn(by_turn: Array, near: Array) -> int:
    """At which of `SIDES` the answer takes the pictures' top to be."""
    return int(np.argmax(_shares(by_turn) @ near))


def storage_notes(by_turn: Array, near: Array, answered: bool, count: int) -> list[str]:
    """What to say if the pictures may not be upright, given log weights (4, n) and which ups are near the answer."""
    shares = _shares(by_turn)
    pictures, them = ("The picture is", "it") if count == 1 else ("The pictures are", "them")
    if answered and (turn := stored_turn(by_turn, near)):
        return [f"{pictures} stored with the top at the {SIDES[turn]}, to judge by what is shown; up was set to match."]
    rivals = (shares @ ~near if answered else shares.sum(axis=1))[1:]
    if rivals.sum() < SUSPECT:
        return []
    taken = f", but up was found taking {them} to be upright" if answered else ""
    doubt = f"{pictures} perhaps stored with the top at the {SIDES[1 + np.argmax(rivals)]}{taken}."
    return [f"{doubt} If so, turn {them} upright and build the scene again."]


def _shares(log_weights: Array) -> Array:
    return np.exp(log_weights - np.logaddexp.reduce(log_weights.ravel()))


def _mixture(values: Array, parts: tuple[tuple[float, float, float], ...]) -> Array:
    density = np.zeros_like(values)
    for share, mean, spread in parts:
        density += share / spread * np.exp(-0.5 * np.minimum(((values - mean) / spread) ** 2, 60))
    return density / (2 * np.pi) ** 0.5
