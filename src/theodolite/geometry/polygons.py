"""Convex polygons on the floor, as their corners (n, 2) in anticlockwise order."""

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.poses import about_up


def hull(points: Array) -> Array:
    import cv2

    return points[cv2.convexHull((points - points[0]).astype(np.float32), returnPoints=False).ravel()]


def area(outline: Array) -> float:
    return float(_cross(outline, np.roll(outline, -1, axis=0)).sum() / 2)


def filled(outline: Array, across: int) -> Array:
    """Points along the edges, and on a grid of `across` steps each way inside."""
    edges = np.roll(outline, -1, axis=0) - outline
    rim = (outline + np.linspace(0, 1, across, endpoint=False)[:, None, None] * edges).reshape(-1, 2)
    box = smallest_box(outline)
    steps = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, across)] * 2), axis=-1).reshape(-1, 2)
    grid = box.centre[:2] + (steps * box.size[:2]) @ box.axes[:2, :2].T
    return np.vstack([rim, grid[(_cross(edges, grid[:, None] - outline) > 0).all(axis=1)]])


def smallest_box(outline: Array) -> Box:
    """The flat box of least area round the polygon. It lies along one of the edges."""
    edges = np.roll(outline, -1, axis=0) - outline
    boxes = []
    for axes in map(about_up, np.arctan2(edges[:, 1], edges[:, 0])):
        local = outline @ axes[:2]
        low, high = local.min(axis=0), local.max(axis=0)
        boxes.append(Box(axes @ (low + high) / 2, high - low, axes))
    return min(boxes, key=lambda box: (round(box.size[0] * box.size[1], 6), box.size[0] + box.size[1]))


def _cross(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
