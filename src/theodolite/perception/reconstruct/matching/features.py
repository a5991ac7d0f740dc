"""SIFT features, matches between two frames, and which frames look alike."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import unit

THOROUGH, QUICK = (2000, 800), (1400, 512)  # the most features, and the longer side of the picture
RATIO = 0.85  # of the distances to the best and the second-best match
WORDS = 48


class Features(NamedTuple):
    pixels: Array  # (n, 2), each place once
    descriptors: Array  # (m, 128), of unit length; a place has one for each of its directions
    place: Array  # (m,): the row of `pixels`


def detect(colour: Array, *, quick: bool = False) -> Features:
    """The threshold is a quarter of the usual one, since rooms are dim and bare."""
    most, side = QUICK if quick else THOROUGH
    grey, size = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), np.array(colour.shape[1::-1])
    small = np.maximum(np.rint(size * min(1, side / size.max())), 1).astype(int)
    sift = cv2.SIFT.create(most, contrastThreshold=0.01, edgeThreshold=12, enable_precise_upscale=True)
    points, found = sift.detectAndCompute(cv2.resize(grey, small.tolist(), interpolation=cv2.INTER_AREA), None)
    descriptors = np.asarray(found if points else np.zeros((0, 128)), np.float32)
    pixels, place = np.unique(np.reshape([point.pt for point in points], (-1, 2)), axis=0, return_inverse=True)
    return Features((pixels + 0.5) * size / small - 0.5, unit(np.sqrt(descriptors)), place.ravel())


def match(a: Features, b: Features) -> Array:
    """Rows (n, 2) of the two frames' `pixels` that are each other's plainly best match, the plainest first."""
    if min(len(a.descriptors), len(b.descriptors)) < 2:
        return np.zeros((0, 2), int)
    likeness = a.descriptors @ b.descriptors.T
    rows, columns = np.arange(len(likeness)), likeness.argmax(axis=1)
    best = likeness[rows, columns]
    mutual = np.flatnonzero(likeness.max(axis=0)[columns] == best)
    likeness[rows, columns] = -1
    ratio = np.sqrt((1 - best[mutual]).clip(0) / (1 + 1e-6 - likeness[mutual].max(axis=1)))
    kept = mutual[np.argsort(ratio)[: np.count_nonzero(ratio < RATIO)]]
    matches = np.column_stack([a.place[kept], b.place[columns[kept]]])
    for side in (0, 1):
        matches = matches[np.sort(np.unique(matches[:, side], return_index=True)[1])]
    return matches


def resemblance(frames: Sequence[Features]) -> Array:
    """(n, n), higher for frames that more likely overlap: VLAD over words that are drawn from these frames."""
    pool = np.vstack([frame.descriptors[:: 1 + len(frames) // 8] for frame in frames])
    if len(pool) < WORDS:
        return np.zeros((len(frames),) * 2)
    words = pool[np.linspace(0, len(pool) - 1, WORDS).astype(int)]
    for _ in range(4):
        words = unit(_members(pool, words) @ pool + 1e-3 * words)
    summaries = []
    for frame in frames:
        members = _members(frame.descriptors, words)
        summaries.append(unit(members @ frame.descriptors - members @ members.T @ words).ravel())
    centred = unit(summaries - np.mean(summaries, axis=0))
    return centred @ centred.T


def _members(descriptors: Array, words: Array) -> Array:
    return np.eye(len(words), dtype=np.float32)[:, (descriptors @ words.T).argmax(axis=1)]
