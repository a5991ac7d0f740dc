"""What is drawn on the map: walls, footprints, regions, observers, cameras and a route. Each gives its labels."""

from collections.abc import Sequence

import numpy as np

from theodolite.geometry import Array, polygons
from theodolite.geometry.poses import levelled, unit
from theodolite.scene.state import Instance
from theodolite.toolkit.pictures.canvas import GREY, INK, Canvas, Colour
from theodolite.toolkit.pictures.labels import Label
from theodolite.toolkit.pictures.map_layout import Layout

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
    return Label(wall.name, text, layout.pixels(wall.box.centre), GREY, (np.inf, np.inf))


def draw_thing(canvas: Canvas, layout: Layout, thing: Instance, text: str, colour: Colour, solid: bool) -> Label:
    at, room, mark = layout.pixels(thing.box.centre), (0.0, 0.0), 0.0
    if thing.box.size.any():
        corners = layout.pixels(footprint(thing))
        room = tuple(np.ptp(corners, axis=0))
        if thing.outline is not None:
            at = corners.mean(axis=0)
            canvas.fill(corners, colour, 0.12)
            _dashed(canvas, corners, colour)
        else:
            if solid:
                canvas.fill(corners, colour, 0.3)
            canvas.line(corners, colour, 2 if min(room) > 14 else 1, closed=True, halo=not solid)
    if thing.axes is not None:
        _draw_facing(canvas, layout.pixels(thing.box.centre), layout.turn @ heading(thing), colour, 18)
        room, mark = (0.0, 0.0), 17
    elif not thing.box.size.any():
        canvas.dot(at, 5, colour)
        mark = 6
    return Label(thing.name, text, at, colour, room, mark)


def draw_cameras(canvas: Canvas, layout: Layout, cameras: Sequence[Instance]) -> list[Label]:
    """The first is drawn on top. Of many, only those that stand clear of the others are labelled."""
    few = len(cameras) <= FEW_CAMERAS
    spots = [layout.pixels(camera.box.centre) for camera in cameras]
    ways = [layout.turn @ heading(camera) for camera in cameras]
    labels: list[Label] = []
    for camera, at, way in zip(cameras, spots, ways, strict=True):
        crowded = sum(np.hypot(*(spots - at).T) < 12) > 1
        if few and crowded:  # turned on one spot: told apart by the way each faces
            canvas.line(np.array([at, at := at + 56 * way]), CAMERA_SLATE, halo=True)
            canvas.pointer(at, way, 12, CAMERA_SLATE)
        if few or all(np.hypot(*(label.at - at)) > 48 for label in labels):
            text = camera.name.removeprefix("camera:")
            labels.append(Label(camera.name, text, at, CAMERA_SLATE, mark=10, minor=bool(labels) and not few))
    named = {label.name for label in labels}
    for camera, at, way in sorted(zip(cameras, spots, ways, strict=True), key=lambda each: each[0].name in named):
        if camera.name not in named:
            canvas.pointer(at, way, 8, (140, 150, 170))
        elif few and sum(np.hypot(*(spots - at).T) < 12) > 1:
            canvas.dot(at, 4, CAMERA_SLATE)
        else:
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
