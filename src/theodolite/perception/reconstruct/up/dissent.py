"""Where one cue, taken alone, puts up somewhere else than the rest do."""

from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import angle_between_deg
from theodolite.perception.reconstruct.up import square
from theodolite.perception.reconstruct.up.clues import Clues

LEAST_GAP_DEG = 6.0
CONVINCING = 5.0  # nats


class Voice(NamedTuple):
    up: Array
    within_deg: float

    def against(self, other: "Voice") -> float:
        """The angle between the two, or 0 if their errors explain it."""
        gap = angle_between_deg(self.up, other.up)
        return gap if gap > max(LEAST_GAP_DEG, 1.5 * np.hypot(self.within_deg, other.within_deg)) else 0.0


def alone(clues: Clues, starts: Array, up: Array) -> Voice | None:
    """The axis nearest to `up` that these clues find by themselves, if they are convincing."""
    if not len(clues.weight):
        return None
    found = square.peaks(clues, starts, most=2)
    if found.evidence[0] < CONVINCING:
        return None
    axes = np.array([frame[np.argmax(np.abs(frame @ up))] for frame in found.frames])
    # Of fits that are about as good, take the one that agrees.
    best = int(np.argmax(np.abs(axes @ up) * (found.evidence > found.evidence[0] - 3)))
    axis, covariance = axes[best] * np.sign(axes[best] @ up), np.linalg.inv(found.information[best])
    return Voice(axis, 1.6 * float(np.degrees(np.sqrt(np.trace(covariance) - axis @ covariance @ axis))))
