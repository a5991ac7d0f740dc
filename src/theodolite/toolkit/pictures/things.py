"""What the map and the observer's view draw of a scene."""

from collections.abc import Iterable

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.reconstruct.fusion import CELL_M
from theodolite.scene.state import Instance, SceneState
from theodolite.scene.store import Draft
from theodolite.toolkit.pictures.canvas import GREY, HUES, Colour, hue

OBSERVER_RED = (208, 32, 48)


def things_in(state: SceneState, group: int, without: Iterable[Instance] = ()) -> list[Instance]:
    """Each object of the group once, under its first name unless another has a facing."""
    gone = {thing.same_as or thing.name for thing in without}
    return [
        thing
        for thing in state.instances
        if thing.group == group
        and (thing.same_as or thing.name) not in gone
        and (thing.same_as is None or thing.axes is not None)
    ]


def colours_of(state: SceneState, walls: Iterable[Instance]) -> dict[str, Colour]:
    """A thing has the same colour on the map and in a view, and another than its neighbours."""
    centres = np.reshape([thing.box.centre[:2] for thing in state.instances], (-1, 2))
    nearest = np.full((HUES, len(centres)), np.inf)  # from each thing to the closest that has each hue so far
    colours = {wall.name: GREY for wall in walls}
    for number, thing in enumerate(state.instances):
        if thing.axes is not None and not thing.box.size.any():
            colours[thing.name] = OBSERVER_RED
            continue
        best = int(nearest[:, number].argmax())
        nearest[best] = np.minimum(nearest[best], np.hypot(*(centres - centres[number]).T))
        colours[thing.name] = hue(best)
    return colours


def cloud_spacing(state: SceneState) -> float:
    return CELL_M * state.scale.factor


def cloud_of(scene: Draft, group: int, without: Iterable[Instance] = ()) -> tuple[Array, Array]:
    """The points (3, n) and their colours (n, 3), less those of some things. What these stand on stays."""
    state = scene.state.focused(group)
    if not state.cloud:
        return np.zeros((3, 0), np.float32), np.zeros((0, 3), np.uint8)
    cloud, spacing = scene.blobs.array(state.cloud), cloud_spacing(state)
    points, colours = np.ascontiguousarray(cloud["xyz"].T), np.ascontiguousarray(cloud["rgb"])
    for box in (thing.box for thing in without if thing.outline is None and thing.box.size.any()):
        local = box.axes.T.astype(np.float32) @ (points - box.centre.astype(np.float32)[:, None])
        inside = (np.abs(local) <= (box.size / 2 + 2.5 * spacing).astype(np.float32)[:, None]).all(axis=0)
        kept = ~inside | (points[2] < box.bottom + min(spacing, box.height / 2))
        points, colours = points.compress(kept, axis=1), colours.compress(kept, axis=0)
    return points, colours


def is_solid(thing: Instance, has_cloud: bool) -> bool:
    """Whether it is drawn as a filled box, because the cloud does not show it."""
    if thing.outline is not None or not thing.box.size.any():
        return False
    return not has_cloud or bool(thing.stays) or (not thing.frames and thing.source != "room")


def camera_heights(state: SceneState) -> list[float]:
    poses = (frame.world_from_camera for frame in state.frames if frame.depth and frame.group == state.focus)
    return [float(pose[2, 3]) for pose in poses if pose is not None]
