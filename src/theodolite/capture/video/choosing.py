"""Shares a number of frames among clips, and chooses sharp, evenly spread ones in each."""

from collections.abc import Sequence

import numpy as np

from theodolite.capture.video.skimming import Candidate, Skim
from theodolite.geometry import Array

_TIME_SHARE = 0.25  # of the spacing; the rest goes by the picture's motion
_TRAVEL_A_SECOND = 0.02  # what time is worth between clips, so that one from a tripod gets its share
_USEFUL_STEP = 0.02  # of travel; frames closer than this show the same
_FEWEST = 16
_UNEVENNESS = 0.7  # the weight of an uneven step, against the log of sharpness


def shares(skims: Sequence[Skim], most: int, *, fill: bool) -> list[int]:
    """How many frames each clip gets: at least one. Without `fill`, no more than show something new."""
    lengths = np.array([skim.candidates[-1].travel + _TRAVEL_A_SECOND * skim.end_s + 1e-6 for skim in skims])
    limits = np.array([len(skim.candidates) for skim in skims])
    if not fill:
        useful = np.maximum(_FEWEST, np.ceil(lengths / _USEFUL_STEP))
        limits = np.where([skim.slides for skim in skims], limits, np.minimum(limits, useful))
    counts = np.ones(len(skims), int)
    while counts.sum() < min(most, limits.sum()):
        counts[np.argmax(np.where(counts < limits, lengths / counts, -1))] += 1
    return counts.tolist()


def choose(candidates: Sequence[Candidate], count: int) -> list[Candidate]:
    """The `count` frames, in order, with the best sum of sharpness and even spacing."""
    total = len(candidates)
    if count >= total:
        return list(candidates)
    along = _positions(candidates) * max(count - 1, 1)  # the ideal step is 1
    blur = _blur(candidates, along)
    # A shortest path: cost[i] is that of the best choice so far that ends with candidate i.
    reach = min(total - 1, 8 * total // count)
    before = np.arange(total)[:, None] - np.arange(1, reach + 1)
    gaps = np.abs(along[:, None] - along[before])
    steps = np.where(before >= 0, _UNEVENNESS * (gaps - 1) ** 2 / np.sqrt(gaps + 0.02), np.inf)
    cost, links = blur + 4 * _UNEVENNESS * along**2, []
    for _ in range(count - 1):
        ways = cost[before] + steps
        links.append(before[np.arange(total), ways.argmin(axis=1)])
        cost = blur + ways.min(axis=1)
    path = [int(np.argmin(cost + 4 * _UNEVENNESS * (along[-1] - along) ** 2))]
    for link in reversed(links):
        path.append(int(link[path[-1]]))
    return [candidates[i] for i in reversed(path)]


def _positions(candidates: Sequence[Candidate]) -> Array:
    """From 0 to 1, by a mix of motion and time. Time in which the picture stood still does not count."""
    seconds = np.diff([candidate.time_s for candidate in candidates])
    seconds = np.minimum(seconds, 3 * seconds.mean())
    travel = np.maximum(np.diff([candidate.travel for candidate in candidates]), 0)
    steps = _TIME_SHARE * seconds / seconds.sum() + (1 - _TIME_SHARE) * travel / max(travel.sum(), 0.2)
    return np.concatenate([[0], np.cumsum(steps)]) / steps.sum()


def _blur(candidates: Sequence[Candidate], along: Array) -> Array:
    """How much less detail each has than its neighbours. Far ones count for less: a bare wall is not blur."""
    detail = np.array([candidate.sharpness for candidate in candidates])

    def best_within(steps: float) -> Array:
        starts, ends = np.searchsorted(along, along - steps), np.searchsorted(along, along + steps, "right")
        return np.array([detail[start:end].max() for start, end in zip(starts, ends, strict=True)])

    return 0.6 * best_within(0.75) + 0.4 * best_within(4) - detail
