"""The upright box round an object's views, and how far each of its faces can be trusted."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box, upright_box
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.objects.backing import backing
from theodolite.perception.objects.faces import Face, box_of, near_face, seen_faces
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import agreed, pooled
from theodolite.perception.objects.margins import margin
from theodolite.perception.objects.patches import Patch
from theodolite.perception.objects.standing import TOUCHING_M, floor_doubt
from theodolite.perception.objects.tops import FlatTop, flat_top, up_to
from theodolite.perception.segment import vocabulary
from theodolite.scene.doubt import BOTTOM, TOP, Doubt

FITTED_POINTS, STORED_POINTS = 12_000, 2500
MOST_WITNESSES = 12
FLUSH_M = 0.04


class Extent(NamedTuple):
    box: Box
    points: Array
    doubt: Doubt
    frames: tuple[int, ...]


def measure(frames: Frames, views: Sequence[Patch], label: str) -> Extent:
    patches = agreed(views)
    if top := flat_top(patches, pooled(patches, FITTED_POINTS), label):
        views, patches = up_to(views, top), up_to(patches, top)
    rough = upright_box(pooled(patches, FITTED_POINTS))
    if (support := _support(frames, rough, label)) is not None:
        views, patches = _clear_of(views, support, rough.top), _clear_of(patches, support, rough.top)
    points = pooled(patches, FITTED_POINTS)
    faces, shown = seen_faces(patches, points), frames.showing(points)
    unmasked = sorted({*shown} - {patch.frame for patch in patches})
    witnesses = [frames[number] for number in unmasked[:: 1 + len(unmasked) // MOST_WITNESSES]]
    seen, disputed = box_of(faces), pooled(views, FITTED_POINTS)
    for face in faces:
        face.unseen, face.cut = margin(face.nearest, face.outward, patches, witnesses)
        # What was outvoted may have been right.
        face.unseen = max(face.unseen, np.percentile(disputed @ face.outward, 98.5) - face.reach - face.blur)
    if top:
        faces[TOP].settle(top.height, 0.004 + top.spread)

    if support is not None:
        faces[BOTTOM].settle(-support, 0.008, 0.3 * max(0.0, rough.bottom - support))
    stands = support is None and frames.has_floor and _settle_bottom(faces, label, top)
    if stands and top:  # a mask often stops short on a cluttered board, so only empty space ends one
        board = points[points[:, 2] > top.height - top.thickness]
        _doubt_sides(faces, board, [], [patch.view for patch in patches] + witnesses)
    elif stands:
        for layer in _hidden_layers(seen, points):
            _doubt_sides(faces, layer, patches, witnesses, square=True)
    box = box_of(faces)
    _bound_unseen(faces, box, frames.cloud_round(box), label)

    position = min(patch.slack_m for patch in patches) * (0.3 + 0.3 / len(patches))
    cut = tuple(number for number, face in enumerate(faces) if face.cut)
    doubt = Doubt(position, tuple(math.hypot(face.blur, face.unseen) for face in faces), cut)
    stored = box.clamp(pooled(patches, STORED_POINTS)).astype(np.float32)
    return Extent(box, stored, doubt, tuple(sorted({*shown, *(patch.frame for patch in patches)})))


def _support(frames: Frames, seen: Box, label: str) -> float | None:
    """The height of the table or shelf that the object rests on."""
    if vocabulary.has_board(label) or (frames.has_floor and seen.bottom < TOUCHING_M):
        return None
    drop = backing(frames.cloud_round(seen), seen, BOTTOM, min(TOUCHING_M, 0.03 + seen.height))
    return None if drop is None else min(seen.bottom - drop, seen.top - 0.002)


def _clear_of(patches: Sequence[Patch], support: float, top: float) -> list[Patch]:
    """Without the mask's spill onto the support. A flat thing cannot be told from it, and keeps all."""
    if top - support < 0.04:
        return list(patches)
    lifted = (
        replace(p, points=p.points[p.points[:, 2] > support + min(0.02, 0.25 * (top - support))]) for p in patches
    )
    return [patch for patch in lifted if len(patch.points)]


def _settle_bottom(faces: Sequence[Face], label: str, top: FlatTop | None) -> bool:
    """Puts the bottom on the floor if the object stands there, and says whether it does."""
    seen = box_of(faces)
    if (guessed := floor_doubt(seen, label, top)) is not None:
        faces[BOTTOM].settle(0.0, 0.004, guessed)
    faces[BOTTOM].unseen = min(faces[BOTTOM].unseen, max(0.0, seen.bottom))
    return guessed is not None


def _hidden_layers(seen: Box, points: Array) -> list[Array]:
    """Level grids within the box of a standing thing, at heights where nothing of it was seen.

    A chair behind a table shows only its back, and its seat may lead off from there.
    """
    heights = np.sort(np.append(points[:, 2], 0))
    step = max(1, len(heights) // 50)
    low, high = max(zip(heights[:-step], heights[step:], strict=True), key=lambda pair: pair[1] - pair[0])
    if high - low < 0.3 * seen.top:
        return []
    grid = np.stack(np.meshgrid(*[np.linspace(-0.4, 0.4, 5)] * 2), axis=-1).reshape(-1, 2)
    plan = seen.centre[:2] + (grid * seen.size[:2]) @ seen.axes[:2, :2].T
    return [np.insert(plan, 2, height, axis=1) for height in np.linspace(low, high, 6)[2:-1]]


def _doubt_sides(
    faces: Sequence[Face], part: Array, masked: Sequence[Patch], unmasked: Sequence[DepthMap], square: bool = False
) -> None:
    """With `square`, the footprint is taken to be at most about as deep as it is wide."""
    box = box_of(faces)
    for number, face in enumerate(faces[:BOTTOM]):
        start = near_face(part, box, number)
        found, inset = margin(start, face.outward, masked, unmasked), face.reach - np.median(start @ face.outward)
        most = 1.2 * box.size[:2].max() - box.size[number // 2] if square else np.inf
        face.unseen = max(face.unseen, min(found.open_m - inset, most))


def _bound_unseen(faces: Sequence[Face], box: Box, cloud: Array, label: str) -> None:
    """Things end at the wall behind them, and are seldom much deeper than they are long."""
    for number, face in enumerate(faces):
        face.unseen = 1.1 * box.size.max() if face.cut else 0.9 * min(face.unseen, 0.8 * box.size.max())
        behind = backing(cloud, box, number, face.unseen) if face.unseen > face.blur else None
        # What is flush with its surroundings may be built into them.
        if behind is not None and (behind + box.size[number // 2] > FLUSH_M or vocabulary.is_flat(label)):
            face.unseen, face.cut = max(behind, 0.0), False
