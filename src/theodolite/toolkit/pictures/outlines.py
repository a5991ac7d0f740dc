"""Marks a thing in a frame: its mask's outline, or else its box."""

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import invert, transform
from theodolite.scene.frames import depth_frames, depth_map, frame_at, mask_of
from theodolite.scene.state import Instance
from theodolite.scene.store import Draft
from theodolite.toolkit.pictures.canvas import WHITE, Canvas, Colour
from theodolite.toolkit.pictures.labels import Label
from theodolite.toolkit.pictures.projecting import clipped, samples, view_planes


def frames_showing(scene: Draft, things: list[Instance]) -> dict[str, list[int]]:
    """By name. For what no frame is on record for, such as a wall or a stated point, the depth is asked."""
    known = {
        thing.name: sorted(set(thing.frames) or {view.frame for view in thing.views})
        for thing in things
        if thing.source != "camera" and (thing.frames or thing.views or thing.source == "import")
    }
    rest = {thing.name: (thing.group, samples(scene, thing)) for thing in things if thing.name not in known}
    found: dict[str, list[int]] = {name: [] for name in rest}
    for number in depth_frames(scene) if rest else ():
        view = depth_map(scene, number)
        for name, (group, points) in rest.items():
            sight = view.sight(points)
            if group == scene.state.frames[number].group and (sight.inside & ~sight.hidden).mean() > 0.05:
                found[name].append(number)
    return {thing.name: (known | found)[thing.name] for thing in things}


def draw_outline(scene: Draft, canvas: Canvas, number: int, thing: Instance, text: str, colour: Colour) -> Label | None:
    """None if nothing of it falls in the frame."""
    masks = [mask_of(scene, view) for view in thing.views if view.frame == number]
    drawn = _draw_mask(canvas, np.logical_or.reduce(masks), colour) if masks else None
    at, room = drawn or _draw_box(scene, canvas, number, thing.at(number), colour) or (None, (0, 0))
    return None if at is None else Label(thing.name, text, at, colour, (room[0] / 2, room[1] / 2))


def _draw_mask(canvas: Canvas, mask: Array, colour: Colour) -> tuple[Array, Array] | None:
    contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not contours:
        return None
    factor = np.array([canvas.width, canvas.height]) / mask.shape[::-1]
    left, top, width, height = cv2.boundingRect(np.vstack(contours))
    part = mask[top : top + height, left : left + width].view(np.uint8)
    (x0, y0), (x1, y1) = np.rint(np.array([[left, top], [left + width, top + height]]) * factor).astype(int)
    if (under := canvas.pixels[y0:y1, x0:x1]).size:
        tinted = cv2.transform(under, np.column_stack([0.75 * np.eye(3), 0.25 * np.array(colour)]))
        under[:] = cv2.copyTo(
            tinted, cv2.resize(part, under.shape[1::-1], interpolation=cv2.INTER_NEAREST), under.copy()
        )
    for contour in contours:
        if len(contours) == 1 or len(contour) > 4 or cv2.contourArea(contour) > 9:
            points = cv2.approxPolyDP(contour, 0.7 / factor[0], True)[:, 0]
            canvas.line((points + 0.5) * factor - 0.5, colour, 2, closed=True, halo=True)
    deepest = cv2.minMaxLoc(cv2.distanceTransform(np.pad(part, 1), cv2.DIST_L2, 3))[3]
    return (np.add(deepest, (left, top)) - 0.5) * factor - 0.5, factor * (width, height)


def _draw_box(scene: Draft, canvas: Canvas, number: int, thing: Instance, colour: Colour) -> tuple[Array, Array] | None:
    frame = frame_at(scene, number)
    if frame.camera is None or frame.world_from_camera is None:
        return None
    camera, camera_from_world = frame.camera.resized(canvas.width, canvas.height), invert(frame.world_from_camera)
    edges = thing.box.edges()
    if thing.outline is not None:
        corners = np.pad(thing.outline, ((0, 0), (0, 1)))
        edges = np.stack([corners, np.roll(corners, 1, axis=0)], axis=1)
    planes, local = view_planes(camera), transform(camera_from_world, edges)
    lines = [camera.project(line) for line in (clipped(edge, planes) for edge in local) if len(line)]
    points = samples(scene, thing)
    rows, columns, inside = camera.locate(transform(camera_from_world, points))
    if frame.depth and (unhidden := inside & ~depth_map(scene, number).sight(points).hidden).any():
        inside = unhidden
    pixels = np.column_stack([columns, rows])[inside].astype(float)
    if not len(pixels):
        return None
    for line in lines:
        canvas.line(line, WHITE, 3)
    for line in lines:
        canvas.line(line, colour, 2)
    if not thing.box.size.any():
        canvas.dot(pixels[0], 5, colour)
    return pixels.mean(axis=0), np.ptp(pixels, axis=0)
