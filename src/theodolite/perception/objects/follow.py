"""Finds an object in further frames: its points say where it must be there, and the masker says where it ends."""

from collections.abc import Sequence

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import upright_box
from theodolite.geometry.poses import unit
from theodolite.perception.objects.faces import near_face, outward
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import agreed, pooled, share_claimed
from theodolite.perception.objects.patches import Patch, grown, lift
from theodolite.perception.objects.pointing import rest_of_board
from theodolite.perception.segment import vocabulary
from theodolite.perception.segment.models import Cue, Guess

ENOUGH_VIEWS = 3  # for a vote; more are taken only while they show something new
MOST_TRIES = 9


def follow(frames: Frames, patches: Sequence[Patch], among: Sequence[int], label: str) -> list[Patch]:
    """The patches, and more from some of these frames."""
    found = list(patches)
    untried = [number for number in among if all(patch.frame != number for patch in found)]
    for _ in range(MOST_TRIES - len(found)):
        points = pooled(agreed(found), 1500)
        probes = _unsettled(points, found)
        worth = {number: _worth(frames, number, points, probes, found) for number in untried}
        number = max(worth, key=worth.__getitem__, default=None)
        if number is None or worth[number] < (0.02 if len(found) < ENOUGH_VIEWS else 0.25):
            break
        untried.remove(number)
        if patch := _find(frames, number, points, found, label):
            found.append(patch)
    return found


def _unsettled(points: Array, patches: Sequence[Patch]) -> Array:
    """Places just beyond the object's sides and top that no mask's frame shows."""
    box = upright_box(points)
    step = np.clip(0.3 * box.size.max(), 0.06, 0.2)
    probes = np.vstack([near_face(points, box, face) + step * outward(box, face) for face in (0, 1, 2, 3, 5)])
    sights = [patch.view.sight(probes) for patch in patches]
    return probes[~np.any([sight.visible | sight.seen_through for sight in sights], axis=0)]


def _worth(frames: Frames, number: int, points: Array, probes: Array, patches: Sequence[Patch]) -> float:
    view = frames[number]
    sight = view.sight(points)
    if sight.visible.sum() < 0.06 * len(points):
        return 0.0
    middle, beyond = points[sight.visible].mean(axis=0), view.sight(probes)
    nearest = max(float(unit(view.position - middle) @ unit(patch.view.position - middle)) for patch in patches)
    news = (
        0.1 + min(np.degrees(np.arccos(min(nearest, 1))) / 90, 0.7) + (beyond.visible | beyond.seen_through).sum() / 40
    )
    best_noise, noise = view.noise(min(p.range_m for p in patches)), view.noise(np.median(sight.depth[sight.visible]))
    # Key frames are preferred because other objects need them encoded too.
    shared = 1.0 if number in frames.key_frames else 0.6
    return float(shared * news * min(1, 2 * sight.visible.mean()) ** 0.5 * min(2, (0.01 + best_noise) / (0.01 + noise)))


def _find(frames: Frames, number: int, points: Array, patches: Sequence[Patch], label: str) -> Patch | None:
    sight = frames[number].sight(points)
    rows, columns = sight.rows[sight.visible], sight.columns[sight.visible]
    guesses = [guess for cue in _cues(rows, columns, frames[number].depth.shape) for guess in frames.mask(number, cue)]
    slack = patches[0].slack_m * frames[number].camera.fx / np.median(sight.depth[sight.visible])

    def merit(guess: Guess) -> float:
        covered = grown(guess.mask, slack / 2)[rows, columns].mean()
        inside = np.nonzero(guess.mask[::3, ::3] & (frames[number].depth[::3, ::3] > 0))
        if covered < 0.6 or not len(inside[0]):
            return 0.0
        own, foreign = share_claimed(frames[number].lift(*(3 * at[:: 1 + len(at) // 600] for at in inside)), patches)
        return 0.0 if foreign > 0.3 * own else covered - 2 * foreign / (own + foreign + 1e-6) + 0.5 * guess.score

    merits = list(map(merit, guesses))
    if max(merits) <= 0.7:
        return None
    mask, view = guesses[int(np.argmax(merits))].mask, frames[number]
    if vocabulary.has_board(label):
        # The masker stops at a seam between two leaves. The board goes on wherever no other view saw it end.
        own, foreign = np.any([patch.judge(view.point_map()) for patch in patches], axis=0)
        mask = mask | rest_of_board(view, mask, own | ~foreign)
    return lift(frames, number, mask)


def _cues(rows: Array, columns: Array, shape: tuple[int, ...]) -> list[Cue]:
    """A box round the expected pixels, and points well inside them, which leave the masker free to go further."""
    size = np.array(shape[::-1])
    pixels = np.column_stack([columns, rows])
    low, high = np.percentile(pixels, [0.5, 99.5], axis=0)
    spacing = max(1.0, np.sqrt(np.prod(high - low + 1) / len(pixels)))
    expected = np.zeros(shape, bool)
    expected[rows, columns] = True
    solid = np.pad(grown(grown(expected, spacing), -spacing), 1)
    inward = cv2.distanceTransform(solid.view(np.uint8), cv2.DIST_L2, 3)[rows + 1, columns + 1]
    deep = pixels[inward >= 0.5 * inward.max()]
    chosen = [pixels[np.argmax(inward)]]
    for _ in range(3):
        chosen.append(deep[np.argmax(np.linalg.norm(deep[:, None] - chosen, axis=2).min(axis=1))])
    clicks = tuple(map(tuple, ((np.array(chosen) + 0.5) / size).round(3).tolist()))
    box = np.concatenate([(low - spacing / 2) / size, (high + 1 + spacing / 2) / size]).clip(0, 1)
    return [Cue(tuple(box.round(3).tolist()), clicks[:1]), Cue(None, clicks)]
