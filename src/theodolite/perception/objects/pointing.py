"""The mask that a box or some clicks mean."""

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import grown
from theodolite.perception.segment.models import Cue, Guess


def meant_mask(frames: Frames, number: int, cue: Cue) -> Array:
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
    mask = np.zeros_like(best.mask)
    mask[top:bottom, left:right] = best.mask[top:bottom, left:right]
    return mask


def _fit(guess: Guess, box: Array) -> float:
    """A good mask that fills the box from side to side."""
    x, y, width, height = cv2.boundingRect(guess.mask.view(np.uint8))
    shared = np.prod((np.minimum(box[2:], [x + width, y + height]) - np.maximum(box[:2], [x, y])).clip(0))
    return guess.score + float(shared / (np.prod(box[2:] - box[:2]) + width * height - shared))
