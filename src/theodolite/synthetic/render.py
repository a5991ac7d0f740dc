"""Renders a room's colour, exact depth and thing ids from one pose."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.synthetic.lighting import Lighting
from theodolite.synthetic.materials import GAMMA, sample, tile
from theodolite.synthetic.model import Room
from theodolite.synthetic.parts import Part
from theodolite.synthetic.raycast import cast, dot, normals, pixel_grid

_SUBPIXELS = np.array([[-0.15, -0.4], [0.4, -0.15], [-0.4, 0.15], [0.15, 0.4]], np.float32)
_BATCH = 1 << 14  # points lit at a time: small enough to stay in the processor's cache
_lighting = lru_cache(maxsize=2)(Lighting)


@dataclass(frozen=True, eq=False)
class View:
    colour: Array  # RGB uint8
    depth: Array  # float32 metres along z, at pixel centres; 0 where a ray meets nothing
    ids: Array  # index into room.things; -1 for floor, walls and ceiling


def render(room: Room, world_from_camera: Array, camera: Camera) -> View:
    parts = [*room.shell, *(part for thing in room.things for part in thing.parts)]
    owners = [-1] * len(room.shell) + [i for i, thing in enumerate(room.things) for _ in thing.parts]
    shape = camera.height, camera.width

    def trace(pixels: Array) -> tuple[Array, Array, Array]:
        depth, index = cast(parts, world_from_camera, camera, pixels)
        depth[index < 0] = 0
        rays = world_from_camera[:3, :3].astype(np.float32) @ camera.rays(pixels).T
        return _colour(parts, _lighting(room), world_from_camera[:3, 3:], rays, depth, index), depth, index

    pixels = pixel_grid(camera)
    colour, depth, index = trace(pixels)
    edges = np.flatnonzero(_edges(index.reshape(shape), colour[1].reshape(shape)))
    if len(edges):
        extra, _, _ = trace((pixels[edges, None] + _SUBPIXELS).reshape(-1, 2))
        colour[:, edges] = (colour[:, edges] + sum(extra[:, i::4] for i in range(4))) / 5
    ids = np.array([*owners, -1], np.int32)[index]
    return View(_develop(colour.reshape(3, *shape)), depth.reshape(shape), ids.reshape(shape))


def _colour(parts: list[Part], lighting: Lighting, eye: Array, rays: Array, depth: Array, index: Array) -> Array:
    """Linear colour (3, n) of what each ray meets. The work is done with the rays sorted by part."""
    order = np.argsort(index, kind="stable")
    index, rays = index[order], rays.take(order, axis=1)
    points = eye.astype(np.float32) + rays * depth[order]
    facing, albedo = np.zeros_like(points), np.zeros_like(points)
    starts = np.searchsorted(index, np.arange(len(parts) + 1, dtype=index.dtype))
    for i in np.flatnonzero(np.diff(starts)):
        span, pose = slice(starts[i], starts[i + 1]), parts[i].world_from_part.astype(np.float32)
        own = pose[:3, :3].T @ (points[:, span] - pose[:3, 3:])
        outward = normals(parts[i], own)
        facing[:, span], albedo[:, span] = pose[:3, :3] @ outward, _albedo(parts[i], own, outward)
    gloss = np.array([part.material.gloss for part in parts] + [0], np.float32)[index]
    glows = np.array([part.material.glows for part in parts] + [True])[index]
    for start in range(0, len(index), _BATCH):
        span = slice(start, start + _BATCH)
        to_eye = rays[:, span] / -np.sqrt(dot(rays[:, span], rays[:, span]))
        lit = lighting.shade(points[:, span], facing[:, span], to_eye, albedo[:, span], gloss[span])
        np.copyto(albedo[:, span], lit, where=~glows[span])
    unsorted = np.empty_like(order)
    unsorted[order] = np.arange(len(order))
    return albedo.take(unsorted, axis=1)


def _albedo(part: Part, points: Array, outward: Array) -> Array:
    """The part's own colour at points in its axes. The pattern runs along the longer side of each face."""
    material, pattern = part.material, tile(part.material.pattern)
    last = len(pattern) - 1
    if material.repeat is None:
        u, v = (1 + points[0] / float(part.half[0])) * last / 2, (1 - points[2] / float(part.half[2])) * last / 2
    else:
        short, middle, long = np.argsort(part.half)
        on_end = np.abs(outward[long]) > 0.7
        u = np.where(on_end, points[middle], points[long])
        v = np.where(on_end | (np.abs(outward[middle]) > 0.7), points[short], points[middle])
        shift = float(part.world_from_part[:3, 3].sum())  # so that like parts differ
        u, v = ((w + shift) / material.repeat for w in (u, v))
        u, v = ((w - np.floor(w)) * len(pattern) for w in (u, v))
    return sample(pattern, u, v) * (np.array(material.colour, np.float32)[:, None] / 255) ** GAMMA


def _edges(index: Array, brightness: Array) -> Array:
    """The pixels worth more rays: those beside another part of a different brightness."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    contrast = cv2.morphologyEx(np.sqrt(np.abs(brightness)), cv2.MORPH_GRADIENT, cross)
    return (cv2.morphologyEx(index, cv2.MORPH_GRADIENT, cross) > 0) & (contrast > 0.06)


def _develop(colour: Array) -> Array:
    """Linear colour (3, rows, columns) as a camera would record it: slightly soft, with highlights rolled off."""
    linear = cv2.GaussianBlur(cv2.merge(list(np.maximum(colour, 0))), (3, 3), 0.45)
    rolled = linear / np.sqrt(1 + 0.55 * linear * linear)
    return cv2.convertScaleAbs(cv2.pow(rolled, 1 / GAMMA), alpha=255)
