"""What the detector found that is probably not there: a reflection in a mirror, or a picture of a thing."""

from collections.abc import Sequence

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import about_up, unit
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch, grown
from theodolite.scene.state import Instance

# Of the detector's classes, those that are never flat.
ROUND = frozenset(
    [
        "person",
        "cat",
        "dog",
        "bird",
        "horse",
        "cow",
        "sheep",
        "elephant",
        "bear",
        "zebra",
        "giraffe",
        "teddy bear",
        "car",
        "bus",
        "truck",
        "train",
        "boat",
        "airplane",
        "bicycle",
        "motorcycle",
        "chair",
        "couch",
        "potted plant",
        "bottle",
        "cup",
        "wine glass",
        "vase",
        "bowl",
        "apple",
        "orange",
        "banana",
        "cake",
    ]
)
CELL_M, SLAB_M = 0.1, 0.06
LEAST_WALL_M2, WALL_REACH_M = 0.5, 1.8
LEAST_BEHIND_M = 0.15


def original_of(frames: Frames, instance: Instance, others: Sequence[Instance]) -> Instance | None:
    """The one that it mirrors: halfway between the two stands a wall, and every view of it looks through that."""
    eyes = np.array([frames[view.frame].position for view in instance.views])
    blobs, centre = frames.scene.blobs, instance.box.centre
    for other in others:
        apart = (other.box.centre - centre) * [1, 1, 0]
        if not instance.points or other is instance or np.linalg.norm(apart) < 2 * LEAST_BEHIND_M:
            continue
        normal, middle = unit(apart), (centre + other.box.centre) / 2
        if ((eyes - middle) @ normal).min() < 0.1:
            continue
        eye = eyes.mean(axis=0)
        glass = eye + (centre - eye) * ((middle - eye) @ normal) / ((centre - eye) @ normal)
        points = blobs.array(instance.points)
        if wall := _wall_near(frames.cloud, glass, normal):
            normal, offset = wall
            behind = offset - points @ normal
            flipped = points + 2 * behind[:, None] * normal
            slack = 0.12 + 0.03 * np.linalg.norm(eye - centre)
            if np.median(behind) > LEAST_BEHIND_M and np.mean(other.box.distance(flipped) < slack) > 0.6:
                return other
    return None


def _wall_near(cloud: Array, at: Array, facing: Array) -> tuple[Array, float] | None:
    """The upright plane, if any, that passes near this spot and faces about this way."""
    near = cloud[np.linalg.norm(cloud[:, :2] - at[:2], axis=1) < WALL_REACH_M] - at
    found = []
    for yaw in np.radians(np.arange(-12, 13, 2)):
        normal = about_up(yaw) @ facing
        slab = np.rint(near @ normal / SLAB_M).astype(int) + 12
        cells = np.floor(np.column_stack([near @ [-normal[1], normal[0], 0], near[:, 2]]) / CELL_M).astype(int) + 500
        keys = np.unique((slab * 1_000_000 + cells @ [1000, 1])[(slab >= 0) & (slab <= 24)])
        area = np.bincount(keys // 1_000_000, minlength=25) * CELL_M**2
        # Floors, tables and walls that run across put as much in every slab.
        own = (area - np.median(area))[3:-3]
        found.append((own.max(), normal, at @ normal + (np.argmax(own) - 9) * SLAB_M))
    area, normal, offset = max(found, key=lambda one: one[0])
    return (normal, offset) if area > LEAST_WALL_M2 else None


def is_picture(patches: Sequence[Patch], kind: str) -> bool:
    """Whether a thing that cannot be flat lies in one plane with all that is round it, in every view that can tell."""
    verdicts = [verdict for patch in patches if (verdict := _is_flush(patch)) is not None] if kind in ROUND else []
    return bool(verdicts) and all(verdicts)


def _is_flush(patch: Patch) -> bool | None:
    view, tolerance = patch.view, 0.004 + 2 * patch.view.noise(patch.range_m)
    ring = view.lift(*np.nonzero(grown(patch.mask, 0.015 * max(patch.mask.shape)) & ~patch.mask & (view.depth > 0)))
    middle = patch.points.mean(axis=0)
    axes = np.linalg.eigh((patch.points - middle).T @ (patch.points - middle))[1]
    if len(ring) < 20 or np.ptp((patch.points - middle) @ axes[:, 1]) < 6 * tolerance:
        return None
    own, around = (np.abs((points - middle) @ axes[:, 0]) < tolerance for points in (patch.points, ring))
    return bool(own.mean() > 0.9 and around.mean() > 0.75)
