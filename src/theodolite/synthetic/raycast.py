"""Finds the first part along each pixel's ray.

Vectors here are float32 with their three coordinates on the first axis, which numpy handles fastest.
"""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert
from theodolite.synthetic.parts import Part

_NEAR = 0.02
_CORNERS = np.array(list(product((-1, 1), repeat=3)))
_EDGES = np.array([pair for pair in combinations(range(8), 2) if (pair[0] ^ pair[1]).bit_count() == 1])


def pixel_grid(camera: Camera) -> Array:
    """Every pixel (n, 2), row by row."""
    columns, rows = np.meshgrid(np.arange(camera.width), np.arange(camera.height))
    return np.stack([columns.ravel(), rows.ravel()]).astype(np.float32).T


def cast(parts: Sequence[Part], world_from_camera: Array, camera: Camera, pixels: Array) -> tuple[Array, Array]:
    """The depth and the index of the part behind each pixel (n, 2), or inf and -1. Pixels are in order of rows."""
    rays = np.ascontiguousarray(camera.rays(pixels).T, dtype=np.float32)
    depth = np.full(len(pixels), np.inf, np.float32)
    index = np.full(len(pixels), -1, np.int16)
    camera_from_parts = invert(world_from_camera) @ np.array([part.world_from_part for part in parts])
    low, high, nearest = _outlines(camera_from_parts, np.array([part.half for part in parts]))
    # A ray's y does not quite follow the order of rows, so the search runs on its running extremes.
    starts = np.searchsorted(np.maximum.accumulate(rays[1]), low[:, 1])
    stops = np.searchsorted(np.minimum.accumulate(rays[1, ::-1])[::-1], high[:, 1], side="right")
    in_view = (starts < stops) & (low[:, 0] <= rays[0].max()) & (high[:, 0] >= rays[0].min())
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        for i in sorted(np.flatnonzero(in_view).tolist(), key=nearest.__getitem__):
            rows = slice(starts[i], stops[i])
            x = rays[0, rows]
            chosen = np.flatnonzero((x >= low[i, 0]) & (x <= high[i, 0]) & (depth[rows] > nearest[i])) + starts[i]
            if not len(chosen):
                continue
            rotation = camera_from_parts[i, :3, :3].T.astype(np.float32)
            origin = (-rotation @ camera_from_parts[i, :3, 3:]).astype(np.float32)
            reached = _ENTER[parts[i].shape](parts[i], origin, rotation @ rays.take(chosen, axis=1))
            closer = (reached > 0) & (reached < depth[chosen])
            chosen = chosen[closer]
            depth[chosen], index[chosen] = reached[closer], i
    return depth, index


def normals(part: Part, points: Array) -> Array:
    """Outward unit normals at points (3, n) on a part's surface, both in the part's own axes."""
    half = part.half.astype(np.float32)[:, None]
    if part.shape == "box":
        outward = np.copysign(np.maximum(np.abs(points) - half + max(part.rounding, 5e-4), 0), points)
    elif part.shape == "cone":
        outward = points.copy()
        outward[2] = np.hypot(points[0], points[1]) * (part.radii[0] - part.radii[1]) / (2 * half[2])
        outward[:2, np.abs(points[2]) > half[2] - 1e-4] = 0
        outward[2] = np.where(np.abs(points[2]) > half[2] - 1e-4, points[2], outward[2])
    else:
        outward = points / half**2
    return outward / np.sqrt(dot(outward, outward) + 1e-20)


def dot(a: Array, b: Array) -> Array:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _outlines(camera_from_parts: Array, halves: Array) -> tuple[Array, Array, Array]:
    """Each part's rectangle on the plane at depth 1 and its least depth, from its box cut off just before the lens."""
    corners = (_CORNERS * halves[:, None]) @ camera_from_parts[:, :3, :3].mT + camera_from_parts[:, None, :3, 3]
    a, b = corners[:, _EDGES[:, 0]], corners[:, _EDGES[:, 1]]
    crosses = (a[..., 2] > _NEAR) != (b[..., 2] > _NEAR)
    share = (_NEAR - a[..., 2]) / np.where(crosses, b[..., 2] - a[..., 2], 1)
    points = np.concatenate([corners, a + share[..., None] * (b - a)], axis=1)
    ahead = np.concatenate([corners[..., 2] > _NEAR, crosses], axis=1)[..., None]
    flat = points[..., :2] / np.where(ahead, points[..., 2:], 1)
    low, high = np.where(ahead, flat, np.inf).min(axis=1), np.where(ahead, flat, -np.inf).max(axis=1)
    return low.astype(np.float32), high.astype(np.float32), corners[..., 2].min(axis=1).astype(np.float32)


# Each of these gives the multiple of each ray at which it enters the part, or NaN.


def _enter_box(part: Part, origin: Array, rays: Array) -> Array:
    half = part.half.astype(np.float32)[:, None]
    inverse = 1 / (rays + np.float32(1e-12))
    facing = np.copysign(half, inverse)
    enter, leave = ((-facing - origin) * inverse).max(axis=0), ((facing - origin) * inverse).min(axis=0)
    enter[enter > leave] = np.nan
    if not part.rounding:
        return enter
    # The distance to a convex solid is convex along a ray, so Newton's steps approach the surface without passing it.
    core = half - part.rounding
    active = np.flatnonzero(enter > 0)
    for _ in range(12):
        along = rays.take(active, axis=1)
        points = origin + along * enter[active]
        outside = points - np.minimum(np.maximum(points, -core), core)
        distance = np.sqrt(dot(outside, outside))
        away = distance > part.rounding + 2e-5
        if not away.any():
            break
        closing = -dot(outside, along) / distance
        active, step = active[away], ((distance - part.rounding) / closing)[away]
        enter[active] += np.where(step > 0, step, np.nan)
    return enter


def _enter_cone(part: Part, origin: Array, rays: Array) -> Array:
    # Starting from the ray's closest approach keeps thin, distant rods within float32's precision.
    start = -dot(origin, rays) / dot(rays, rays)
    x, y, z = origin + rays * start
    half, middle = float(part.half[2]), float(sum(part.radii)) / 2
    slope = float(part.radii[1] - part.radii[0]) / (2 * half)
    radius, widening = middle + slope * z, slope * rays[2]
    a = rays[0] ** 2 + rays[1] ** 2 - widening**2
    b = x * rays[0] + y * rays[1] - radius * widening
    side = (-b - np.sqrt(b * b - a * (x * x + y * y - radius**2))) / a
    end = (-np.copysign(np.float32(half), rays[2]) - z) / rays[2]
    on_end = np.hypot(x + end * rays[0], y + end * rays[1]) <= radius + end * widening
    return start + np.where(on_end, end, np.where(np.abs(z + side * rays[2]) <= half, side, np.nan))


def _enter_ellipsoid(part: Part, origin: Array, rays: Array) -> Array:
    half = part.half.astype(np.float32)[:, None]
    origin, rays = origin / half, rays / half
    speed = dot(rays, rays)
    start = -dot(origin, rays) / speed
    closest = origin + rays * start
    return start - np.sqrt((1 - dot(closest, closest)) / speed)


_ENTER = {"box": _enter_box, "cone": _enter_cone, "ellipsoid": _enter_ellipsoid}
