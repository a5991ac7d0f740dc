"""Finds a thing that left its place in the frames that it has no mask in."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.perception.motion import looks, pi3_mos, video
from theodolite.perception.motion.spells import FEW_FRAMES, Spell, may_follow, spells_of, tag
from theodolite.perception.motion.still import pixels_on
from theodolite.perception.motion.witness import empty, testimony
from theodolite.perception.objects.follow import follow
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.patches import Patch, lift
from theodolite.perception.segment.models import Cue

MOST_WITNESSES = 16
MOST_BLOBS = 3
LEAST_BLOB = 6  # cells of a grid that is 80 across


def followed(frames: Frames, patches: list[Patch], label: str) -> list[Patch]:
    """The patches, and more of the same object, whether it moved or not."""
    if any(testimony(frames, patch).unsettled for patch in patches):
        track = chased(frames, patches, label)
        if tag(frames, track) == "moving":
            return track
    found = follow(frames, patches, frames.numbers, label)
    return chased(frames, found, label) if tag(frames, found) == "moving" else found


def chased(frames: Frames, patches: Sequence[Patch], label: str, others: Sequence[Patch] = ()) -> list[Patch]:
    """Works outward in time from the frames in which its place is known. `others` are views of other things."""
    found, tried = list(patches), set[int]()
    while True:
        spells = spells_of(frames, found)
        ends = [(end, spell) for spell in spells for end in (spell.shown[0], spell.shown[-1])]
        unknown = [
            n for n in frames.numbers if n not in tried and not any(s.shown[0] <= n <= s.shown[-1] for s in spells)
        ]
        options = [(number, end, spell) for number in unknown for end, spell in ends]
        if not options:
            break
        number, end, spell = min(options, key=lambda option: abs(option[0] - option[1]))
        tried.add(number)
        if not (spell.left if number > end else spell.came):
            continue
        tracked = list(_tracked(frames, spell, end, unknown, number, found))
        found += tracked or _spotted(frames, number, spell, found, others)
    for spell in spells:
        found += follow(frames, spell.patches, spell.shown, label)[len(spell.patches) :]
    return found


def _tracked(
    frames: Frames, spell: Spell, end: int, unknown: list[int], number: int, found: list[Patch]
) -> Iterator[Patch]:
    """Through the video, from a spell's end until the thing is lost or has come to rest."""
    step, run = 1 if number > end else -1, [end]
    while run[-1] + step in unknown and video.runs_on(frames.scene, run[-1], run[-1] + step):
        run.append(run[-1] + step)
    if number not in run:
        return
    masks = [patch.mask for patch in spell.patches if patch.frame == end]
    start = masks[0] if masks else pixels_on(frames[end], pooled(spell.patches, 2000))
    for at, mask in zip(run[1:], video.track(frames, run, start), strict=False):
        patch = lift(frames, at, mask)
        # A tracker may jump to a like thing, which then was in its place all along.
        if not patch or not looks.likeness(frames, found, [patch]) or _stood_by(frames, patch, spell):
            return
        yield patch
        if {at + step, at + 2 * step, at + 3 * step} <= testimony(frames, patch).there:
            return


def _stood_by(frames: Frames, patch: Patch, spell: Spell) -> bool:
    own = sum(other.judge(patch.points)[0].mean() for other in spell.patches)
    return own < 0.1 and any(other.frame in testimony(frames, patch).there for other in spell.patches)


def _spotted(frames: Frames, number: int, spell: Spell, found: list[Patch], others: Sequence[Patch]) -> list[Patch]:
    """The likest of the things in this frame that are where other frames saw empty space, if one is like enough."""
    taken = [other.mask for other in others if other.frame == number]
    colours, middle = (
        np.vstack([looks.colours_of(frames, p) for p in spell.patches]),
        pooled(spell.patches, 200).mean(0),
    )
    best, most = [], 0.0
    for rows, columns in _newcomers(frames, number):
        if looks.share_alike(looks.colours_at(frames, number, rows, columns), colours) < 0.5:
            continue
        height, width = frames[number].depth.shape
        click = round((columns[0] + 0.5) / width, 3), round((rows[0] + 0.5) / height, 3)
        for guess in frames.mask(number, Cue(None, (click,))):
            covered = guess.mask[rows, columns].mean()
            if covered < 0.5 or any((mask & guess.mask).sum() > 0.5 * guess.mask.sum() for mask in taken):
                continue
            if patch := lift(frames, number, guess.mask):
                new = spells_of(frames, [patch])[0]
                worth = covered * looks.likeness(frames, found, [patch])
                worth /= 1 + float(np.linalg.norm(patch.points.mean(axis=0) - middle))
                if worth > most and (may_follow(spell, new) or may_follow(new, spell)):
                    best, most = [patch], worth
    return best


def _newcomers(frames: Frames, number: int) -> Iterator[tuple[Array, Array]]:
    """The pixels of each of the largest pieces that other frames see through, the innermost first."""
    view = frames[number]
    step = max(1, max(view.depth.shape) // 80)
    known, others = view.depth[::step, ::step] > 0, [other for other in frames.numbers if other != number]
    points, votes = view.point_map(step)[known], np.zeros(known.shape, int)
    for other in others[:: 1 + len(others) // MOST_WITNESSES]:
        votes[known] += empty(frames, other, points, number)[0]
    if (moving := pi3_mos.moving_pixels(frames, number)) is not None:
        votes += 2 * (moving[::step, ::step] & known)
    new = (votes >= (1 if len(frames.numbers) <= FEW_FRAMES else 2)).view(np.uint8)
    pieces = cv2.connectedComponents(cv2.dilate(new, np.ones((3, 3), np.uint8)))[1] * new
    sizes, inward = np.bincount(pieces[pieces > 0]), cv2.blur(new.astype(np.float32), (3, 3))
    for piece in np.argsort(-sizes)[:MOST_BLOBS]:
        if sizes[piece] >= LEAST_BLOB:
            rows, columns = np.nonzero(pieces == piece)
            off_centre = np.hypot(rows - rows.mean(), columns - columns.mean())
            order = np.lexsort([off_centre, -inward[rows, columns].round(2)])
            yield rows[order] * step, columns[order] * step
