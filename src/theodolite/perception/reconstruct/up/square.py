"""The frames of three square axes that the clues allow. A frame's rows are its axes; which is up is left open."""

from typing import NamedTuple

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import unit
from theodolite.perception.reconstruct.up.clues import Clues

GUESSES = 400
DRAWS = 256  # round each peak
LOOSEST = np.radians(25)  # the spread of a turn that nothing fixes, given that a quarter turn changes nothing
ALL_FRAMES = 8 * np.pi**2 / 24  # the volume of rotations, less a cube's symmetries


class Peaks(NamedTuple):
    """From the best fit down."""

    frames: Array
    information: Array  # inverse covariance of a small turn, in the world's axes
    evidence: Array


def guesses(lines: Clues, surfaces: Clues, rng: np.random.Generator) -> Array:
    """One axis is a normal, or where two lines meet. A further line or normal fixes the turn about it."""

    def some(clues: Clues) -> Array:
        if not len(clues.weight):
            return rng.normal(size=(GUESSES, 3))
        return rng.choice(clues.normals, GUESSES, p=clues.weight / clues.weight.sum())

    by_surface = rng.random((2, GUESSES, 1)) < 0.5 * bool(len(surfaces.weight))
    jitter = rng.normal(0, 1e-4, (2, GUESSES, 3))  # in case one clue is drawn twice
    first = unit(np.where(by_surface[0], some(surfaces), np.cross(some(lines), some(lines))) + jitter[0])
    second = unit(np.cross(first, np.where(by_surface[1], some(surfaces), some(lines)) + jitter[1]))
    return np.stack([first, second, np.cross(first, second)], axis=1)


def peaks(clues: Clues, starts: Array, most: int = 6) -> Peaks:
    frames = starts[_distinct(starts, clues.log_ratio(starts), 8, 2 * most)]
    for _ in range(10):
        scatter = clues.scatter(frames)
        crossing = np.cross(np.eye(3), frames[:, :, None])
        information = (crossing @ scatter @ crossing.mT).sum(axis=1) + np.eye(3) / LOOSEST**2
        slope = (crossing @ scatter @ frames[..., None]).sum(axis=1)
        frames = _turned(frames, -1.3 * np.linalg.solve(information, slope)[..., 0])
    evidence = clues.log_ratio(frames)
    kept = [i for i in _distinct(frames, evidence, 3, most) if evidence[i] > evidence.max() - 15]
    return Peaks(frames[kept], information[kept], evidence[kept])


def draw(clues: Clues, found: Peaks, rng: np.random.Generator) -> tuple[Array, Array]:
    """Frames (peaks, DRAWS, 3, 3) and their log weights, which add up to the evidence for a square scene."""
    # Half of the draws are three times as wide, since a peak that rests on few clues has broad shoulders.
    widths = np.array([1.2, 3.6])
    values, vectors = np.linalg.eigh(found.information)
    spreads = np.minimum(widths[:, None, None] / np.sqrt(values), LOOSEST)
    half = rng.normal(size=(2, len(values), DRAWS // 4, 3)) * spreads[:, :, None]
    turns = np.concatenate([*half, *-half], axis=1) @ vectors.mT
    frames = _turned(np.repeat(found.frames, DRAWS, axis=0), turns.reshape(-1, 3))
    apart = (_turns_between(found.frames, frames) @ vectors) / spreads[:, :, None]
    density = np.exp(-0.5 * (apart**2).sum(axis=-1)) / ((2 * np.pi) ** 1.5 * spreads.prod(axis=-1)[..., None])
    weights = clues.log_ratio(frames) - np.log(density.mean(axis=0).sum(axis=0) * DRAWS * ALL_FRAMES + 1e-9)
    return frames.reshape(-1, DRAWS, 3, 3), weights.reshape(-1, DRAWS)


def _turned(frames: Array, turns: Array) -> Array:
    return frames @ np.array([cv2.Rodrigues(turn)[0] for turn in turns]).mT  # SciPy's rotations are slow to import


def _turns_between(first: Array, second: Array) -> Array:
    """The least turn (m, n, 3) from each of the first frames to each of the second, whichever axis is which."""
    cosines = first[:, None] @ second.mT
    matched = np.sign(cosines) * (np.abs(cosines) > np.sqrt(0.5))
    sines = np.cross(first[:, None], matched @ second).sum(axis=2) / 2
    return np.where(np.abs(matched).sum(axis=(2, 3))[..., None] == 3, sines, 0.45)


def _distinct(frames: Array, scores: Array, apart_deg: float, most: int) -> list[int]:
    left, kept = np.argsort(-scores), list[int]()
    while len(left) and len(kept) < most:
        kept.append(left[0])
        left = left[np.linalg.norm(_turns_between(frames[left[:1]], frames[left])[0], axis=1) > np.radians(apart_deg)]
    return kept
