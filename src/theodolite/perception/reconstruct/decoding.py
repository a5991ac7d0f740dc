"""A capture's shots as stored frames, and as what the back ends work on."""

import hashlib
import io
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from theodolite import limits
from theodolite.capture import images
from theodolite.capture.model import Capture, Shot
from theodolite.geometry import Array
from theodolite.perception.reconstruct.estimate import WORKING_SIDE, Source
from theodolite.perception.threads import in_threads
from theodolite.scene.blobs import Blobs
from theodolite.scene.state import THUMBNAIL_SIDE, Frame

MOST_RGBD_FRAMES = 64
LONGEST_DEPTH_SIDE = 640
FARTHEST_M = 20.0


def choose_shots(capture: Capture, most: int | None) -> list[Shot]:
    """All of them if they are few enough; else evenly spread, among those that can be measured if any can."""
    measurable = [shot for shot in capture.shots if has_usable_depth(shot, capture)]
    most = most or (MOST_RGBD_FRAMES if measurable else len(capture.shots))
    limits.FRAMES.check(min(most, len(capture.shots)), "The input")
    if len(capture.shots) <= most:
        return list(capture.shots)
    shots = measurable or list(capture.shots)
    return [shots[round(i)] for i in np.linspace(0, len(shots) - 1, min(most, len(shots)))]


def has_usable_depth(shot: Shot, capture: Capture) -> bool:
    """Where the other frames have poses, one without is one in which tracking was lost."""
    placed = shot.camera is not None and shot.world_from_camera is not None
    return shot.depth is not None and (placed or not capture.posed)


def digest(capture: Capture, shots: Sequence[Shot]) -> str:
    """Equal for the same content, wherever the files lie."""
    summary = hashlib.sha256(repr((capture.depth_units_per_m, capture.metric_poses)).encode())
    for shot in shots:
        pose = None if shot.world_from_camera is None else shot.world_from_camera.tolist()
        summary.update(repr((shot.camera, pose, shot.time_s)).encode())
        for path in filter(None, (shot.colour, shot.depth)):
            summary.update(path.read_bytes() if path.is_file() else b"")
    return summary.hexdigest()


def decode(capture: Capture, shots: Sequence[Shot], blobs: Blobs) -> tuple[list[Frame], list[Source]]:
    files = [(shot.clip.path if shot.clip else shot.colour).absolute() for shot in shots]
    root = Path(os.path.commonpath([file.parent for file in files]))
    names = [file.relative_to(root).as_posix() for file in files]
    both = in_threads(lambda i: _decode(capture, shots[i], names[i], blobs), range(len(shots)))
    return [frame for frame, _ in both], [source for _, source in both]


def resized(colour: Array, shape: tuple[int, ...]) -> Array:
    if colour.shape[:2] == shape:
        return colour
    smoothing = cv2.INTER_AREA if len(colour) >= 1.3 * shape[0] else cv2.INTER_LINEAR
    return cv2.resize(colour, shape[::-1], interpolation=smoothing)


def _decode(capture: Capture, shot: Shot, name: str, blobs: Blobs) -> tuple[Frame, Source]:
    colour = images.read_colour(shot.colour)
    height, width = colour.shape[:2]
    if images.is_plain(shot.colour):
        content = shot.colour.read_bytes()
        image = blobs.add(content, "png" if content.startswith(b"\x89PNG") else "jpg")
    else:
        Image.fromarray(colour).save(buffer := io.BytesIO(), "JPEG", quality=95, subsampling=0)
        image = blobs.add(buffer.getvalue(), "jpg")
    frame = Frame(name, image, width, height, shot.time_s, shot.camera and shot.camera.resized(width, height))
    frame = replace(frame, thumbnail=blobs.add(_thumbnail(colour), "jpg"))
    shrink = min(1, WORKING_SIDE / max(width, height))
    colour = resized(colour, (max(1, round(height * shrink)), max(1, round(width * shrink))))
    camera = shot.camera and shot.camera.resized(*colour.shape[1::-1])
    return frame, Source(colour, camera, shot.world_from_camera, _depth(capture, shot), shot.lens, shot.focal_hint)


def _depth(capture: Capture, shot: Shot) -> Array | None:
    if not shot.depth or not has_usable_depth(shot, capture):
        return None
    depth = images.read_depth(shot.depth, capture.depth_units_per_m)
    if (shrink := LONGEST_DEPTH_SIDE / max(depth.shape)) < 1:
        depth = cv2.resize(depth, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_NEAREST_EXACT)
    depth[depth > FARTHEST_M] = 0
    return depth if cv2.countNonZero(depth) >= 0.005 * depth.size else None


def _thumbnail(colour: Array) -> bytes:
    factor = max(1, max(colour.shape) // THUMBNAIL_SIDE)
    small = resized(colour, (-(-colour.shape[0] // factor), -(-colour.shape[1] // factor)))
    return cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()
