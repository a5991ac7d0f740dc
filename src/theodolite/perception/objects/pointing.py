"""The mask that a box or some clicks mean."""

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.clouds import clusters
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import grown
from theodolite.perception.segment import vocabulary
from theodolite.perception.segment.models import Cue, Guess


def meant_mask(frames: Frames, number: int, cue: Cue, label: str) -> Array:
    guesses = frames.mask(number, cue)
    height, width = guesses[0].mask.shape
    if cue.points:
        columns, rows = np.minimum(np.multiply(cue.points, [width, height]).astype(int), [width - 1, height - 1]).T
        hits = [grown(guess.mask, 2)[rows, columns].sum() for guess in guesses]
        guesses = [guess for guess, hit in zip(guesses, hits, strict=True) if hit == max(hits)]
    if cue.box is None:
        # A click names a thing and not its part, so the largest of the masks that the masker believes in is taken.
        least = max(guess.score for guess in guesses) - 0.1
        return max((guess.mask for guess in guesses if guess.score >= least), key=np.count_nonzero)
    box = np.multiply(cue.box, [width, height] * 2)
    best = max(guesses, key=lambda guess: _fit(guess, box))
    left, top, right, bottom = (
        np.rint(box + np.outer([-1, 1], 0.08 * (box[2:] - box[:2]) + 1).ravel()).clip(0).astype(int)
    )
    within = np.zeros_like(best.mask)
    within[top:bottom, left:right] = True
    mask = best.mask & within
    return mask | rest_of_board(frames[number], mask, within) if vocabulary.has_board(label) else mask


def rest_of_board(view: DepthMap, mask: Array, within: Array) -> Array:
    """The level surface that the mask lies on. On a cluttered desk, the masker finds only a clear corner of it."""
    points = view.point_map()
    level = within & (view.depth > 0)
    for axis in (0, 1):
        step = np.roll(points, 4, axis) - np.roll(points, -4, axis)
        level &= np.abs(step[..., 2]) < 0.5 * np.linalg.norm(step, axis=-1)
    if (level & mask).sum() <= 0.3 * (mask & (view.depth > 0)).sum():
        return mask
    height = np.median(points[level & mask, 2])
    board = level & (np.abs(points[..., 2] - height) < 0.012 + view.noise(view.depth))
    board = grown(grown(board, -1), 1)
    if board.any():
        piece = clusters(points[board], 0.03)
        board[board.copy()] = np.isin(piece, piece[mask[board]])
    return board


def _fit(guess: Guess, box: Array) -> float:
    """A good mask that fills the box from side to side."""
    x, y, width, height = cv2.boundingRect(guess.mask.view(np.uint8))
    return guess.score + box_overlap(box, np.array([x, y, x + width, y + height]))


def box_overlap(a: Array, b: Array) -> float:
    """Intersection over union."""
    shared = np.prod((np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0))
    return float(shared / (np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - shared + 1e-12))
