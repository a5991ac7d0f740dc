"""A stored frame's pixels."""

import io
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.depthmap import DepthMap
from theodolite.limits import open_image
from theodolite.scene.state import Frame, View
from theodolite.scene.store import Draft

if TYPE_CHECKING:
    from PIL.Image import Image

DEPTH_HINT = "Judge by eye, or give theo recon more views, taken from several places and overlapping by half."


def frame_at(scene: Draft, number: int) -> Frame:
    count = len(scene.state.frames)
    if not 0 <= number < count:
        known = f"the frames are f0 to f{count - 1}" if count else "the scene has no frames"
        raise InputError("unknown_frame", f"There is no frame f{number}; {known}.", "theo frames")
    return scene.state.frames[number]


def placed_frames(scene: Draft) -> list[int]:
    return [number for number, frame in enumerate(scene.state.frames) if frame.group is not None]


def depth_frames(scene: Draft, group: int | None = None) -> list[int]:
    """The frames from which things can be measured, in one group or in all."""
    return [n for n, frame in enumerate(scene.state.frames) if frame.depth and group in (None, frame.group)]


def is_in_fragments(scene: Draft) -> bool:
    """Whether there is depth, but the best group has under a quarter of many frames."""
    return len(scene.state.frames) > 8 and 0 < len(depth_frames(scene, 0)) < len(scene.state.frames) / 4


def key_depth_frames(scene: Draft, group: int | None = None) -> list[int]:
    """The key frames among those, which are the ones that a search looks at."""
    with_depth = set(depth_frames(scene, group))
    return [number for number in scene.state.key_frames if number in with_depth]


def colour(scene: Draft, number: int) -> "Image":
    """Not yet decoded, so that a caller who wants it small can say so first."""
    return open_image(io.BytesIO(scene.blobs.read(frame_at(scene, number).image)))


def camera_pose(scene: Draft, number: int) -> Array:
    frame = frame_at(scene, number)
    if frame.world_from_camera is None:
        other = next(iter(placed_frames(scene)), int(not number))
        raise EvidenceError(
            "unplaced_frame",
            f"Nothing ties frame f{number} ({frame.file}) to the other frames.",
            f"If you know how it was taken: theo place-camera {number} --from {other} --turn DEG",
        )
    return frame.world_from_camera


def require_depth(scene: Draft, number: int) -> tuple[str, Camera, Array]:
    """The depth's blob, the camera and the pose."""
    frame = frame_at(scene, number)
    if frame.depth is None or frame.camera is None or frame.world_from_camera is None:
        placed = depth_frames(scene)
        raise EvidenceError(
            "unplaced_frame",
            f"Frame f{number} ({frame.file}) has no depth, so nothing can be measured from it.",
            f"Use a frame that has depth, such as f{placed[0]}." if placed else DEPTH_HINT,
        )
    return frame.depth, frame.camera, frame.world_from_camera


def depth_map(scene: Draft, number: int) -> DepthMap:
    (blob, camera, pose), frame = require_depth(scene, number), scene.state.frames[number]
    depth = scene.blobs.array(blob) * np.float32(scene.state.focused(frame.group or 0).scale.depth_unit_m)
    return DepthMap(depth, camera.resized(*depth.shape[::-1]), pose, frame.trust.roughness)


def still_map(scene: Draft, number: int) -> DepthMap:
    """Without depth on the things that are known to move."""
    view, moving = depth_map(scene, number), scene.state.frames[number].moving
    return replace(view, depth=view.depth * ~scene.blobs.array(moving)) if moving else view


def mask_of(scene: Draft, view: View) -> Array:
    """True on the object, on the frame's depth grid."""
    return scene.blobs.array(view.mask)
