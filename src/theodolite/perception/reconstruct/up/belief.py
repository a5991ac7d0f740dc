"""A distribution over the sphere, as weighted directions."""

from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import unit

NEAR = np.cos(np.radians(45))  # beyond this lies another axis, not an error in this one


class Belief(NamedTuple):
    ups: Array
    shares: Array  # they add up to 1

    @classmethod
    def of(cls, ups: Array, log_weights: Array) -> "Belief":
        weights = np.exp(log_weights - log_weights.max())
        kept = weights > 1e-9
        return cls(ups[kept], weights[kept] / weights.sum())

    def sharpened(self, evidence: Array, among: Array) -> "Belief":
        """With evidence that only tells some directions from each other, and leaves their total as it is."""
        weights = self.shares * among * np.exp(evidence)
        return Belief(self.ups, np.where(among, weights / weights.sum() * self.shares[among].sum(), self.shares))

    def centre(self) -> Array:
        """The geometric median of the heaviest cluster."""
        tries = self.ups[np.searchsorted(np.cumsum(self.shares), np.linspace(0.02, 0.98, 25))]
        centre = tries[np.argmax(np.exp(8 * (tries @ self.ups.T - 1)) @ self.shares)]
        for _ in range(10):
            pull = self.shares * (self.ups @ centre > NEAR) / (np.linalg.norm(self.ups - centre, axis=1) + 0.01)
            centre = unit(pull @ self.ups)
        return centre

    def radius_deg(self, centre: Array) -> float:
        """The angle round `centre` that holds 90%."""
        angles = np.degrees(np.arccos(np.clip(self.ups @ centre, -1, 1)))
        return float(np.quantile(angles, 0.9, weights=self.shares, method="inverted_cdf"))


def sphere(count: int) -> Array:
    """Evenly spread directions."""
    z, turn = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * np.pi * (3 - np.sqrt(5))
    return np.column_stack([np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z])
