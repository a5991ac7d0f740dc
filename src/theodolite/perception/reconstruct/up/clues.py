"""Lines and surface normals in one form: each may run along, or face along, one of three square axes."""

from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array

STRAY_SURFACES = 0.3


class Clues(NamedTuple):
    """A clue misses the axis d by d'Ad / d'Bd squared standard deviations, with A in `miss` and B in `lever`."""

    normals: Array  # of a surface, or of the plane through a line and its camera
    miss: Array
    lever: Array
    peak: Array  # how much likelier a perfect fit is than under chance
    stray: Array  # the chance that it follows no axis
    weight: Array  # in independent observations

    def log_ratio(self, frames: Array) -> Array:
        """For each frame (n, 3, 3), whose rows are axes: the evidence for it against chance, in nats."""
        closeness, _ = self._closeness(frames)
        return np.log(self.stray + np.einsum("fac,fac->fc", closeness, closeness) * self.peak) @ self.weight

    def scatter(self, frames: Array) -> Array:
        """For each axis d of each frame, the S for which d'Sd is the reweighted least-squares cost."""
        closeness, lever = self._closeness(frames)
        fits = closeness**2 * self.peak
        belongs = fits / (self.stray + fits.sum(axis=1, keepdims=True))
        return ((4 / 3 * belongs * closeness * self.weight / lever) @ self.miss).reshape(-1, 3, 3, 3)

    def _closeness(self, frames: Array) -> tuple[Array, Array]:
        """Its square is the shape of Student's t."""
        squares = outer(frames.reshape(-1, 3).astype(np.float32))
        lever = (squares @ self.lever.T).reshape(len(frames), 3, -1)
        return lever / (lever + (squares @ self.miss.T / 3).reshape(lever.shape)), lever


def of_lines(normals: Array, middles: Array, spread: Array, stray: Array, weight: Array) -> Clues:
    """A line misses by the angle, about the ray through its middle, between itself and the way to a vanishing point."""
    lever = 1.02 * np.eye(3).ravel() - outer(middles)
    peak = (1 - stray) / 3 * 2 / np.sqrt(3) / spread
    return _packed(normals, outer(normals) / spread[:, None] ** 2, lever, peak, stray, weight)


def of_surfaces(normals: Array, spread: float, worth: float) -> Clues:
    same, ones = np.tile(np.eye(3).ravel(), (len(normals), 1)), np.ones(len(normals))
    stray, weight = STRAY_SURFACES * ones, worth * ones / max(len(ones), 1)
    peak = (1 - stray) / 3 * 2 / 3 / spread**2
    return _packed(normals, (same - outer(normals)) / spread**2, same, peak, stray, weight)


def joined(*parts: Clues) -> Clues:
    return Clues(*map(np.concatenate, zip(*parts, strict=True)))


def outer(vectors: Array) -> Array:
    return (vectors[:, :, None] * vectors[:, None, :]).reshape(-1, 9)


def _packed(*parts: Array) -> Clues:
    return Clues(*(part.astype(np.float32) for part in parts))
