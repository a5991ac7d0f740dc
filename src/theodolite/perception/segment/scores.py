"""One scale for the scores of all detectors. It is DETR's own, on which the search was tuned."""

from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array

FAINT_SCORE = 0.3  # the least that is reported; it counts only against another kind
LEAST_SCORE = 0.6  # worth masking
STRONG_SCORE = 0.8  # forbids the answer "none"
SURE_SCORE = 0.9  # needs no second frame


class Marks(NamedTuple):
    """A detector's own scores that mean the same as those above, and the highest that it commonly gives."""

    faint: float
    least: float
    strong: float
    sure: float
    full: float

    def common(self, scores: Array) -> Array:
        return np.interp(scores, self, (FAINT_SCORE, LEAST_SCORE, STRONG_SCORE, SURE_SCORE, 1.0))
