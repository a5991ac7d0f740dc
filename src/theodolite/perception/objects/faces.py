"""Where the six faces of an object's box lie, by what its views show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box, upright_box
from theodolite.geometry.clouds import weighted_median
from theodolite.geometry.poses import unit
from theodolite.perception.objects.patches import Patch

PROBES = 40
SENSOR_RANGE_M = 4.5


@dataclass
class Face:
    outward: Array
    reach: float  # along `outward`, from the world's origin
    blur: float  # the 90% bound on that, from noise
    nearest: Array  # some of the points that come nearest to it
    unseen: float = 0.0  # how much further the object could go
    cut: bool = False  # there it leaves every picture

    def settle(self, reach: float, blur: float, unseen: float = 0.0) -> None:
        self.reach, self.blur, self.unseen, self.cut = reach, blur, unseen, False


def seen_faces(patches: Sequence[Patch], points: Array) -> list[Face]:
    """In the order of `Doubt`."""
    rough = upright_box(points)
    return [_face(patches, near_face(points, rough, number), outward(rough, number)) for number in range(6)]


def box_of(faces: Sequence[Face]) -> Box:
    axes = np.column_stack([face.outward for face in faces[1::2]])
    low, high = np.array([[-face.reach for face in faces[::2]], [face.reach for face in faces[1::2]]])
    return Box(axes @ (low + high) / 2, np.maximum(high - low, 0.002), axes)


def outward(box: Box, face: int) -> Array:
    return box.axes[:, face // 2] * (1 if face % 2 else -1)


def near_face(points: Array, box: Box, face: int) -> Array:
    reach = points @ outward(box, face)
    near = points[reach >= np.percentile(reach, 99.5) - min(0.05, 0.01 + 0.08 * box.size[face // 2])]
    return near[np.linspace(0, len(near) - 1, min(PROBES, len(near))).astype(int)]


def _face(patches: Sequence[Patch], nearest: Array, direction: Array) -> Face:
    """Pose errors smear the pooled points outward, so each view that sees this end measures it for itself."""
    spans = [patch.points @ direction for patch in patches]
    reaches = np.array([np.percentile(span, 99.5) for span in spans])
    farthest = min(reaches.max(), np.percentile(nearest @ direction, 90))
    sights = [patch.view.sight(nearest) for patch in patches]
    weights = np.array([patch.weight for patch in patches]) * [
        (s.visible | s.seen_through).mean() + 1e-3 for s in sights
    ]
    weights *= reaches >= farthest - 4 * np.array([patch.slack_m for patch in patches])
    reach, best = weighted_median(reaches, weights), patches[int(np.argmax(weights))]
    scatter = math.sqrt(np.average((reaches - reach) ** 2, weights=weights))
    head_on = abs(unit(best.view.position - nearest.mean(axis=0)) @ direction)
    pixels, noise = 0.002 + 1.5 * best.range_m / best.view.camera.fx, best.view.noise(best.range_m) * head_on
    # The last half percent is noise on a solid thing, but the tips of the leaves on a plant.
    tail = float(spans[np.argmax(weights)].max() - reaches[np.argmax(weights)])
    # Beyond its range a sensor blends a thin thing with what is behind it, and draws it out along the line of sight.
    beyond = np.clip(min(patch.range_m for patch in patches) / SENSOR_RANGE_M - 1, 0, 0.5)
    smear = 1.5 * beyond * head_on * best.edge_share**0.5 * np.ptp(np.concatenate(spans)) if beyond else 0.0
    blur = math.hypot(pixels, noise, scatter, tail, smear)
    return Face(direction, reach, blur, nearest)
