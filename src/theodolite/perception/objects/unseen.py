"""Widens the faces of an object's box for what was not seen, and narrows them again by what is round it."""

from collections.abc import Sequence

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import unit
from theodolite.perception.objects.backing import backing
from theodolite.perception.objects.faces import Face, box_of, near_face
from theodolite.perception.objects.margins import margin
from theodolite.perception.objects.patches import Patch
from theodolite.perception.objects.tops import FlatTop
from theodolite.perception.segment import vocabulary
from theodolite.scene.doubt import BOTTOM

FLUSH_M = 0.04
SEAT_M, LONG_M = 0.45, 2.0


def open_faces(faces: Sequence[Face], patches: Sequence[Patch], witnesses: Sequence[DepthMap], masked: Array) -> None:
    """`masked` are all the masks' points, with those that were outvoted and may yet have been right."""
    box = box_of(faces)
    towards_eyes = unit(np.array([patch.view.position for patch in patches]) - box.centre)
    for number, face in enumerate(faces):
        parts = _only_parts(face, patches)
        wholes = [patch for patch in patches if patch not in parts]
        open_m, face.cut = margin(face.nearest, face.outward, wholes, [*witnesses, *(part.view for part in parts)])
        disputed = float(np.percentile(masked @ face.outward, 98.5)) - face.reach - face.blur
        # Seen only from the front, the cushions of a sofa hide its back.
        behind = 0.15 * box.size[number // 2] * ((towards_eyes @ face.outward).max() < -0.4)
        face.unseen = max(open_m, disputed, behind)
    if cut := [number // 2 for number, face in enumerate(faces) if face.cut]:
        # The part outside the pictures may be taller or wider, the more so if only a sliver is inside.
        share = 0.05 + 0.5 * (1 - box.size[cut].min() / box.size.max()) ** 2
        for number, face in enumerate(faces):
            face.unseen = max(face.unseen, share * box.size[number // 2])


def _only_parts(face: Face, patches: Sequence[Patch]) -> list[Patch]:
    """Where what was pointed at runs off its picture, only a mask that goes as far, and then stops, shows its end."""
    if not any(patch.pointed and _runs_off(patch, face) for patch in patches):
        return []

    def reaches(patch: Patch) -> bool:
        sight = patch.view.sight(face.nearest)
        return bool(patch.loose_mask[sight.rows, sight.columns].mean() >= 0.5)

    return [patch for patch in patches if _runs_off(patch, face) or not reaches(patch)]


def _runs_off(patch: Patch, face: Face) -> bool:
    """Whether the mask meets the edge of the picture that the face looks towards."""
    right, down, _ = face.outward @ patch.view.world_from_camera[:3, :3]
    towards, lines = (right, patch.mask.T) if abs(right) > abs(down) else (down, patch.mask)
    edge = 1 + len(lines) // 60
    return bool(abs(towards) > 0.6 and (lines[-edge:] if towards > 0 else lines[:edge]).any())


def open_sides(
    faces: Sequence[Face],
    points: Array,
    top: FlatTop | None,
    patches: Sequence[Patch],
    witnesses: Sequence[DepthMap],
    label: str,
) -> None:
    """For a thing that stands on the floor."""
    views = [*(patch.view for patch in patches), *witnesses]
    if vocabulary.is_seat(label):  # a masker may take a blanket, a cushion or a seat for the whole
        _push(faces, points, [], views, square=not vocabulary.is_long(label))
    if top:  # a mask often stops short on a cluttered board, so only empty space ends one
        board = points[points[:, 2] > top.height - top.thickness]
        _push(faces, board, [patch for patch in patches if patch.view.roughness], views)  # stereo shows little of that
    else:
        for layer in _hidden_layers(box_of(faces), points):
            _push(faces, layer, patches, witnesses, square=True)


def open_bottom(faces: Sequence[Face], views: Sequence[DepthMap], label: str) -> None:
    """A large piece that seems to float may be the upper part of a cupboard, so only empty space under it ends it."""
    box, bottom = box_of(faces), faces[BOTTOM]
    if box.height > 0.5 and box.size[:2].min() > 0.2 and not vocabulary.is_raised(label):
        bottom.unseen = max(bottom.unseen, min(margin(bottom.nearest, bottom.outward, [], views).open_m, box.bottom))


def bound_faces(faces: Sequence[Face], cloud: Array, label: str) -> None:
    """Things end at the wall behind them, and are seldom much deeper than they are long."""
    box = box_of(faces)
    for number, face in enumerate(faces):
        face.unseen = 1.1 * box.size.max() if face.cut else 0.9 * min(face.unseen, 0.8 * box.size.max())
        if number < BOTTOM:
            face.unseen = max(face.unseen, _missing(label, box.size[number // 2], face.cut))
        behind = backing(cloud, box, number, face.unseen) if face.unseen > face.blur else None
        # What is flush with its surroundings may be built into them.
        if behind is not None and (behind + box.size[number // 2] > FLUSH_M or vocabulary.is_flat(label)):
            face.unseen, face.cut = max(behind, 0.0), False


def _missing(label: str, seen_m: float, cut: bool) -> float:
    """By which a side falls short for its kind. A masker may take a chair's back alone, or a frame a bed's corner."""
    if cut and vocabulary.is_long(label):
        return LONG_M - seen_m
    return SEAT_M - seen_m if vocabulary.is_seat(label) and seen_m < 0.75 * SEAT_M else 0.0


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


def _push(
    faces: Sequence[Face], part: Array, masked: Sequence[Patch], unmasked: Sequence[DepthMap], square: bool = False
) -> None:
    """With `square`, the footprint is taken to be at most about as deep as it is wide."""
    box = box_of(faces)
    for number, face in enumerate(faces[:BOTTOM]):
        start = near_face(part, box, number)
        found, inset = margin(start, face.outward, masked, unmasked), face.reach - np.median(start @ face.outward)
        most = 1.2 * box.size[:2].max() - box.size[number // 2] if square else np.inf
        face.unseen = max(face.unseen, min(found.open_m - inset, most))
