"""How well a rigid motion agrees with what two sets of views saw of an object."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.patches import Patch

MOST_VIEWS = 4  # on either side
CONTACT = 0.06  # the worth of a point on the other view's surface, against 1 for a point in its empty space
_FIELDS: WeakKeyDictionary[Patch, tuple[Array, Array]] = WeakKeyDictionary()


class Judge:
    """For each of some motions: its worth, and the shares of the points in conflict with a view and on its surface."""

    def __init__(self, earlier: Sequence[Patch], later: Sequence[Patch]) -> None:
        self.points = [pooled(side, 160) for side in (earlier, later)]
        spread = (np.unique(np.linspace(0, len(side) - 1, MOST_VIEWS).astype(int)) for side in (later, earlier))
        self.views = [[_fields(side[i]) for i in some] for side, some in zip((later, earlier), spread, strict=True)]

    def __call__(self, poses: Array) -> tuple[Array, Array, Array]:
        conflict, contact = np.zeros((2, len(poses)))
        for points, views, moves in zip(self.points, self.views, (poses, np.linalg.inv(poses)), strict=True):
            wrong, on, votes = np.zeros((3, len(poses), len(points)), np.float32)
            for patch, beside, nearest in views:
                move = (np.linalg.inv(patch.view.world_from_camera) @ moves).astype(np.float32)
                local = points @ move[:, :3, :3].transpose(0, 2, 1) + move[:, None, :3, 3]
                rows, columns, inside = patch.view.camera.locate(local)
                seen, aside, depth = patch.view.depth[rows, columns], beside[rows, columns], local[..., 2]
                give = 0.012 + 1.5 * patch.view.noise(patch.range_m)
                known = inside & (seen > 0)
                miss = np.maximum(aside / patch.slack_m, (nearest[rows, columns] - depth) / give)
                in_sight = known & (depth < seen + give)
                wrong += (miss - 0.5).clip(0, 1) * in_sight
                votes += in_sight
                on = np.maximum(on, (1 - ((depth - seen) / (2 * give)) ** 2) * (known & (aside == 0)))
            conflict += (wrong / np.maximum(votes, 1)).mean(axis=1) / 2
            contact += on.mean(axis=1) / 2
        return CONTACT * contact - conflict, conflict, contact


def _fields(patch: Patch) -> tuple[Patch, Array, Array]:
    """For each pixel, how far it is beside the mask, and the least depth round it."""
    if patch in _FIELDS:
        return patch, *_FIELDS[patch]
    beside = cv2.distanceTransform((~patch.mask).view(np.uint8), cv2.DIST_L2, 3) * patch.range_m / patch.view.camera.fx
    side = 2 * max(1, round(0.4 * patch.slack_m * patch.view.camera.fx / patch.range_m)) + 1
    depth = patch.view.depth
    _FIELDS[patch] = beside, cv2.erode(np.where(depth > 0, depth, 1e3), np.ones((side, side), np.uint8))
    return patch, *_FIELDS[patch]
