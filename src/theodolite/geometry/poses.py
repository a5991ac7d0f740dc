"""Rigid transforms as 4x4 matrices, named `target_from_source`.

Cameras and observers use OpenCV axes: x right, y down, z forward. The world has +z up.
"""

import numpy as np

from theodolite.geometry import Array

UP = np.array([0.0, 0.0, 1.0])

# Right-multiplying a camera-to-world pose by this swaps OpenGL and OpenCV camera axes.
FLIP_YZ = np.diag([1.0, -1.0, -1.0, 1.0])


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-12)


def rigid(rotation: Array, translation: Array) -> Array:
    pose = np.eye(4)
    pose[:3, :3] = rotation
    pose[:3, 3] = translation
    return pose


def invert(pose: Array) -> Array:
    return rigid(pose[:3, :3].T, -pose[:3, :3].T @ pose[:3, 3])


def stretched(pose: Array, factor: float) -> Array:
    """The same pose in a world that is scaled about its origin."""
    return rigid(pose[:3, :3], pose[:3, 3] * factor)


def transform(pose: Array, points: Array) -> Array:
    """Moves points of shape (..., 3), keeping float32 as float32."""
    pose = pose.astype(np.result_type(points.dtype, np.float32))
    moved = points.reshape(-1, 3) @ pose[:3, :3].T.copy()
    for column, shift in zip(moved.T, pose[:3, 3], strict=True):  # NumPy is slow to broadcast along so short an axis
        column += shift
    return moved.reshape(points.shape)


def nearest_rotation(matrix: Array) -> Array:
    """The proper rotation closest to a 3x3 matrix; files hold rotations that are only nearly orthonormal."""
    u, _, vt = np.linalg.svd(matrix)
    u[..., 2] *= np.linalg.det(u @ vt)[..., None]
    return u @ vt


def angle_between_deg(a: Array, b: Array) -> float:
    return float(np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b)), np.dot(a, b))))


def looking(position: Array, forward: Array, up: Array = UP) -> Array:
    """The pose at `position` that looks along `forward` with its top as near to `up` as can be."""
    z = unit(forward)
    x = unit(np.cross(z, up))
    return rigid(np.column_stack([x, np.cross(z, x), z]), position)


def about_up(radians: float) -> Array:
    """The rotation about +z, anticlockwise seen from above."""
    cos, sin = np.cos(radians), np.sin(radians)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def levelling(up: Array) -> Array:
    """A rotation that takes the direction `up` to +z."""
    z = unit(up)
    x = unit(np.cross(np.eye(3)[np.argmin(np.abs(z))], z))
    return np.array([x, np.cross(z, x), z])


def levelled(axes: Array) -> Array:
    """The upright axes with the same heading as a camera's.

    A camera that looks nearly straight down heads where the top of its picture points; straight up, the bottom.
    """
    forward = axes[:, 2]
    if np.hypot(forward[0], forward[1]) < 0.2:
        forward = axes[:, 1] * np.sign(forward[2])
    return looking(np.zeros(3), forward * [1, 1, 0])[:3, :3]


def rotation_deg(rotation: Array) -> float:
    """How far a rotation turns, about whatever axis."""
    return float(np.degrees(np.arccos(np.clip((np.trace(rotation) - 1) / 2, -1, 1))))
