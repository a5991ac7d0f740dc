"""Whether two views look like the same thing."""

import io
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from PIL import Image

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch
from theodolite.scene.state import THUMBNAIL_SIDE
from theodolite.scene.store import Draft

SAME_COLOUR = 7.0  # in CIELAB
LIGHTNESS = 0.35  # counts for less than hue, since it changes with the light and the exposure
SAMPLES = 64
_PICTURES: WeakKeyDictionary[DepthMap, Array] = WeakKeyDictionary()
_COLOURS: WeakKeyDictionary[Patch, Array] = WeakKeyDictionary()


def small_colour(scene: Draft, number: int) -> Array:
    frame = scene.state.frames[number]
    image = Image.open(io.BytesIO(scene.blobs.read(frame.thumbnail or frame.image)))
    image.thumbnail((2 * THUMBNAIL_SIDE,) * 2)
    return np.asarray(image.convert("RGB"))


def colours_at(frames: Frames, number: int, rows: Array, columns: Array, *, every: bool = False) -> Array:
    """Of a sample of these pixels of the depth's grid, or of every one."""
    view = frames[number]
    if view not in _PICTURES:
        _PICTURES[view] = small_colour(frames.scene, number)
    picture, some = _PICTURES[view], np.linspace(0, len(rows) - 1, len(rows) if every else SAMPLES).astype(int)
    height, width = view.depth.shape
    found = picture[rows[some] * picture.shape[0] // height, columns[some] * picture.shape[1] // width]
    return cv2.cvtColor(found[None] / np.float32(255), cv2.COLOR_RGB2Lab)[0] * np.array([LIGHTNESS, 1, 1])


def colours_of(frames: Frames, patch: Patch) -> Array:
    if patch not in _COLOURS:
        sight = patch.view.sight(patch.points)
        _COLOURS[patch] = colours_at(frames, patch.frame, sight.rows, sight.columns)
    return _COLOURS[patch]


def are_alike(colours: Array, among: Array) -> Array:
    """Which of the colours have their like among the others."""
    return np.linalg.norm(colours[:, None] - among, axis=2).min(axis=1) < SAME_COLOUR


def share_alike(colours: Array, among: Array) -> float:
    return float(are_alike(colours, among).mean())


def likeness(frames: Frames, a: list[Patch], b: list[Patch]) -> float:
    """From 0 to 1, by colour and size. A view may show only a part, so it is 0 only if they are far from alike."""
    ours, theirs = (np.vstack([colours_of(frames, patch) for patch in _largest(some)]) for some in (a, b))
    colour = float(np.sort([share_alike(ours, theirs), share_alike(theirs, ours)]) @ [0.25, 0.75])
    smaller, larger = sorted(max(map(_span, some)) for some in (a, b))
    tops = [max(float(np.percentile(patch.points[:, 2], 98)) for patch in some) for some in (a, b)]
    size = max(smaller / larger, 0.6 * (abs(tops[0] - tops[1]) < 0.06 * larger))  # its lower part may be hidden
    return colour * size if colour > 0.55 and size > 0.45 else 0.0


def _largest(patches: list[Patch]) -> list[Patch]:
    return sorted(patches, key=_span)[-4:]


def _span(patch: Patch) -> float:
    return 2 * float(np.percentile(np.linalg.norm(patch.points - patch.points.mean(axis=0), axis=1), 95)) + 1e-6
