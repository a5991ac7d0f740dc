"""Small patches of a grey picture: where to put them, and finding them again under an affine warp."""

import cv2
import numpy as np

from theodolite.geometry import Array

RADIUS = 11
_ROUNDS = 4
_LEAST_CORNER = 0.4  # grey levels a pixel, in the weaker direction; below this there is only noise
_BEST_FIT = 0.002  # of 1 - correlation; compression can copy a patch exactly to the wrong place
_STIFFNESS = 0.04  # holds the warp where the patch itself does not decide it

_OFFSETS = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1][::-1].reshape(2, -1).astype(np.float32)  # x, y
_WEIGHTS = np.exp(-(_OFFSETS**2).sum(axis=0) / (2 * (0.7 * RADIUS) ** 2))
_WEIGHTS /= _WEIGHTS.sum()


def smoothed(grey: Array) -> Array:
    return cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.0)


def corners(picture: Array, taken: Array, total: int) -> Array:
    """The best corner in each of about `total` cells, unless one of `taken` is there. So weak texture gets a share."""
    rows, columns = picture.shape
    cell = max(6, round(np.sqrt(rows * columns / total)))
    strength = np.sqrt(np.maximum(cv2.cornerMinEigenVal(picture, 7), 0)) / 2  # as a slope
    strength[strength < cv2.dilate(strength, np.ones((5, 5), np.uint8))] = 0
    free = np.zeros((rows, columns), np.uint8)
    free[RADIUS + 1 : -RADIUS - 1, RADIUS + 1 : -RADIUS - 1] = 1
    for x, y in np.rint(taken).astype(int).tolist():
        cv2.circle(free, (x, y), cell // 2, 0, -1)
    y, x = np.nonzero(strength * free > _LEAST_CORNER)
    found = np.column_stack([x, y])[np.argsort(-strength[y, x], kind="stable")]
    # The first in each cell wins, and the points already there come first.
    _, first = np.unique((np.concatenate([taken, found]) // cell).astype(int) @ [1, columns], return_index=True)
    return found[np.sort(first[first >= len(taken)]) - len(taken)].astype(np.float32)


def cut(picture: Array, points: Array, warps: Array) -> Array:
    """The patch round each point, flat, with no mean and unit contrast. `warps` (n, 2, 2) take patch to picture."""
    if not len(points):
        return np.empty((0, len(_WEIGHTS)), np.float32)
    where = (warps @ _OFFSETS + points[:, :, None]).astype(np.float32)
    values = cv2.remap(picture, where[:, 0], where[:, 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    values = values - (values @ _WEIGHTS)[:, None]
    return values / np.sqrt(values**2 @ _WEIGHTS + 1e-4)[:, None]


def align(picture: Array, patches: Array, points: Array, warps: Array) -> tuple[Array, Array, Array, Array]:
    """The points and warps at which the picture best shows each patch, the correlation there, and a doubt.

    The doubt is how far the patch could slide, in pixels, before it fitted twice as badly. It is large along an edge.
    """
    across, down = _slopes(patches)
    x, y = _OFFSETS / RADIUS
    slopes = np.stack([across, down, across * x, across * y, down * x, down * y], axis=1)
    slopes -= (slopes @ _WEIGHTS)[..., None]
    weighted = slopes * _WEIGHTS
    normal = weighted @ slopes.transpose(0, 2, 1)
    normal += np.trace(normal, axis1=1, axis2=2)[:, None, None] * np.diag(
        [1e-4] * 2 + [_STIFFNESS] * 4
    ) + 1e-9 * np.eye(6)
    solver = np.linalg.inv(normal).astype(np.float32) @ weighted
    for _ in range(_ROUNDS):  # inverse compositional steps
        step = (solver @ (cut(picture, points, warps) - patches)[..., None])[..., 0].clip(-2, 2)
        warps = warps @ (np.eye(2, dtype=np.float32) - step[:, 2:].reshape(-1, 2, 2) / RADIUS)
        points = points - (warps @ step[:, :2, None])[..., 0]
    found = cut(picture, points, warps)
    likeness = (found * patches) @ _WEIGHTS
    # Slopes of one patch against the other's, so that the noise in each does not pass for texture.
    found_across, found_down = _slopes(found)
    xx, yy = (across * found_across) @ _WEIGHTS, (down * found_down) @ _WEIGHTS
    xy = (across * found_down + down * found_across) @ _WEIGHTS / 2
    weakest = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    return points, warps, likeness, np.sqrt(2 * np.maximum(1 - likeness, _BEST_FIT) / np.maximum(weakest, 1e-9))


def _slopes(patches: Array) -> tuple[Array, Array]:
    squares: Array = patches.reshape(len(patches), 2 * RADIUS + 1, -1)
    down, across = np.asarray(np.gradient(squares, axis=(1, 2)))
    return across.reshape(patches.shape), down.reshape(patches.shape)
