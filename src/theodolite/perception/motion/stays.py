"""A moving object's extent: one shape from all the views that fit together, placed at each spell."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from theodolite.geometry.clouds import voxel_keys
from theodolite.geometry.poses import invert, rotation_deg, transform
from theodolite.perception.motion.fit import Fit, carried, fit, heading_deg
from theodolite.perception.motion.spells import Spell, spells_of
from theodolite.perception.objects.extent import Extent, measure
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch
from theodolite.scene.state import Stay

SAME_PLACE_M, SAME_TURN_DEG = 0.06, 6.0
SLIVER = 0.4  # of the shape's diagonal


def stays_of(frames: Frames, patches: Sequence[Patch], label: str) -> tuple[Stay, ...]:
    stays: list[Stay] = []
    for stay in placed(frames, spells_of(frames, patches, finely=True), label):
        if stays and _coincide(stays[-1], stay):
            better = max(stays[-1], stay, key=lambda one: (one.turn_deg is not None, len(one.frames)))
            stays[-1] = replace(better, frames=stays[-1].frames + stay.frames)
        else:
            stays.append(stay)
    return tuple(stays)


def _coincide(a: Stay, b: Stay) -> bool:
    unturned = None in (a.turn_deg, b.turn_deg) or rotation_deg(a.box.axes.T @ b.box.axes) < SAME_TURN_DEG
    return unturned and math.dist(a.box.centre, b.box.centre) < SAME_PLACE_M


def placed(frames: Frames, spells: Sequence[Spell], label: str) -> tuple[Stay, ...]:
    anchor = max(spells, key=_surface_seen)
    shape, fits = list(anchor.patches), dict[Spell, Fit]()
    others = sorted(set(spells) - {anchor}, key=lambda spell: (abs(spell.shown[0] - anchor.shown[0]), spell.shown[0]))
    tried_with: dict[Spell, int] = {}
    for spell in others * 2:  # the shape grows, so one that did not fit at first may in the end
        if spell not in fits or (fits[spell].turn_deg is None and len(shape) > tried_with[spell]):
            frames.progress(f"Fitting the view of f{spell.shown[0]}")
            inward = spells[spells.index(spell) + (1 if spells.index(spell) < spells.index(anchor) else -1)]
            likely = float(heading_deg(fits[inward].later_from_earlier)) if inward in fits else 0.0
            fits[spell], tried_with[spell] = fit(shape, spell.patches, likely), len(shape)
            if fits[spell].turn_deg is not None:
                shape += [carried(patch, invert(fits[spell].later_from_earlier)) for patch in spell.patches]
    whole = _extent(frames, anchor, shape, label)
    turns = [found.turn_deg for found in fits.values() if found.turn_deg is not None]
    fits[anchor] = Fit(np.eye(4), True, 0.0, 0.0, 0.0 if turns else None)
    return tuple(_stay(frames, spell, fits[spell], whole, label) for spell in spells)


def _surface_seen(spell: Spell) -> int:
    return len(np.unique(voxel_keys(np.vstack([patch.points for patch in spell.patches]), 0.04)))


def _extent(frames: Frames, spell: Spell, patches: Sequence[Patch], label: str) -> Extent:
    """Only the frames of the spell may say where it ends."""
    during = copy.copy(frames)
    during.numbers = spell.shown
    return measure(during, patches, label)


def _stay(frames: Frames, spell: Spell, found: Fit, whole: Extent, label: str) -> Stay:
    add, shown = frames.scene.blobs.add_array, tuple(spell.shown)
    if not found.holds:  # it changed its shape, or fell over
        own = _extent(frames, spell, spell.patches, label)
        return Stay(shown, own.box, add(own.points), own.doubt)
    pose, shift_m = found.later_from_earlier, found.shift_m
    seen = np.linalg.norm(np.ptp(np.vstack([patch.points for patch in spell.patches]), axis=0))
    if found.turn_deg is None and seen < SLIVER * np.linalg.norm(whole.box.size):  # one leg fits any leg
        shift_m = max(shift_m, math.hypot(*whole.box.size[:2]))
    doubt = replace(whole.doubt, position_m=math.hypot(whole.doubt.position_m, shift_m))
    points = add(transform(pose, whole.points))
    return Stay(shown, whole.box.moved(pose), points, doubt, found.residual_m, found.turn_deg)
