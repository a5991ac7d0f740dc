"""How people hold a camera and store its pictures: they look ahead or down, roll little, and mostly keep it upright."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from theodolite.geometry import Array
from theodolite.perception.reconstruct.up.view import View, independent

STORED = np.array([0.955, 0.02, 0.005, 0.02])  # how often the top is at the picture's top, right, bottom and left
# Mixtures of share, mean and standard deviation, in degrees.
PITCHES = ((0.17, -2, 5), (0.65, -22, 16), (0.18, -35, 28))
ROLLS = ((0.5, 0, 2.5), (0.39, 0, 7), (0.1, 0, 22))
ANY_ROLL = 0.01
MOST_VIEWS = 16
SUSPECT = 0.02  # a chance of being stored turned that is worth a word


def holding(views: Sequence[View], ups: Array) -> Array:
    """The log density (4, n) of each up with each way of storing the pictures, against an even spread of ups."""
    rotations = np.array([view.rotation for view in views[:: -(-len(views) // MOST_VIEWS)]], np.float32)
    x, y, z = rotations.transpose(2, 0, 1) @ ups.T.astype(np.float32)
    pitch, roll = np.degrees(np.arcsin(np.clip(z, -1, 1))), np.degrees(np.arctan2(x, -y))
    level = np.maximum(np.hypot(x, y), 0.1)  # straight down, roll means nothing
    tilt = _mixture(pitch, PITCHES) * 360 / np.pi / level
    likelihoods = []
    for turn, prior in enumerate(STORED):
        off = (roll - 90 * turn + 180) % 360 - 180
        each = np.log(tilt * (360 * level * _mixture(off * level, ROLLS) + ANY_ROLL))
        likelihoods.append(np.log(prior) + independent(views) * each.mean(axis=0))
    return np.array(likelihoods)


def _mixture(values: Array, parts: tuple[tuple[float, float, float], ...]) -> Array:
    bells = [
        share / spread * np.exp(-0.5 * np.minimum(((values - mean) / spread) ** 2, 60)) for share, mean, spread in parts
    ]
    return sum(bells[1:], bells[0]) / (2 * np.pi) ** 0.5


def storage_notes(by_turn: Array, elsewhere: float, answered: bool, count: int) -> list[str]:
    """What to say if the pictures may not be upright. `elsewhere` is the chance that another axis is up."""
    shares = softmax(by_turn)
    turn = 1 + int(np.argmax(shares[1:]))
    pictures, them = ("The picture is", "it") if count == 1 else ("The pictures are", "them")
    stored = f"stored with the top {('', 'at the right', 'at the bottom', 'at the left')[turn]}"
    if answered and shares[turn] > shares[0]:
        return [f"{pictures} {stored}, to judge by what is shown; up was set to match."]
    if min(1 - shares[0], elsewhere) < SUSPECT:
        return []
    taken = f"; up was found taking {them} to be upright" if answered else ""
    return [f"{pictures} perhaps {stored}{taken}. If so, turn {them} upright and build the scene again."]
