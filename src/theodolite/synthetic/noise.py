"""The errors of a structured-light depth sensor and of the tracker that estimates its poses."""

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import rigid, unit

# The sensor measures inverse depth, so its errors in depth grow with the square of the range. Both are in 1/m.
_SPREAD = 0.0013
_STEP = 0.0028


def noisy_depth(depth: Array, camera: Camera, amount: float, rng: np.random.Generator) -> Array:
    """Depth as a Kinect would give it at `amount` 1: about 6 mm off at 2 m and 25 mm at 4 m, with 0 in the holes."""
    if not amount:
        return depth
    true = np.maximum(depth, 1e-3)
    kernel = np.ones((3, 3), np.uint8)
    near, far = cv2.erode(true, kernel), cv2.dilate(true, kernel)
    slant = _slant_cosine(true, camera)
    edge = far - near > np.maximum(0.05, 20 * near / camera.fx)
    flying = edge & (rng.random(depth.shape) < 0.15 * amount)
    mixed = np.where(flying, near + (far - near) * rng.random(depth.shape), true)

    inverse = 1 / mixed + amount * _SPREAD * _blotches(depth.shape, rng)
    inverse = np.maximum(np.rint(inverse / (amount * _STEP)), 1) * (amount * _STEP)

    hole_chance = amount * np.where(edge, 0.3, 0.002 + np.clip((0.22 - slant) / 0.15, 0, 0.8))
    luck = 1 / (1 + np.exp(-1.7 * _blotches(depth.shape, rng)))  # close to uniform, but alike in neighbours
    return np.where((luck < hole_chance) | (depth <= 0), 0, 1 / inverse).astype(np.float32)


def noisy_pose(world_from_camera: Array, amount: float, rng: np.random.Generator) -> Array:
    """The pose off by 1 cm and 0.3 degrees (root mean square) at `amount` 1."""
    turn, shift = rng.normal(size=(2, 3)) * amount / np.sqrt(3)
    return world_from_camera @ rigid(cv2.Rodrigues(turn * np.radians(0.3))[0], shift * 0.01)


def _slant_cosine(depth: Array, camera: Camera) -> Array:
    """1 where a surface faces the camera, 0 where the ray grazes it."""
    points = camera.unproject(depth)
    normals = unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))
    return np.abs(np.sum(normals * unit(points), axis=-1))


def _blotches(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Normal noise of unit spread that neighbouring pixels partly share."""
    field = cv2.GaussianBlur(rng.standard_normal(shape, np.float32), (0, 0), 1.0)
    return field / field.std()
