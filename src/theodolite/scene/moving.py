"""Moves or rescales everything in the group in focus at once, so that no part is left in the old world."""

from dataclasses import replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import stretched, transform, unit
from theodolite.scene.state import Frame, Instance, Stay
from theodolite.scene.store import Draft


def move_world(scene: Draft, new_from_old: Array, factor: float = 1.0, *, only: int | None = None) -> None:
    """Applies a rigid motion, then scales about the origin. A motion leaves the plan to be made again.

    Groups that are only stated share one world, and all move unless `only` names one.
    """
    state, both = scene.state, np.diag([factor, factor, factor, 1.0]) @ new_from_old
    cloud, ground, north = state.cloud, state.ground, state.north
    groups = {0, *(frame.group for frame in state.frames)}
    groups = set(filter(state.in_focus, groups)) if only is None else {only}
    if cloud:
        records = scene.blobs.array(cloud).copy()
        records["xyz"] = transform(both, records["xyz"])
        cloud = scene.blobs.add_array(records)
    if ground:
        x, y, _ = transform(both, np.array([*ground.pivot, 0]))
        from_capture = both @ ground.world_from_capture
        ground = replace(ground, world_from_capture=from_capture, floor_m=ground.floor_m * factor, pivot=(x, y))
    if north and north.group in groups:
        x, y = unit(new_from_old[:2, :2] @ north.direction)
        north = replace(north, direction=(x, y))

    def moved(instance: Instance) -> Instance:
        return moved_instance(scene, instance, new_from_old, factor) if instance.group in groups else instance

    scene.state = replace(
        state,
        frames=tuple(moved_frame(f, new_from_old, factor) if f.group in groups else f for f in state.frames),
        instances=tuple(map(moved, state.instances)),
        dropped=tuple(map(moved, state.dropped)),
        cloud=cloud,
        ground=ground,
        north=north,
        plan=state.plan.scaled(factor) if state.plan and np.array_equal(new_from_old, np.eye(4)) else None,
        scale=replace(state.scale, factor=state.scale.factor * factor),
    )


def moved_frame(frame: Frame, new_from_old: Array, factor: float = 1.0) -> Frame:
    if frame.world_from_camera is None:
        return frame
    pose = stretched(new_from_old @ frame.world_from_camera, factor)
    return replace(frame, world_from_camera=pose, trust=frame.trust.scaled(factor))


def moved_instance(scene: Draft, instance: Instance, new_from_old: Array, factor: float = 1.0) -> Instance:
    def moved_points(points: str) -> str:
        return scene.blobs.add_array(transform(new_from_old, scene.blobs.array(points)) * np.float32(factor))

    def moved_stay(stay: Stay) -> Stay:
        box, doubt = stay.box.moved(new_from_old, factor), stay.doubt.scaled(factor)
        fit = stay.fit_m and stay.fit_m * factor
        return replace(stay, box=box, points=moved_points(stay.points), doubt=doubt, fit_m=fit)

    outline = instance.outline
    if outline is not None:
        outline = (outline @ new_from_old[:2, :2].T + new_from_old[:2, 3]) * factor
    return replace(
        instance,
        box=instance.box.moved(new_from_old, factor),
        axes=None if instance.axes is None else new_from_old[:3, :3] @ instance.axes,
        points=instance.points and moved_points(instance.points),
        outline=outline,
        doubt=instance.doubt.scaled(factor),
        stays=tuple(map(moved_stay, instance.stays)),
    )
