"""A capture's files to a scene: frames with checked poses and registered depth, levelled and fused."""

import hashlib
import io
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from theodolite.capture import images
from theodolite.capture.model import Capture, Shot
from theodolite.errors import EvidenceError
from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.reconstruct import fusion
from theodolite.perception.reconstruct.conventions import check_poses
from theodolite.perception.reconstruct.gravity import level_world
from theodolite.perception.reconstruct.registration import find_colour_camera
from theodolite.perception.reconstruct.surfels import surfels
from theodolite.scene.blobs import Blobs
from theodolite.scene.state import THUMBNAIL_SIDE, Frame, Scale, SceneState

MOST_RGBD_FRAMES = 64
LONGEST_DEPTH_SIDE = 640
FARTHEST_M = 20.0
SENSOR_SCALE = Scale("sensor", 0.015, "sensor", 0.015)  # consumer sensors are calibrated to about one percent


@dataclass(frozen=True)
class Built:
    state: SceneState
    notes: list[str]
    agreement: float | None = None


@dataclass(frozen=True, eq=False)
class _Decoded:
    frame: Frame
    depth_map: DepthMap | None
    colour: Array | None  # on the depth's grid


def choose_shots(capture: Capture, most: int | None) -> list[Shot]:
    """All of them if they are few enough; else evenly spread, among those that can be measured if any can."""
    measurable = [shot for shot in capture.shots if _measurable(shot)]
    most = most or (MOST_RGBD_FRAMES if measurable else len(capture.shots))
    if len(capture.shots) <= most:
        return list(capture.shots)
    shots = measurable or list(capture.shots)
    return [shots[round(i)] for i in np.linspace(0, len(shots) - 1, min(most, len(shots)))]


def digest(capture: Capture, shots: Sequence[Shot]) -> str:
    """Equal for the same content, wherever the files lie."""
    summary = hashlib.sha256(repr((capture.depth_units_per_m, capture.metric_poses)).encode())
    for shot in shots:
        pose = None if shot.world_from_camera is None else shot.world_from_camera.tolist()
        summary.update(repr((shot.camera, pose, shot.time_s)).encode())
        for path in filter(None, (shot.colour, shot.depth)):
            summary.update(path.read_bytes() if path.is_file() else b"")
    return summary.hexdigest()


def build(capture: Capture, shots: Sequence[Shot], blobs: Blobs, progress: Callable[[str], None]) -> Built:
    root = Path(os.path.commonpath([shot.colour.absolute().parent for shot in shots]))
    progress(f"Reading {len(shots)} frames")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        decoded = list(pool.map(lambda shot: _decode(shot, capture.depth_units_per_m, root, blobs), shots))
    frames, notes = [item.frame for item in decoded], list(capture.notes)
    found = {number: item.depth_map for number, item in enumerate(decoded) if item.depth_map}
    if not found:
        if any(map(_measurable, shots)):
            message = f"The depth images hold no reading nearer than {FARTHEST_M:g} m."
            raise EvidenceError("empty_depth", message, "Check that they are the sensor's raw 16-bit depth.")
        keys = sorted({round(i) for i in np.linspace(0, len(frames) - 1, fusion.FEWEST_KEY_FRAMES)})
        return Built(SceneState(tuple(frames), tuple(keys)), notes)

    progress("Checking the poses against the depth")
    checked = check_poses(list(found.values()), metric=capture.metric_poses)
    numbers = [number for i, number in enumerate(found) if i not in checked.strays]
    maps = [depth_map for i, depth_map in enumerate(checked.maps) if i not in checked.strays]
    colours = [colour for number in numbers if (colour := decoded[number].colour) is not None]
    notes += checked.notes
    if checked.strays:
        notes.append(f"The poses of {len(checked.strays)} frames contradict the depth of the others.")
    if colour_camera := find_colour_camera(maps, colours):
        notes.append("The colour was taken by another camera than the depth, so the depth was redrawn to match it.")
        maps = [colour_camera.redraw(depth_map) for depth_map in maps]
        colours = [_on_grid(colour, depth_map.depth) for colour, depth_map in zip(colours, maps, strict=True)]

    progress("Finding up and the floor")
    # An accelerometer's direction was carried into the world by the poses as declared.
    up_hint = None if checked.turned else capture.up_hint
    levelled = level_world(surfels(maps), np.array([depth_map.world_from_camera for depth_map in maps]), up_hint)
    world_from_capture = levelled.ground.world_from_capture
    maps = [replace(old, world_from_camera=world_from_capture @ old.world_from_camera) for old in maps]
    for number, depth_map in zip(numbers, maps, strict=True):
        frames[number] = _placed(frames[number], depth_map, blobs)
    progress("Fusing the frames")
    keys = [numbers[i] for i in fusion.key_frames(maps, colours)]
    cloud = blobs.add_array(fusion.fuse(maps, colours))
    state = SceneState(tuple(frames), tuple(keys), cloud, levelled.ground, SENSOR_SCALE)
    return Built(state, notes, checked.agreement)


def _measurable(shot: Shot) -> bool:
    return shot.depth is not None and shot.camera is not None and shot.world_from_camera is not None


def _decode(shot: Shot, units_per_m: float, root: Path, blobs: Blobs) -> _Decoded:
    colour = images.read_colour(shot.colour)
    height, width = colour.shape[:2]
    if images.is_plain(shot.colour):
        content = shot.colour.read_bytes()
        image = blobs.add(content, "png" if content.startswith(b"\x89PNG") else "jpg")
    else:
        Image.fromarray(colour).save(buffer := io.BytesIO(), "JPEG", quality=95, subsampling=0)
        image = blobs.add(buffer.getvalue(), "jpg")
    camera = shot.camera and shot.camera.resized(width, height)
    frame = Frame(shot.colour.absolute().relative_to(root).as_posix(), image, width, height, shot.time_s, camera)
    frame = replace(frame, thumbnail=blobs.add(_thumbnail(colour), "jpg"))
    if shot.depth is None or camera is None or shot.world_from_camera is None:
        return _Decoded(frame, None, None)
    depth = images.read_depth(shot.depth, units_per_m)
    if (shrink := LONGEST_DEPTH_SIDE / max(depth.shape)) < 1:
        depth = cv2.resize(depth, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_NEAREST_EXACT)
    depth[depth > FARTHEST_M] = 0
    if np.count_nonzero(depth) < 0.005 * depth.size:
        return _Decoded(frame, None, None)
    depth_map = DepthMap(depth, camera.resized(depth.shape[1], depth.shape[0]), shot.world_from_camera)
    return _Decoded(frame, depth_map, _on_grid(colour, depth))


def _thumbnail(colour: Array) -> bytes:
    image = Image.fromarray(colour)
    image.reduce(max(1, max(image.size) // THUMBNAIL_SIDE)).save(buffer := io.BytesIO(), "JPEG", quality=88)
    return buffer.getvalue()


def _on_grid(colour: Array, depth: Array) -> Array:
    smoothing = cv2.INTER_AREA if len(colour) >= 2 * len(depth) else cv2.INTER_LINEAR
    return cv2.resize(colour, depth.shape[::-1], interpolation=smoothing)


def _placed(frame: Frame, depth_map: DepthMap, blobs: Blobs) -> Frame:
    millimetres = np.where(depth_map.depth < 65, depth_map.depth * 1000 + 0.5, 0).astype(np.uint16)
    camera, depth = depth_map.camera.resized(frame.width, frame.height), blobs.add_array(millimetres)
    return replace(frame, camera=camera, world_from_camera=depth_map.world_from_camera, depth=depth, group=0)
