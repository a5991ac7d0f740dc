"""The upright box round an object's views, and how far each of its faces can be trusted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box, upright_box
from theodolite.perception.objects import resting, unseen
from theodolite.perception.objects.faces import box_of, seen_faces
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import agreed, pooled
from theodolite.perception.objects.patches import Patch
from theodolite.perception.objects.tops import flat_top, lacks_its_back, up_to
from theodolite.scene.doubt import BOTTOM, TOP, Doubt

FITTED_POINTS, STORED_POINTS = 12_000, 2400
MOST_WITNESSES = 12
BACK_M = 0.55  # by which a chair's back or a headboard may rise above the seat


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
    if (support := resting.support_height(frames, rough, label)) is not None:
        views, patches = (resting.clear_of(some, support, rough.top) for some in (views, patches))

    points = pooled(patches, FITTED_POINTS)
    faces, shown = seen_faces(patches, points), frames.showing(points)
    unmasked = sorted({*shown} - {patch.frame for patch in patches})
    witnesses = [frames[number] for number in unmasked[:: 1 + len(unmasked) // MOST_WITNESSES]]
    unseen.open_faces(faces, patches, witnesses, pooled(views, FITTED_POINTS))
    if top:
        faces[TOP].settle(top.height, 0.004 + top.spread)
    if backless := lacks_its_back(points, label):
        faces[TOP].cut |= any(face.cut for face in faces[:BOTTOM])
    stored = pooled(patches, STORED_POINTS)
    if support is not None:
        faces[BOTTOM].settle(-support, 0.008, 0.3 * max(0.0, rough.bottom - support))
        stored = np.vstack([stored, faces[BOTTOM].nearest * [1, 1, 0] + [0, 0, support]])
    elif resting.stand_on_floor(frames, faces, label, top):
        unseen.open_sides(faces, points, top, patches, witnesses, label)
    else:
        unseen.open_bottom(faces, [*(patch.view for patch in patches), *witnesses], label)
    box = box_of(faces)
    unseen.bound_faces(faces, frames.cloud_round(box), label)
    if backless:
        faces[TOP].unseen = max(faces[TOP].unseen, BACK_M)

    position = min(patch.slack_m for patch in patches) * (0.3 + 0.3 / len(patches))
    trusts = [frames.scene.state.frames[patch.frame].trust for patch in patches]
    misplaced = min(trust.misplacement_m(patch.range_m) for trust, patch in zip(trusts, patches, strict=True))
    stretched = np.repeat(box.size, 2) * min(trust.stretch for trust in trusts) / math.sqrt(2)
    stretched = np.hypot(stretched, 0.7 * np.median([patch.unlifted_m for patch in patches]))
    cut = tuple(number for number, face in enumerate(faces) if face.cut)
    blurs = (math.hypot(face.blur, face.unseen, more) for face, more in zip(faces, stretched, strict=True))
    doubt = Doubt(math.hypot(position, misplaced), tuple(blurs), cut)
    return Extent(
        box, box.clamp(stored).astype(np.float32), doubt, tuple(sorted({*shown, *(p.frame for p in patches)}))
    )
