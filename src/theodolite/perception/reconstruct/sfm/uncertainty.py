"""How well the sightings fix each frame against the rest of its group."""

import numpy as np
from scipy.ndimage import median
from scipy.spatial.transform import Rotation

from theodolite.geometry import Array
from theodolite.perception.reconstruct.sfm import bundle
from theodolite.perception.reconstruct.sfm.bundle import Model
from theodolite.perception.reconstruct.sfm.lenses import FROM_EXIF, Lenses
from theodolite.perception.reconstruct.sfm.sightings import Sightings
from theodolite.perception.reconstruct.sfm.triangulation import well_placed
from theodolite.scene.doubt import Trust

DRAWS, SHRINK = 32, 1e-6
# From a standard deviation to a 90% half-width, and more: rolling shutters and blur move many features alike.
WIDENING = 1.65 * 1.5
BY_DISSENT = 6.0
LEAST_TURN_DEG, LEAST_SHIFT, LEAST_STRETCH = 1.8, 0.01, 0.015


def trusts(model: Model, seen: Sightings, lenses: Lenses, dissent: Array) -> dict[int, Trust]:
    """For each frame with sightings. What all the frames share, such as the unit, is no error.

    Where matches object to the poses, as on tiles that look alike, some that were believed are wrong too.
    """
    frames = np.unique(seen.frame)
    firm = seen.where(well_placed(model, seen, lenses)[seen.point])
    deep = np.bincount(firm.frame, minlength=len(model.centres))[frames] >= 8
    depths, typical = model.seen_from(firm)[:, 2], float(np.median(model.seen_from(seen)[:, 2]))
    turns, shifts, stretches, zooms = [], [], [], []
    for other in bundle.nearby_models(model, seen, lenses, DRAWS, SHRINK):
        turn = Rotation.from_matrix(other.rotations[frames].mT @ model.rotations[frames]).as_rotvec()
        stretch = np.zeros(len(frames))
        if deep.any():
            stretch[deep] = median(other.seen_from(firm)[:, 2] / depths - 1, firm.frame, frames[deep])
        all_turn, all_stretch = np.median(turn, axis=0), np.median(stretch[deep]) if deep.any() else 0.0
        centres = model.centres[frames]
        shift = other.centres[frames] - centres - np.cross(all_turn, centres) - all_stretch * centres
        turns.append(turn - all_turn)
        shifts.append(shift - np.median(shift, axis=0))
        stretches.append([[one] for one in stretch - all_stretch])
        zooms.append((other.corrections - model.corrections)[lenses.lens[frames], :1])
    turn, shift, stretch, zoom = map(_half_width, (turns, shifts, stretches, zooms))
    turn, shift, stretch = (part * (1 + BY_DISSENT * dissent[frames]) for part in (turn, shift, stretch))
    if len(frames) == 2:  # each took half of their difference, and two intervals are added in squares
        turn, shift = turn * np.sqrt(2), shift * np.sqrt(2)
    # A focal length that was well known and has moved shows that the group is bent.
    lens = lenses.lens[frames]
    zoom = np.hypot(zoom, (model.corrections - lenses.usual)[lens, 0] * (lenses.spreads[lens, 0] <= FROM_EXIF[0]))
    # A wrong focal length lengthens everything along the view and nothing across it.
    stretch = np.where(deep, np.hypot(np.hypot(stretch, zoom / 2), LEAST_STRETCH), 1).clip(max=1)
    turn, shift = np.hypot(np.degrees(turn), LEAST_TURN_DEG), np.hypot(shift, LEAST_SHIFT * typical)
    return {int(frame): Trust(0.0, *map(float, row)) for frame, *row in zip(frames, turn, shift, stretch, strict=True)}


def _half_width(draws: list) -> Array:
    return WIDENING / SHRINK * np.sqrt(np.square(draws).sum(axis=2).mean(axis=0))
