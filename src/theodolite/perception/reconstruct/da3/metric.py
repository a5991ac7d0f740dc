"""Metres to the unit, from the metric network's look at a few frames."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from theodolite.geometry import Array

CANONICAL_FOCAL = 300.0
FEWEST_PIXELS = 100
FEWEST_FRAMES, MOST_FRAMES, MOST_TRIES = 3, 5, 8

# Assumed, not measured. Metric networks of this kind miss a pixel's depth indoors by about a tenth. Half of that
# variance is taken to be the room's, and so to be in every frame (a standard deviation of 8%), and an unknown focal
# length adds its own error (4%) in full. No number of frames removes either.
SHARED_ERROR = 1.645 * math.hypot(0.08, 0.04)
FRAME_DEVIATION = 0.06  # the rest, which keeps a few frames that happen to agree from seeming exact


def in_metres(canonical: Array, focal: float) -> Array:
    """`focal` is in the pixels of the picture that the network saw."""
    return canonical * np.float32(focal / CANONICAL_FOCAL)


def fit_scale(depth: Array, confidence: Array, metres: Array, sky: Array) -> float | None:
    """The least-squares factor from depth to metres over the surer half of what is not sky, as the makers fit it."""
    usable = ~sky & (depth > 0)
    if usable.any():
        usable &= (confidence >= np.median(confidence[usable])) & (metres > 0.01) & np.isfinite(metres)
    if usable.sum() < FEWEST_PIXELS:
        return None
    ours = depth[usable].astype(float)
    return float(ours @ metres[usable] / (ours @ ours))


def model_scale(gauge: Callable[[int], float | None], frames: Iterable[int]) -> tuple[float, float] | None:
    """Metres to the unit of these frames, and the half-width of its 90% interval as a share of it.

    Three frames are asked, and up to five if they disagree.
    """
    logs: list[float] = []
    for frame in _spread_out(sorted(frames))[:MOST_TRIES]:
        if (scale := gauge(frame)) and 0 < scale < math.inf:
            logs.append(math.log(scale))
        if len(logs) >= MOST_FRAMES or (len(logs) >= FEWEST_FRAMES and np.ptp(logs) <= 2 * FRAME_DEVIATION):
            break
    if not logs:
        return None
    middle = float(np.median(logs))
    # The mean absolute deviation heeds a stray frame without being ruled by it.
    spread = 1.25 * float(np.abs(np.subtract(logs, middle)).sum()) / max(len(logs) - 1, 1)
    of_middle = max(spread, FRAME_DEVIATION) * (1.2 if len(logs) > 2 else 1) / math.sqrt(len(logs))
    return math.exp(middle), math.expm1(math.hypot(SHARED_ERROR, 1.645 * of_middle))


def _spread_out(frames: list[int]) -> list[int]:
    """In an order of which every beginning covers the span."""
    shares = (1 / 2, 1 / 6, 5 / 6, 1 / 3, 2 / 3, 0, 0.999, 0.42, 0.58)
    return list(dict.fromkeys(frames[int(share * len(frames))] for share in shares if frames))
