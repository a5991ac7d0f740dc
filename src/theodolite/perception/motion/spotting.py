"""Finds a moved thing in a frame without a detector: by where others saw empty space, or by its colours."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import upright_box
from theodolite.perception.motion import looks, pi3_mos
from theodolite.perception.motion.beyond import CLOSE_BY_M
from theodolite.perception.motion.fit import fit
from theodolite.perception.motion.spells import Spell, may_follow, spells_of
from theodolite.perception.motion.tagging import FEW_FRAMES
from theodolite.perception.motion.witness import empty
from theodolite.perception.objects.follow import follow
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled, share_claimed
from theodolite.perception.objects.patches import Patch, lift
from theodolite.perception.segment.models import Cue

MOST_WITNESSES = 16
MOST_BLOBS, MOST_CLICKS = 3, 8  # in one frame; in one search for lookalikes
LEAST_BLOB = 6  # cells of a grid that is 80 across
CREEP_M = 0.4


def spotted(frames: Frames, number: int, spell: Spell, found: list[Patch], others: Sequence[Patch]) -> list[Patch]:
    """The likest of the things in this frame that are where other frames saw empty space, if one is like enough."""
    taken = [other.mask for other in others if other.frame == number]
    colours, middle = _colours(frames, spell), pooled(spell.patches, 200).mean(axis=0)
    best, most = [], 0.0
    for rows, columns in _newcomers(frames, number):
        if looks.share_alike(looks.colours_at(frames, number, rows, columns), colours) < 0.5:
            continue
        for patch in _clicked(frames, number, rows, columns):
            if any((mask & patch.mask).sum() > 0.5 * patch.mask.sum() for mask in taken):
                continue
            new = spells_of(frames, [patch])[0]
            worth = patch.mask[rows, columns].mean() * looks.likeness(frames, found, [patch])
            worth /= 1 + float(np.linalg.norm(patch.points.mean(axis=0) - middle))
            if worth > most and (may_follow(spell, new) or may_follow(new, spell)):
                best, most = [patch], worth
    return best


def lookalikes(frames: Frames, end: Spell, sense: int, label: str) -> list[Spell]:
    """Things of its colours, size and shape, close by, that only the frames after it (or before, for -1) show."""
    last, points = end.shown[::sense][-1], pooled(end.patches, 400)
    later, sooner = ([n for n in frames.numbers if ((n - last) * sense > 0) == after] for after in (True, False))
    blobs, colours = list[tuple[int, Array, Array]](), _colours(frames, end)
    for number in _some(later):
        step, known, spots = _grid(frames, number)
        new = (np.linalg.norm(spots - end.middle, axis=1) < CLOSE_BY_M) & (spots[:, 2] < points[:, 2].max() + 0.1)
        new &= spots[:, 2] > 0.08 if frames.has_floor else True
        rows, columns = (step * at for at in np.nonzero(known))
        new &= looks.are_alike(looks.colours_at(frames, number, rows, columns, every=True), colours)
        for other in _some(sooner):
            new &= ~frames[other].sight(spots).visible
        known[known.copy()] = new
        blobs += [(number, *blob) for blob in _blobs(known, step)]
    found, met, clicks = list[Spell](), list[Patch](), MOST_CLICKS
    for number, rows, columns in sorted(blobs, key=lambda blob: -len(blob[1])):
        if not clicks or (met and share_claimed(frames[number].lift(rows, columns), met)[0] > 0.3):
            continue
        clicks, guesses = clicks - 1, _clicked(frames, number, rows, columns)
        best = max(guesses, key=lambda patch: looks.likeness(frames, end.patches, [patch]), default=None)
        if best and looks.likeness(frames, end.patches, [best]):
            met += (views := follow(frames, [best], later, label))
            found += [one for one in spells_of(frames, views)[:1] if fit(end.patches, [best], 0.0).holds]
        else:
            met += guesses[:1]
    return found


def crept(frames: Frames, spell: Spell) -> list[Patch]:
    """Its masks in its first and last frames, if they reach into space that others saw empty.

    A thing that comes towards the camera hides the place that it has left, so no frame finds it gone.
    """
    points, found = pooled(spell.patches, 400), list[Patch]()
    place = upright_box(points)
    for number in sorted({spell.shown[0], spell.shown[-1]} - {patch.frame for patch in spell.patches}):
        for rows, columns in _newcomers(frames, number):
            if np.median(place.distance(frames[number].lift(rows, columns))) < CREEP_M:
                shares = {patch: share_claimed(points, [patch]) for patch in _clicked(frames, number, rows, columns)}
                own = [patch for patch, (yes, no) in shares.items() if yes > max(no, 0.05)]
                if own := [patch for patch in own if looks.likeness(frames, spell.patches, [patch])]:
                    found.append(own[0])
                    break
    return found


def _colours(frames: Frames, spell: Spell) -> Array:
    return np.vstack([looks.colours_of(frames, patch) for patch in spell.patches])


def _some(numbers: list[int]) -> list[int]:
    return numbers[:: 1 + len(numbers) // MOST_WITNESSES]


def _clicked(frames: Frames, number: int, rows: Array, columns: Array) -> list[Patch]:
    """What the masker makes of the first of these pixels, if it takes in half of them."""
    height, width = frames[number].depth.shape
    click = round((columns[0] + 0.5) / width, 3), round((rows[0] + 0.5) / height, 3)
    masks = (guess.mask for guess in frames.mask(number, Cue(None, (click,))))
    return list(filter(None, (lift(frames, number, mask) for mask in masks if mask[rows, columns].mean() >= 0.5)))


def _grid(frames: Frames, number: int) -> tuple[int, Array, Array]:
    """Its step in pixels, which of its cells have depth, and their points."""
    view = frames[number]
    step = max(1, max(view.depth.shape) // 80)
    known = view.depth[::step, ::step] > 0
    return step, known, view.point_map(step)[known]


def _newcomers(frames: Frames, number: int) -> Iterator[tuple[Array, Array]]:
    """The largest pieces that other frames see through."""
    step, known, points = _grid(frames, number)
    votes = np.zeros(known.shape, int)
    for other in _some([other for other in frames.numbers if other != number]):
        votes[known] += empty(frames, other, points, number)[0]
    if (moving := pi3_mos.moving_pixels(frames, number)) is not None:
        votes += 2 * (moving[::step, ::step] & known)
    return _blobs(votes >= (1 if len(frames.numbers) <= FEW_FRAMES else 2), step)


def _blobs(cells: Array, step: int) -> Iterator[tuple[Array, Array]]:
    """The pixels of each of the largest pieces, the innermost first."""
    new = cells.view(np.uint8)
    pieces = cv2.connectedComponents(cv2.dilate(new, np.ones((3, 3), np.uint8)))[1] * new
    sizes, inward = np.bincount(pieces[pieces > 0]), cv2.blur(new.astype(np.float32), (3, 3))
    for piece in np.argsort(-sizes)[:MOST_BLOBS]:
        if sizes[piece] >= LEAST_BLOB:
            rows, columns = np.nonzero(pieces == piece)
            off_centre = np.hypot(rows - rows.mean(), columns - columns.mean())
            order = np.lexsort([off_centre, -inward[rows, columns].round(2)])
            yield rows[order] * step, columns[order] * step
