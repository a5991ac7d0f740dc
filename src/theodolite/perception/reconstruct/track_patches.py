"""Small patches of a grey picture: where to put them, and finding them again under an affine warp."""

import cv2
import numpy as np

from theodolite.geometry import Array

RADIUS = 8
_ROUNDS = 6
_LEAST_CORNER = 0.25  # grey levels a pixel, in the weaker direction; below this there is only noise
_STIFFNESS = 0.02  # holds the warp where the patch itself does not decide it

_OFFSETS = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1][::-1].reshape(2, -1).astype(np.float32)  # x, y
_WEIGHTS = np.exp(-(_OFFSETS**2).sum(axis=0) / (2 * (0.7 * RADIUS) ** 2))
_WEIGHTS /= _WEIGHTS.sum()


def smoothed(grey: Array) -> Array:
    return cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.8)


def corners(picture: Array, taken: Array, total: int) -> Array:
    """The best corner of each cell of a grid of about `total` that holds none of `taken`, so weak texture gets its share."""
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
    """The patch (n, pixels) round each point, with no mean and unit contrast. `warps` (n, 2, 2) take patch to picture."""
    if not len(points):
        return np.empty((0, len(_WEIGHTS)), np.float32)
    where = (warps @ _OFFSETS + points[:, :, None]).astype(np.float32)
    values = cv2.remap(picture, where[:, 0], where[:, 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    values = values - (values @ _WEIGHTS)[:, None]
    return values / np.sqrt(values**2 @ _WEIGHTS + 1e-4)[:, None]


def align(picture: Array, patches: Array, points: Array, warps: Array) -> tuple[Array, Array, Array]:
    """The points and warps at which the picture best shows each patch, and the correlation there."""
    side = 2 * RADIUS + 1
    down, across = (
        slope.reshape(len(patches), -1) for slope in np.gradient(patches.reshape(-1, side, side), axis=(1, 2))
    )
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
    return points, warps, (cut(picture, points, warps) * patches) @ _WEIGHTS
