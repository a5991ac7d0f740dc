"""What the detector found that is probably not there: a reflection, a picture of a thing, or its lookalike."""

from collections.abc import Sequence

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import about_up, unit
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch, grown
from theodolite.scene.state import Instance

# Of the detector's classes, those that are never flat.
ROUND = frozenset(
    """person, cat, dog, bird, horse, cow, sheep, elephant, bear, zebra, giraffe, teddy bear, car, bus, truck, train,
    boat, airplane, bicycle, motorcycle, chair, couch, potted plant, bottle, cup, wine glass, vase, bowl, apple, orange,
    banana, cake""".replace("\n    ", " ").split(", ")
)
CELL_M, SLAB_M = 0.1, 0.06
LEAST_WALL_M2, WALL_REACH_M = 0.5, 1.8
LEAST_BEHIND_M = 0.15
FURNITURE_M = 1.3
LEEWAY_DEG = 12, 30  # the least and the most by which a mirror's facing is uncertain
HIGHEST_TABLE_M = 0.82  # of those that are sat at on a chair, and may wear a cloth to the floor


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
        # Either may be seen only in part, which turns the line between their centres.
        lengths = instance.box.size[:2].max() + other.box.size[:2].max()
        leeway = float(np.clip(np.degrees(np.arctan(lengths / 2 / np.linalg.norm(apart))), *LEEWAY_DEG))
        if wall := _wall_near(frames.cloud, glass, normal, leeway):
            normal, offset = wall
            behind = offset - points @ normal
            flipped = points + 2 * behind[:, None] * normal
            slack = 0.12 + 0.03 * np.linalg.norm(eye - centre)
            if np.median(behind) > LEAST_BEHIND_M and np.mean(other.box.distance(flipped) < slack) > 0.6:
                return other
    return None


def _wall_near(cloud: Array, at: Array, facing: Array, leeway_deg: float) -> tuple[Array, float] | None:
    """The largest upright plane that passes near this spot and faces about this way, if there is one."""
    near = cloud[np.linalg.norm(cloud[:, :2] - at[:2], axis=1) < WALL_REACH_M] - at
    found = []
    for yaw in np.radians(2 * np.arange(-(leeway_deg // 2), leeway_deg // 2 + 1)):
        normal = about_up(yaw) @ facing
        slab = np.rint(near @ normal / SLAB_M).astype(int) + 12
        cells = np.floor(np.column_stack([near @ [-normal[1], normal[0], 0], near[:, 2]]) / CELL_M).astype(int) + 500
        keys = np.unique((slab * 1_000_000 + cells @ [1000, 1])[(slab >= 0) & (slab <= 24)])
        # Low down, the back of a sofa is as flat as a wall.
        weights = np.where(at[2] + (keys % 1000 - 500) * CELL_M > FURNITURE_M, 1, 1 / 3)
        area = np.bincount(keys // 1_000_000, weights, 25) * CELL_M**2
        # Floors, tables and walls that run across put as much in every slab.
        own = (area - np.median(area))[3:-3]
        found.append((own.max(), normal, at @ normal + (np.argmax(own) - 9) * SLAB_M))
    area, normal, offset = max(found, key=lambda one: one[0])
    return (normal, offset) if area > LEAST_WALL_M2 else None


def is_cupboard(frames: Frames, instance: Instance) -> bool:
    """Whether a table is too high for one and has no room for legs: a side is closed, and nothing shows under it."""
    box = instance.box
    if instance.kind not in ("table", "dining table") or not frames.has_floor or box.top < HIGHEST_TABLE_M:
        return False
    views, run, half = [frames[number] for number in instance.frames], np.linspace(-0.4, 0.4, 12), np.full(12, 0.5)

    def shares(along: Array, across: Array) -> tuple[float, float]:
        """Of an upright sheet under the top: what is seen as a surface, and what as empty."""
        line = box.centre[:2] + (np.column_stack([along, across]) * box.size[:2]) @ box.axes[:2, :2].T
        sheet = np.array([[*spot, height] for spot in line for height in np.linspace(0.3, 0.8, 6) * box.top])
        solid, empty = np.any([((s := view.sight(sheet)).visible, s.seen_through) for view in views], axis=0)
        return float(solid.mean()), float(empty.mean())

    closed = max(shares(*side)[0] for side in ((run, half), (run, -half), (half, run), (-half, run)))
    return closed > 0.6 and shares(run, 0 * run)[1] < 0.15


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
