"""What a frame's camera would have taken if it had been turned on the spot, held level, and zoomed.

A detector is trained on level photos that are aimed at their subject. A scan's frames are neither.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import unit
from theodolite.perception.segment.models import Detection, Picture

CLOSE_UP_SIDE, WHOLE_SIDE = 480, 720  # pixels; the second is along the frame's longer side
SMALL_SIDE = 640  # a smaller frame's zoom is counted from this size, since a detector enlarges it anyway
LEAST_FOCAL = 0.55  # sides, which is a field of 85°
STEEP = 0.3  # the cosine of a pitch beyond which a picture has no up


class Framing(NamedTuple):
    fill: float  # the share of the picture's side that the thing takes
    most_zoom: float
    mirrored: bool


@dataclass(frozen=True, kw_only=True)
class Aimed(Picture):
    source: Picture
    source_camera: Camera
    camera: Camera
    from_source: Array  # between the two cameras' axes; a reflection, if the picture is mirrored

    def box_round(self, rays: Array) -> Array:
        """Of directions in the source's axes."""
        return _box(self.camera, rays @ self.from_source.T)

    def taken_from(self, marks: Array) -> Array:
        """Whole numbers that lie over the source, as they lie over this; 0 beyond its edges."""
        return _remapped(marks, self.source_camera, self.from_source, self.camera, cv2.INTER_NEAREST)

    def turned_back(self, found: Detection) -> Detection:
        """The box goes round the ellipse that it held, since its corners would swell it."""
        angles, size = np.linspace(0, 2 * np.pi, 32), (self.camera.width, self.camera.height)
        low, high = np.reshape(found.box, (2, 2)) * size - 0.5
        ellipse = low + (high - low) * (1 + np.column_stack([np.cos(angles), np.sin(angles)])) / 2
        box, mask = _box(self.source_camera, self.camera.rays(ellipse) @ self.from_source), found.coarse_mask
        mask = None if mask is None else self.over_source(mask, mask.shape)
        return replace(found, box=tuple(box.tolist()), coarse_mask=mask)

    def over_source(self, values: Array, shape: Sequence[int]) -> Array:
        """Values that lie over this picture, on a grid of that shape over the source."""
        grid = self.source_camera.resized(shape[1], shape[0])
        return _remapped(values.astype(np.float32), self.camera, self.from_source.T, grid, cv2.INTER_LINEAR)


def levelled(source: Picture, camera: Camera, up: Array) -> Aimed:
    """All of the frame. `up` is in the camera's axes."""
    focal = camera.fx * WHOLE_SIDE / max(camera.width, camera.height)
    return _aimed(source, camera, _level_axes(np.array([0.0, 0, 1]), up), focal, 2 * WHOLE_SIDE)


def close_up(source: Picture, camera: Camera, up: Array, rays: Array, framing: Framing) -> Aimed:
    """Of the thing that lies in these directions."""
    axes = _level_axes(unit(np.percentile(unit(rays), [1, 99], axis=0).mean(axis=0)), up)
    local = rays @ axes.T
    span = np.ptp(local[:, :2] / local[:, 2:], axis=0).max() + 1e-6
    longest = framing.most_zoom * camera.fx * max(1, SMALL_SIDE / max(camera.width, camera.height))
    focal = max(min(framing.fill * CLOSE_UP_SIDE / span, longest), LEAST_FOCAL * CLOSE_UP_SIDE)
    return _aimed(source, camera, axes * [[1 - 2 * framing.mirrored], [1], [1]], focal, CLOSE_UP_SIDE)


def _level_axes(forward: Array, up: Array) -> Array:
    right = np.cross(forward, up)
    right = unit(right if np.linalg.norm(right) > STEEP else np.cross(forward, [0, -1, 0]))
    return np.array([right, np.cross(forward, right), forward])


def _aimed(source: Picture, camera: Camera, axes: Array, focal: float, side: int) -> Aimed:
    """A square, less the margins that the frame does not reach."""
    axes, square = axes.round(3), Camera(side, side, round(focal), round(focal), side / 2, side / 2)
    covered = camera.locate(square.unproject(np.ones((side, side)), 8) @ axes)[2]
    x, y, width, height = (8 * value for value in cv2.boundingRect(covered.view(np.uint8)))
    cut = replace(square, width=width, height=height, cx=square.cx - x, cy=square.cy - y)
    key, load = f"{source.key} {camera} to {cut} by {axes.tolist()}", partial(_drawn, source, camera, axes, cut)
    return Aimed(key, load, sized=True, source=source, source_camera=camera, camera=cut, from_source=axes)


def _drawn(source: Picture, camera: Camera, axes: Array, cut: Camera) -> Image.Image:
    image = source.load().convert("RGB").reduce(max(1, round(camera.fx / cut.fx)))
    # The corners are black. Grey is what DETR's training padded with, and it shifts every box.
    return Image.fromarray(_remapped(np.asarray(image), camera, axes, cut, cv2.INTER_CUBIC))


def _remapped(pixels: Array, old: Camera, new_from_old: Array, new: Camera, how: int) -> Array:
    rays = new.unproject(np.ones((new.height, new.width), np.float32)) @ new_from_old
    x, y = np.moveaxis(old.resized(*pixels.shape[1::-1]).project(rays), -1, 0).astype(np.float32, order="C")
    return cv2.remap(pixels, x, y, how)


def _box(camera: Camera, rays: Array) -> Array:
    shares = (camera.project(rays) + 0.5) / (camera.width, camera.height)
    return np.concatenate([shares.min(axis=0), shares.max(axis=0)]).clip(0, 1)
