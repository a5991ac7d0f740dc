"""What an object rests on: a table or a shelf, or the floor, though its legs or its base were not seen."""

import math
from collections.abc import Sequence
from dataclasses import replace

from theodolite.geometry.boxes import Box
from theodolite.perception.objects.backing import backing
from theodolite.perception.objects.faces import Face, box_of
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch
from theodolite.perception.objects.tops import FlatTop
from theodolite.perception.segment import vocabulary
from theodolite.scene.doubt import BOTTOM

TOUCHING_M = 0.08  # the lowest points are lost with the surface round them


def support_height(frames: Frames, seen: Box, label: str) -> float | None:
    if vocabulary.has_board(label) or (frames.has_floor and seen.bottom < TOUCHING_M):
        return None
    drop = backing(frames.cloud_round(seen), seen, BOTTOM, min(TOUCHING_M, 0.03 + seen.height))
    return None if drop is None else min(seen.bottom - drop, seen.top - 0.002)


def clear_of(patches: Sequence[Patch], support: float, top: float) -> list[Patch]:
    """Without the mask's spill onto the support. A flat thing cannot be told from it, and keeps all."""
    lowest = support + min(0.02, 0.25 * (top - support)) if top - support > 0.04 else -math.inf
    clear = (replace(patch, points=patch.points[patch.points[:, 2] > lowest]) for patch in patches)
    return [patch for patch in clear if len(patch.points)] or list(patches)


def stand_on_floor(frames: Frames, faces: Sequence[Face], label: str, top: FlatTop | None) -> bool:
    """Puts the bottom on the floor if the object stands there, and says whether it does."""
    seen, bottom, ground = box_of(faces), faces[BOTTOM], frames.scene.state.ground
    if not ground or not frames.has_floor:
        return False
    if (guessed := _floor_doubt(seen, label, top)) is None:
        bottom.unseen = min(bottom.unseen, seen.bottom)
        return False
    slope = math.radians(ground.tilt_deg) * math.dist(seen.centre[:2], ground.pivot)
    bottom.settle(0.0, 0.6 * math.hypot(ground.floor_m, slope), guessed)
    return True


def _floor_doubt(seen: Box, label: str, top: FlatTop | None) -> float | None:
    """How far above the floor it could end, or None if it does not stand."""
    if seen.bottom < TOUCHING_M:
        return 0.0
    if vocabulary.is_raised(label):
        return None
    if vocabulary.is_standing(label) and seen.top < 2.2:
        return 0.0
    length, width = sorted(seen.size[:2], reverse=True)
    is_table = top is not None and top.area_m2 > 0.15 and width > 0.35 and top.height < 1.15
    is_bulky = width > 0.2 and max(length, seen.top) > 0.3 and seen.bottom < min(0.6, 0.5 * seen.top)
    return 0.5 * seen.bottom if is_table or is_bulky else None
