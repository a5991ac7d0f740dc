"""Finds out whether the colour was taken by another camera than the depth, and if so redraws the depth for it.

The outlines of near objects are edges in both pictures. The colour camera is the one under which the depth's
outlines fall on the colour's edges: it may differ in focal length, in principal point and by a small baseline.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import rigid
from theodolite.perception.threads import in_threads

FRAMES = 12
POINTS_PER_FRAME = 300
BETTER = 1.25  # how much better than the depth's own camera another must fit to be believed


@dataclass(frozen=True)
class ColourCamera:
    """How the colour camera differs from the depth's."""

    zoom: float
    shift: tuple[float, float]  # of the principal point, in focal lengths
    offset_m: tuple[float, float]  # added to a point's x and y in the depth's axes

    def camera(self, depth_camera: Camera) -> Camera:
        fx, fy = depth_camera.fx, depth_camera.fy
        cx, cy = depth_camera.cx + self.shift[0] * fx, depth_camera.cy + self.shift[1] * fy
        return replace(depth_camera, fx=fx * self.zoom, fy=fy * self.zoom, cx=cx, cy=cy)

    def redraw(self, depth_map: DepthMap) -> DepthMap:
        """The depth as the colour camera would have measured it, on a grid no finer than its own so with no gaps."""
        old, depth, shrink = depth_map.camera, depth_map.depth, max(1.0, self.zoom)
        new = self.camera(old).resized(int(old.width / shrink), int(old.height / shrink))
        depth = np.where(depth > 0, depth, np.float32(np.inf))
        across = (np.arange(old.width, dtype=np.float32) - old.cx) / old.fx + np.float32(self.offset_m[0]) / depth
        down = (np.arange(old.height, dtype=np.float32)[:, None] - old.cy) / old.fy + self.offset_m[1] / depth
        # A margin of one pixel collects what falls outside.
        columns = np.clip(across * new.fx + (new.cx + 1.5), 0, new.width + 1).astype(np.int32)
        rows = np.clip(down * new.fy + (new.cy + 1.5), 0, new.height + 1).astype(np.int32)
        nearest = np.full((new.height + 2, new.width + 2), np.inf, np.float32)
        np.minimum.at(nearest.ravel(), (rows * (new.width + 2) + columns).ravel(), depth.ravel())
        nearest[np.isinf(nearest)] = 0
        depth_from_colour = rigid(np.eye(3), -np.array([*self.offset_m, 0]))
        return DepthMap(nearest[1:-1, 1:-1], new, depth_map.world_from_camera @ depth_from_colour)


def find_colour_camera(maps: Sequence[DepthMap], colours: Sequence[Array]) -> ColourCamera | None:
    """None if the two are registered, or nothing shows otherwise. Each colour is on its depth's grid."""
    chosen = [i for i in range(len(maps)) if maps[i].camera == maps[0].camera][:: -(-len(maps) // FRAMES)]
    outlines = in_threads(_outline, [maps[i].depth for i in chosen])
    if sum(map(len, outlines)) < POINTS_PER_FRAME:
        return None
    fit = _Fit(maps[0].camera, outlines, [colours[i] for i in chosen])
    same = np.array([[1.0, 0, 0, 0, 0]])
    coarse = product(np.arange(0.8, 1.21, 0.025), np.arange(-0.04, 0.041, 0.01), np.arange(-0.04, 0.041, 0.01))
    trials = np.array([[*trial, 0, 0] for trial in coarse])
    best = trials[np.argmax(np.concatenate([fit.score(some, every=4) for some in np.array_split(trials, 32)]))]
    moves = np.vstack([np.zeros(5), np.eye(5), -np.eye(5)]) * [0.012, 0.005, 0.005, 0.01, 0.01]
    # A baseline and the opposite shift nearly cancel, so the search must be able to trade one for the other.
    trade = np.array([[0, -0.01 / fit.typical_depth, 0, 0.01, 0], [0, 0, -0.01 / fit.typical_depth, 0, 0.01]])
    moves = np.vstack([moves, trade, -trade])
    for size in (1, 0.5, 0.25):
        for _ in range(8):
            step = int(np.argmax(fit.score(best + size * moves)))
            best = best + size * moves[step]
            if not step:
                break
    own, other = fit.score(np.vstack([same, best]))
    moved = np.median(np.linalg.norm(fit.pixels(best[None]) - fit.pixels(same), axis=0)) / maps[0].camera.fx
    if other < BETTER * own or moved < 0.008:
        return None
    zoom, *rest = map(float, best)
    return ColourCamera(zoom, (rest[0], rest[1]), (rest[2], rest[3]))


def _outline(depth: Array) -> Array:
    """Rows of (row, column, depth, axis) for pixels on the near side of a jump in depth along that axis."""
    found = []
    for axis in (0, 1):
        lines = (depth[::4] if axis else depth.T[::4]).copy()
        known = np.flatnonzero(lines > 0)  # in order along each line, skipping the sensor's shadows
        values, line = lines.take(known), known // lines.shape[1]
        place = known - line * lines.shape[1]
        near = np.minimum(values[1:], values[:-1])
        jump = (np.diff(line) == 0) & (np.diff(place) < lines.shape[1] / 30) & (np.abs(np.diff(values)) > 0.08 * near)
        at = np.flatnonzero(jump) + (values[1:] < values[:-1])[jump]
        where = (line[at] * 4, place[at]) if axis else (place[at], line[at] * 4)
        found.append(np.column_stack([*where, values[at], np.full(len(at), axis)]))
    outline = np.vstack(found)
    return outline[:: max(1, len(outline) // POINTS_PER_FRAME)]


class _Fit:
    def __init__(self, camera: Camera, outlines: list[Array], colours: list[Array]) -> None:
        rows, columns, self.depth, axis = np.vstack(outlines).astype(np.float32).T
        self.camera = camera
        self.typical_depth = float(np.median(self.depth))
        self.x, self.y = (columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy
        self.layer = (2 * np.repeat(np.arange(len(outlines)), list(map(len, outlines))) + axis).astype(np.int32)
        self.edges = np.concatenate(in_threads(_edges, colours))

    def pixels(self, trials: Array, every: int = 1) -> Array:
        zoom, shift_x, shift_y, offset_x, offset_y = trials.astype(np.float32).T[..., None]
        camera, depth = self.camera, self.depth[::every]
        x = (zoom * (self.x[::every] + offset_x / depth) + shift_x) * camera.fx + camera.cx
        y = (zoom * (self.y[::every] + offset_y / depth) + shift_y) * camera.fy + camera.cy
        return np.stack([x, y])

    def score(self, trials: Array, every: int = 1) -> Array:
        """The mean strength of the colour's edges under the outlines, for each trial."""
        x, y = self.pixels(trials, every) / 2 + 0.25
        height, width = self.edges.shape[1:]
        rows, columns = np.clip(y, 0, height - 1).astype(np.int32), np.clip(x, 0, width - 1).astype(np.int32)
        return self.edges.take((self.layer[::every] * height + rows) * width + columns).mean(axis=1)


def _edges(colour: Array) -> list[Array]:
    """Edge strength down and across, at half size, relative to its surroundings so that texture does not attract."""
    small = cv2.resize(colour, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    layers = []
    for dx, dy in ((0, 1), (1, 0)):
        red, green, blue = cv2.split(np.abs(cv2.Sobel(small, cv2.CV_32F, dx, dy)))
        strength = cv2.GaussianBlur(np.sqrt(red + green + blue), (0, 0), small.shape[1] / 320)
        layer = strength / (cv2.blur(strength, (small.shape[1] // 12 | 1,) * 2) + 1)
        layer[:4] = layer[-4:] = layer[:, :4] = layer[:, -4:] = 1  # pictures often have a frame
        layers.append(layer)
    return layers
