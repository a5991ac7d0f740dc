"""Which frames share points, found without trying every pair."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.perception.reconstruct.matching import epipolar, features
from theodolite.perception.reconstruct.matching.features import Features
from theodolite.perception.reconstruct.matching.triangles import false_links
from theodolite.perception.threads import in_threads, one_blas_thread

FEWEST_MATCHES = 18  # unrelated frames reach about 12 by chance
FEW_FRAMES = 12  # these may barely overlap, so every pair is tried with every feature
NEIGHBOURS = 5
FURTHER_TRIES = 6  # for each frame, to join parts that are still apart
SLACK = 0.003  # of the picture's longer side

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Link:
    """Matches between two frames that fit one move of the camera."""

    matches: Array  # (n, 2): rows of the two frames' points
    second_from_first: Array
    parallax: float  # the median, in radians
    rival: Array | None  # another move that they fit


def slack_of(*cameras: Camera) -> float:
    """In radians."""
    return max(SLACK * max(camera.width, camera.height) / camera.fx for camera in cameras)


class Matcher:
    """Matches pairs of frames, each once. `tracked` holds each frame's optical-flow points and their ids."""

    def __init__(self, colours: Sequence[Array], tracked: Sequence[tuple[Array, Array]] = ()) -> None:
        self.features: list[Features] = in_threads(partial(features.detect, quick=len(colours) > FEW_FRAMES), colours)
        self._tracked = tracked or [(np.zeros((0, 2)), np.zeros(0, int))] * len(colours)
        self.pixels = [np.vstack([own.pixels, flow[0]]) for own, flow in zip(self.features, self._tracked, strict=True)]
        with one_blas_thread():
            self.resemblance = features.resemblance(self.features)
        np.fill_diagonal(self.resemblance, -np.inf)
        self._matches: dict[Pair, Array] = {}

    def likely_pairs(self) -> list[Pair]:
        count = len(self.pixels)
        alike = np.argsort(-self.resemblance, axis=1)[
            :, : min(count - 1, FEW_FRAMES if count <= FEW_FRAMES else NEIGHBOURS)
        ].tolist()
        pairs = {(min(i, j), max(i, j)) for i, others in enumerate(alike) for j in others}
        return sorted(pairs | {(i, i + gap) for gap in (1, 3) for i in range(count - gap)})

    def matches(self, pair: Pair) -> Array:
        if pair not in self._matches:
            a, b = (self.features[i] for i in pair)
            _, *rows = np.intersect1d(self._tracked[pair[0]][1], self._tracked[pair[1]][1], return_indices=True)
            flow = np.column_stack(rows) + np.array([len(a.pixels), len(b.pixels)])
            found = features.match(a, b)
            rank = np.concatenate([np.linspace(0, 1, len(found)), np.linspace(0, 1, len(flow))])
            self._matches[pair] = np.vstack([found, flow])[np.argsort(rank, kind="stable")]
        return self._matches[pair]

    def rays(self, pair: Pair, matches: Array, cameras: Sequence[Camera]) -> tuple[Array, Array]:
        first, second = (cameras[i].rays(self.pixels[i][rows]) for i, rows in zip(pair, matches.T, strict=True))
        return first, second

    def links(
        self, cameras: Sequence[Camera], known: Callable[[Pair], Link | None] = lambda _: None
    ) -> dict[Pair, Link]:
        """The likely pairs first, then the likeliest of those that would join two parts or tie a loose frame.

        Where `known` gives a pair's link, no move is searched for.
        """
        links: dict[Pair, Link] = {}
        parts, tried = DisjointSet(range(len(cameras))), set[Pair]()
        degree = np.zeros(len(cameras), int)

        def attempt(pairs: list[Pair]) -> None:
            tried.update(pairs)
            found = in_threads(lambda pair: known(pair) or self._link(pair, cameras), pairs)
            for pair, link in zip(pairs, found, strict=True):
                if link:
                    links[pair] = link
                    if len(link.matches) >= 2 * FEWEST_MATCHES:
                        parts.merge(*pair)
                        degree[list(pair)] += 1

        def worth_trying(pair: Pair) -> bool:
            return pair not in tried and (not parts.connected(*pair) or degree[list(pair)].min() < 3)

        attempt(self.likely_pairs())
        rest = filter(worth_trying, self._by_resemblance())
        for _ in range(FURTHER_TRIES):
            attempt([pair for _, pair in zip(range(len(cameras)), rest, strict=False)])
        false = false_links({pair: (len(link.matches), link.parallax) for pair, link in links.items()})
        return {pair: link for pair, link in links.items() if pair not in false}

    def _by_resemblance(self) -> Iterable[Pair]:
        first, second = np.triu_indices(len(self.pixels), 1)
        order = np.argsort(-self.resemblance[first, second])
        return zip(first[order].tolist(), second[order].tolist(), strict=True)

    def _link(self, pair: Pair, cameras: Sequence[Camera]) -> Link | None:
        matches = self.matches(pair)
        if len(matches) < FEWEST_MATCHES:
            return None
        (first, second), slack = self.rays(pair, matches, cameras), slack_of(*(cameras[i] for i in pair))
        move = epipolar.estimate_move(first, second, slack)
        if move.inliers.sum() < FEWEST_MATCHES + 0.05 * len(matches):
            return None
        angles = epipolar.parallax(move.second_from_first, first, second)[move.inliers]
        rival = epipolar.rival(move, first, second, slack)
        # The next repeat of a pattern may lie on the same epipolar line, and then looks far nearer than all else.
        sound = angles < 2.5 * np.median(angles) + np.radians(10)
        return Link(matches[move.inliers][sound], move.second_from_first, float(np.median(angles)), rival)
