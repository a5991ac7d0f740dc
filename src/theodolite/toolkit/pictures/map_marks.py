"""What is drawn on the map: walls, footprints, regions, observers, cameras and a route."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from theodolite.geometry import Array, polygons
from theodolite.geometry.poses import levelled, unit
from theodolite.scene.state import Instance
from theodolite.toolkit.pictures.canvas import GREY, INK, Canvas, Colour
from theodolite.toolkit.pictures.labels import SMALL, Label
from theodolite.toolkit.pictures.map_layout import Layout
from theodolite.toolkit.pictures.things import is_solid

CAMERA_SLATE, ROUTE_ORANGE = (52, 64, 88), (240, 110, 0)
FEW_CAMERAS = 12


def footprint(thing: Instance) -> Array:
    return polygons.hull(thing.box.corners()[:, :2]) if thing.outline is None else thing.outline


def heading(thing: Instance) -> Array:
    assert thing.axes is not None
    return levelled(thing.axes)[:2, 2]


def draw_wall(canvas: Canvas, layout: Layout, wall: Instance, text: str) -> Label:
    half = wall.box.axes[:, 0] * wall.box.size[0] / 2
    canvas.line(layout.pixels(wall.box.centre + np.array([-half, half])), INK, 3, halo=True)
    spots = layout.pixels(wall.box.centre + np.outer([0, 0.3, -0.3, 0.6, -0.6], half))
    return Label(wall.name, text, spots[0], GREY, (np.inf, np.inf), also_at=spots[1:])


def draw_footprints(
    canvas: Canvas, layout: Layout, things: Sequence[Instance], colours: dict[str, Colour], has_cloud: bool
) -> dict[str, tuple[Array, Array]]:
    """By name: the footprint's corners, and spots on it that no smaller one claims, the most central first."""
    shapes = [(thing, layout.pixels(footprint(thing))) for thing in things if thing.box.size.any()]
    shapes.sort(key=lambda shape: (shape[0].outline is None, -abs(polygons.area(shape[1]))))
    for thing, corners in shapes:
        colour, solid = colours[thing.name], is_solid(thing, has_cloud)
        if solid or not has_cloud:
            canvas.fill(corners, colour, 0.3 if solid else 0.12)
        if thing.outline is not None:
            _dashed(canvas, corners, colour)
        else:
            canvas.line(corners, colour, 2 if np.ptp(corners, axis=0).min() > 14 else 1, closed=True, halo=not solid)
    claimed, found = np.zeros((canvas.height, canvas.width), np.uint8), {}
    for thing, corners in reversed(shapes):
        middle = corners.mean(axis=0)
        rim = np.vstack([corners, (corners + np.roll(corners, 1, axis=0)) / 2])
        spots = np.vstack([middle, *(middle + share * (rim - middle) for share in (0.3, 0.55, 0.8))])
        free = claimed[spots[:, 1].astype(int), spots[:, 0].astype(int)] == 0
        found[thing.name] = corners, spots[free] if free.any() else spots[:1]
        cv2.fillConvexPoly(claimed, np.rint(corners).astype(np.int32), 1)
    return found


def mark_thing(
    canvas: Canvas, layout: Layout, thing: Instance, text: str, colour: Colour, shape: tuple[Array, Array] | None
) -> Label:
    """Draws its facing or its point, if it has one. `shape` is what `draw_footprints` gave for it."""
    at = layout.pixels(thing.box.centre)
    if thing.axes is not None:
        _draw_facing(canvas, at, layout.turn @ heading(thing), colour, 18)
        return Label(thing.name, text, at, colour, mark=14)
    if shape is None:
        canvas.dot(at, 5, colour)
        return Label(thing.name, text, at, colour, mark=6)
    corners, spots = shape
    room = tuple(np.ptp(corners, axis=0))
    return Label(thing.name, text, at if max(room) < SMALL else spots[0], colour, room, also_at=spots[1:])


def draw_cameras(canvas: Canvas, layout: Layout, cameras: Sequence[Instance]) -> list[Label]:
    """Of many, only the first and those that stand well apart are labelled."""
    few = len(cameras) <= FEW_CAMERAS
    spots = layout.pixels(np.reshape([camera.box.centre for camera in cameras], (-1, 3)))
    labels: list[Label] = []
    named = []
    for camera, at in zip(cameras, spots, strict=True):
        way = layout.turn @ heading(camera)
        if few and (np.hypot(*(spots - at).T) < 12).sum() > 1:  # turned on one spot: told apart by their facings
            canvas.line(np.array([at, at + 64 * way]), CAMERA_SLATE)
            canvas.dot(at, 4, CAMERA_SLATE)
            at = at + 64 * way
        if few or all(math.dist(label.at, at) > 90 for label in labels):
            text = camera.name.removeprefix("camera:")
            labels.append(Label(camera.name, text, at, CAMERA_SLATE, mark=10, minor=bool(labels) and not few))
            named.append((at, way))
        else:
            canvas.pointer(at, way, 8, (140, 150, 170))
    for at, way in reversed(named):
        canvas.pointer(at, way, 13, CAMERA_SLATE)
    return labels


def draw_route(canvas: Canvas, layout: Layout, path: Array) -> None:
    points = layout.pixels(path)
    canvas.line(points, ROUTE_ORANGE, 3, halo=True)
    canvas.dot(points[0], 5, ROUTE_ORANGE)
    if moved := [step for step in np.diff(points, axis=0) if step.any()]:
        canvas.pointer(points[-1] - 14 * unit(moved[-1]), unit(moved[-1]), 18, ROUTE_ORANGE)
        canvas.keep_clear(points[-1] - 8 * unit(moved[-1]), 10)


def _draw_facing(canvas: Canvas, at: Array, way: Array, colour: Colour, length: float) -> None:
    angles = np.arctan2(way[1], way[0]) + np.radians(np.linspace(-32, 32, 9))
    canvas.fill(np.vstack([at, at + 4 * length * np.column_stack([np.cos(angles), np.sin(angles)])]), colour, 0.25)
    canvas.pointer(at, way, length, colour)


def _dashed(canvas: Canvas, corners: Array, colour: Colour) -> None:
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        stops = np.linspace(start, end, 2 * max(1, round(float(np.linalg.norm(end - start)) / 18)))
        for dash in stops.reshape(-1, 2, 2):
            canvas.line(dash, colour, 2)
