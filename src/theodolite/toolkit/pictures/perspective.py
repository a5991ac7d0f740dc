"""Renders the floor's grid, the cloud and solid boxes from an eye."""

from collections.abc import Iterable

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert, transform
from theodolite.toolkit.pictures import splats
from theodolite.toolkit.pictures.canvas import INK, Canvas, Colour, blank
from theodolite.toolkit.pictures.projecting import FACES, clipped, view_planes

WIDE_DEG = 100
_FOCAL = 600 / np.tan(np.radians(WIDE_DEG / 2))
CAMERA = Camera(1200, 800, _FOCAL, _FOCAL, 599.5, 399.5)
_COARSE = CAMERA.resized(480, 320)  # as fine as the cloud is
_SPLATS = (3, 5, 7, 11, 17, 27, 41)  # widths in its pixels
_BLURS = (((0,), 0.6), ((1,), 1.0), ((2,), 1.6), ((3, 4), 2.8), ((5, 6), 6.0))  # of the colours, by splat
_LIGHT = np.array([0.35, 0.5, 0.79])


class Rendering:
    def __init__(self, world_from_eye: Array) -> None:
        self.eye, self.eye_from_world = world_from_eye[:3, 3], invert(world_from_eye)
        self.canvas = Canvas(blank(CAMERA.width, CAMERA.height))
        self.depth: Array = np.full((CAMERA.height, CAMERA.width), splats.FAR)

    def draw_floor(self, step: float) -> None:
        """A grid round the eye, square to its heading."""
        right = self.eye_from_world[0, :3] * (1, 1, 0)
        if self.eye[2] <= 0 or not right.any():
            return
        right /= np.linalg.norm(right)
        lines = np.array([[(n, -12), (n, 12)] for n in range(-12, 13)]) * step
        lines = np.vstack([lines, lines[..., ::-1]]) @ np.array([right, [-right[1], right[0], 0]]) + self.eye * (
            1,
            1,
            0,
        )
        seen = (clipped(line, view_planes(CAMERA)) for line in transform(self.eye_from_world, lines))
        ends = [np.unique(line.round(6), axis=0)[[0, -1]] for line in seen if len(line)]
        self.canvas.faint_lines(CAMERA.project(np.reshape(ends, (-1, 2, 3))), INK, 0.16)

    def draw_cloud(self, points: Array, colours: Array, spacing: float) -> None:
        """Each point hides what is behind it over a square as wide as the gap to its neighbours."""
        shape, pose = (_COARSE.height, _COARSE.width), self.eye_from_world.astype(np.float32)
        x, y, z = pose[:3, :3] @ points + pose[:3, 3:]
        across, down = np.float32(0.499 * shape[1] / _COARSE.fx), np.float32(0.499 * shape[0] / _COARSE.fy)
        inside = np.flatnonzero((z > 8 * spacing) & (np.abs(x) < across * z) & (np.abs(y) < down * z))
        z, focal = z[inside], np.float32(_COARSE.fx)
        x, y = x[inside] / z * focal + shape[1] / 2, y[inside] / z * focal + shape[0] / 2
        level = np.searchsorted(np.array(_SPLATS[:-1], np.float32), 1.5 * spacing * focal / z)
        depth = np.full(shape, splats.FAR)
        for number, width in enumerate(_SPLATS):
            if len(own := np.flatnonzero(level == number)):
                front = splats.nearest(x[own], y[own], z[own], shape)
                front = cv2.erode(front, np.ones((width + 2,) * 2, np.uint8))
                np.minimum(depth, cv2.dilate(front, np.ones(((width + 1) // 4 * 2 + 1,) * 2, np.uint8)), out=depth)
        shown = np.flatnonzero(z <= 1.06 * depth[y.astype(np.intp), x.astype(np.intp)] + 4 * spacing)
        sums = np.zeros((*shape, 4), np.float32)
        for levels, blur in _BLURS:
            if len(own := shown[np.isin(level[shown], levels)]):
                part = splats.summed(x[own], y[own], colours.take(inside[own], axis=0), shape)
                sums += cv2.GaussianBlur(part, (2 * round(2 * blur) + 1,) * 2, blur)
        cover = splats.closed(depth < splats.FAR, 4)
        self.canvas.pixels = splats.laid_over(self.canvas.pixels, splats.blended(sums, 4), cover)
        self.depth = cv2.resize(depth, (CAMERA.width, CAMERA.height), interpolation=cv2.INTER_NEAREST)

    def draw_boxes(self, boxes: Iterable[tuple[Box, Colour]]) -> None:
        nearness, faces = 1 / self.depth, np.zeros(self.depth.shape, np.uint16)
        paints, planes = [np.zeros(3)], view_planes(CAMERA)
        for box, colour in boxes:
            corners = transform(self.eye_from_world, box.corners())
            if not (corners @ planes >= 0).any(axis=0).all():
                continue
            local = box.local(self.eye)
            for axis in np.flatnonzero(np.abs(local) > box.size / 2):
                outline = clipped(corners[FACES[2 * axis + (local[axis] > 0)]], planes)
                if len(outline) >= 3 and len(paints) < 2**16:
                    normal = box.axes[:, axis] * np.sign(local[axis])
                    plane = self.eye_from_world[:3, :3] @ normal / (box.size[axis] / 2 - abs(local[axis]))
                    _fill(nearness, faces, CAMERA.project(outline), plane, len(paints))
                    paints.append((0.5 * np.array(colour) + 127) * (0.85 + 0.2 * normal @ _LIGHT))
        if len(paints) > 1:
            painted = np.array(paints).clip(0, 255).astype(np.uint8).take(faces, axis=0)
            pixels = cv2.copyTo(painted, (faces > 0).view(np.uint8), self.canvas.pixels)
            edges = cv2.morphologyEx(faces, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
            shade = cv2.GaussianBlur(edges.view(np.uint8) * np.uint8(90), (3, 3), 0.7)
            self.canvas.pixels, self.depth = cv2.subtract(pixels, cv2.merge([shade] * 3)), 1 / nearness


def _fill(nearness: Array, faces: Array, outline: Array, plane: Array, number: int) -> None:
    """Marks the face's pixels where it is the nearest yet. Along a ray, one over its depth is `plane` dot the ray."""
    corners = np.rint(outline * 16).astype(np.int32)
    left, top = np.maximum(corners.min(axis=0) // 16, 0)
    right, bottom = np.minimum(corners.max(axis=0) // 16 + 2, (CAMERA.width, CAMERA.height))
    if left >= right or top >= bottom:
        return
    covered = np.zeros((bottom - top, right - left), np.uint8)
    cv2.fillConvexPoly(covered, corners - np.array([16 * left, 16 * top], np.int32), 1, cv2.LINE_8, 4)
    across = ((np.arange(left, right) - CAMERA.cx) * (plane[0] / CAMERA.fx) + plane[2]).astype(np.float32)
    own = across + ((np.arange(top, bottom) - CAMERA.cy) * (plane[1] / CAMERA.fy)).astype(np.float32)[:, None]
    wins = covered.view(bool) & (own > nearness[top:bottom, left:right] * np.float32(1.0001))
    np.copyto(nearness[top:bottom, left:right], own, where=wins)
    np.copyto(faces[top:bottom, left:right], np.uint16(number), where=wins)
