"""Pictures and cameras in the form that the networks take and give."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert, rigid
from theodolite.perception.reconstruct.da3.presets import PATCH

SHORTEST_UNIT = 0.1


def fitted(colour: Array, side: int) -> Array:
    """The whole picture with its longer side at `side`, then stretched to whole patches, as the makers do it."""
    size = np.maximum(np.rint(np.multiply(colour.shape[1::-1], side / max(colour.shape[:2]))), 1).astype(int)
    for width, height in (size, np.maximum((size + PATCH // 2) // PATCH, 1) * PATCH):
        grows = width > colour.shape[1] or height > colour.shape[0]
        colour = cv2.resize(colour, (width, height), interpolation=cv2.INTER_CUBIC if grows else cv2.INTER_AREA)
    return colour


def encode_cameras(cameras: Sequence[Camera], world_from_cameras: Sequence[Array]) -> Array:
    """For each camera its position and quaternion (xyzw) as the first sees them, and its height and width in radians.

    The unit is the median distance from the first camera.
    """
    poses = invert(world_from_cameras[0]) @ np.array(world_from_cameras)
    unit = max(np.quantile(np.linalg.norm(poses[:, :3, 3], axis=1), 0.5, method="lower"), SHORTEST_UNIT)
    turns = Rotation.from_matrix(poses[:, :3, :3]).as_quat(canonical=True)
    fields = 2 * np.arctan([(camera.height / camera.fy / 2, camera.width / camera.fx / 2) for camera in cameras])
    return np.hstack([poses[:, :3, 3] / unit, turns, fields]).astype(np.float32)


def decode_camera(code: Array, shape: Sequence[int]) -> tuple[Array, Array]:
    """`camera_from_world`, and fx and fy in the pixels of a picture of this shape."""
    code = code.astype(float)
    focal = np.array([shape[1], shape[0]]) / 2 / np.maximum(np.tan(code[[8, 7]] / 2), 1e-6)
    return invert(rigid(Rotation.from_quat(code[3:7]).as_matrix(), code[:3])), focal
