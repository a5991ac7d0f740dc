"""Splits placed frames into the parts that matched features tie together, whoever placed them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert
from theodolite.perception.reconstruct.matching import epipolar
from theodolite.perception.reconstruct.matching.graph import FEWEST_MATCHES, Link, Matcher, Pair, slack_of

MOST_WEIGHT = 100  # more matches than this say no more about one pair


class Vote(NamedTuple):
    """How many of a pair's matches speak for its poses, and how many against."""

    agree: int
    differ: int = 0


def vote(fits: Array) -> Vote:
    """From whether each of a link's matches fits the poses. A link of few matches may be chance, so cannot object."""
    if fits.mean() >= 0.55:
        return Vote(int(fits.sum()))
    return Vote(0, len(fits) * (fits.mean() < 0.3 and len(fits) >= 1.5 * FEWEST_MATCHES))


def epipolar_votes(
    matcher: Matcher, links: Mapping[Pair, Link], cameras: list[Camera], poses: Mapping[int, Array], slacks: float
) -> dict[Pair, Vote]:
    votes = {}
    for (i, j), link in links.items():
        if i in poses and j in poses:
            off = epipolar.misfit(invert(poses[j]) @ poses[i], *matcher.rays((i, j), link.matches, cameras))
            votes[i, j] = vote(off < slacks * slack_of(cameras[i], cameras[j]))
    return votes


def dissent(votes: Mapping[Pair, Vote], count: int) -> Array:
    """For each frame, the share of its pairs' weight that objects."""
    weights = np.zeros((count, 2))
    for pair, one in votes.items():
        weights[list(pair)] += np.minimum(one, MOST_WEIGHT)
    return weights[:, 1] / weights.sum(axis=1).clip(1)


def tied(frames: Iterable[int], votes: Mapping[Pair, Vote]) -> list[list[int]]:
    """The parts, largest first. Two join where their pairs speak plainly more for the poses than against."""
    parts = DisjointSet(frames)
    while True:
        between: defaultdict[frozenset[int], Array] = defaultdict(lambda: np.zeros(2))
        for pair, one in votes.items():
            if not parts.connected(*pair):
                between[frozenset(parts[frame] for frame in pair)] += np.minimum(one, MOST_WEIGHT)
        # Each part joins at most one other in a round, so that every objection is heard before it is outvoted.
        joined: set[int] = set()
        for ends, (agree, differ) in sorted(between.items(), key=lambda item: -item[1][0]):
            if agree > 1.5 * differ and joined.isdisjoint(ends):
                parts.merge(*ends)
                joined |= ends
        if not joined:
            return sorted(map(sorted, parts.subsets()), key=lambda part: (-len(part), part))
