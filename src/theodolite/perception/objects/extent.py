"""The upright box round an object's views, and how far each of its faces can be trusted."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box, upright_box
from theodolite.geometry.clouds import weighted_median
from theodolite.geometry.depthmap import depth_noise
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import agreed, pooled
from theodolite.perception.objects.margins import margin, near_face, outward
from theodolite.perception.objects.patches import Patch
from theodolite.perception.objects.standing import floor_doubt
from theodolite.perception.objects.tops import flat_top
from theodolite.scene.doubt import BOTTOM, TOP, Doubt

STORED_POINTS = 2500
MOST_WITNESSES = 12


class Extent(NamedTuple):
    box: Box
    points: Array
    doubt: Doubt
    frames: tuple[int, ...]


def measure(frames: Frames, patches: Sequence[Patch], label: str) -> Extent:
    patches = agreed(patches)
    top = flat_top(patches, pooled(patches, 12_000), label)
    if top:
        own = (replace(p, points=p.points[p.points[:, 2] < top.height + 0.015 + 3 * top.spread]) for p in patches)
        patches = [patch for patch in own if len(patch.points)]
    points = pooled(patches, 12_000)
    rough = upright_box(points)
    starts = [near_face(points, rough, face) for face in range(6)]
    reach, blur = np.transpose([_face(patches, starts[face], outward(rough, face)) for face in range(6)])
    if top:
        reach[TOP], blur[TOP] = top.height, 0.004 + top.spread

    shown = showing(frames, points)
    unmasked = [number for number in shown if all(patch.frame != number for patch in patches)]
    others = [frames[number] for number in unmasked[:: 1 + len(unmasked) // MOST_WITNESSES]]
    margins = [margin(starts[face], outward(rough, face), patches, others) for face in range(6)]
    # Things are seldom much deeper than they are long, so that bounds what can be hidden.
    unseen = np.minimum([found.open_m for found in margins], 0.8 * rough.size.max())
    cut = {face for face, found in enumerate(margins) if found.cut}
    if top:
        unseen[TOP], cut = 0, cut - {TOP}
    if frames.has_floor:
        unseen[BOTTOM] = min(unseen[BOTTOM], max(0.0, -reach[BOTTOM]))
        if (guessed := floor_doubt(frames, _box(rough.axes, reach), label, top)) is not None:
            if not top and -reach[BOTTOM] > 0.4 * reach[TOP]:
                unseen[:4] = np.maximum(unseen[:4], _unseen_below(_box(rough.axes, reach), patches, frames, unmasked))
            reach[BOTTOM], blur[BOTTOM], unseen[BOTTOM], cut = 0, 0.004, guessed, cut - {BOTTOM}

    box = _box(rough.axes, reach)
    position = min(patch.slack_m for patch in patches) * (0.45 + 0.35 / len(patches))
    doubt = Doubt(position, tuple(np.hypot(blur, 0.8 * unseen).tolist()), tuple(sorted(cut)))
    stored = box.clamp(pooled(patches, STORED_POINTS)).astype(np.float32)
    return Extent(box, stored, doubt, tuple(sorted({*shown, *(patch.frame for patch in patches)})))


def showing(frames: Frames, points: Array) -> list[int]:
    """The frames in which enough of these points can be seen for the thing to be recognised."""
    few = points[:: 1 + len(points) // 400]
    return [number for number in frames.numbers if frames[number].sight(few).visible.mean() >= 0.08]


def _face(patches: Sequence[Patch], start: Array, direction: Array) -> tuple[float, float]:
    """How far the object reaches in a direction, and the 90% bound on that.

    Pose errors smear the pooled points outward, so each view that sees this end measures it for itself.
    """
    pooled_reach = float(np.percentile(start @ direction, 90))
    reaches = np.array([np.percentile(patch.points @ direction, 99.5) for patch in patches])
    weights = np.array([patch.weight * patch.view.sight(start).visible.mean() for patch in patches])
    weights = (weights + 1e-6) * (reaches >= min(reaches.max(), pooled_reach) - 2 * _slacks(patches))
    reach = weighted_median(reaches, weights)
    best = patches[int(np.argmax(weights))]
    scatter = math.sqrt(np.average((reaches - reach) ** 2, weights=weights))
    return reach, math.hypot(0.003 + 2 * best.range_m / best.view.camera.fx, depth_noise(best.range_m), scatter)


def _slacks(patches: Sequence[Patch]) -> Array:
    return np.array([patch.slack_m for patch in patches])


def _box(axes: Array, reach: Array) -> Box:
    low, high = -reach[::2], reach[1::2]
    return Box(axes @ (low + high) / 2, np.maximum(high - low, 0.002), axes)


def _unseen_below(seen: Box, patches: Sequence[Patch], frames: Frames, unmasked: Sequence[int]) -> list[float]:
    """For the four sides of a thing whose lower part was not seen, such as a chair behind a table."""
    hidden = seen.between(0.3 * seen.bottom, 0.9 * seen.bottom)
    inside = np.vstack([hidden.corners(), hidden.edges().mean(axis=1)])
    others = [frames[number] for number in unmasked[:MOST_WITNESSES]]
    found = (margin(near_face(inside, hidden, face), outward(hidden, face), patches, others) for face in range(4))
    return [min(side.open_m, 0.8 * seen.size[:2].max()) for side in found]
