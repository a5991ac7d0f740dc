"""A back end's placements to a scene: each group brought to a room's size, levelled, fused and given its scale."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import stretched
from theodolite.perception.plan.survey import survey
from theodolite.perception.reconstruct import fusion
from theodolite.perception.reconstruct.da3.metric import model_scale
from theodolite.perception.reconstruct.decoding import resized
from theodolite.perception.reconstruct.estimate import Estimate, Group, Progress, Source
from theodolite.perception.reconstruct.gravity import level_world
from theodolite.perception.reconstruct.sensor import SENSOR_SCALE
from theodolite.perception.reconstruct.surfels import Surfels, surfels
from theodolite.perception.reconstruct.up.combine import Up, View, find_up
from theodolite.perception.threads import in_threads
from theodolite.scene.moving import move_world
from theodolite.scene.state import Frame, Ground, Scale, SceneState
from theodolite.scene.store import Draft

# The median depth in a room. Tolerances are set for rooms, so other places are worked on as if they were one.
ROOM_DEPTH_M, ROOM_DEPTHS_M = 2.0, (0.7, 5.0)


def assemble(
    scene: Draft, frames: Sequence[Frame], sources: Sequence[Source], estimate: Estimate, progress: Progress
) -> list[str]:
    """Replaces the scene's state, and gives notes. Groups are numbered from the one with most depth."""
    scene.state, notes = SceneState(tuple(frames)), list[str]()
    groups = sorted(estimate.groups, key=lambda group: (-len(_maps(group)), -len(group), min(group)))
    telling, turns = [], [0]
    for number, group in enumerate(groups):
        progress("Finding up and the floor")
        scene.focus_on(number)
        group, scale = _sized(group, estimate)
        surface = surfels(list(_maps(group).values()))
        up = _up(group, sources, surface, estimate, metric=scale.source != "none" and scale.input_factor == 1)
        if not number:
            turns.append(up.turn)
        elif up.turn not in turns:  # a few views of a ceiling look like a floor upside down
            up = Up(up.direction, 90.0, [])
        group, ground = _levelled(group, surface, up, exact=estimate.exact)
        notes += [f"For the views tied to f{min(group)}: {doubt}" if len(groups) > 1 else doubt for doubt in up.notes]
        maps = _maps(group)
        colours = [resized(sources[frame].colour, view.depth.shape) for frame, view in maps.items()]
        progress("Fusing the frames")
        cloud = scene.blobs.add_array(fusion.fuse(list(maps.values()), colours)) if maps else None
        placed = tuple(in_threads(partial(_placed, scene, group, number), range(len(frames))))
        scene.state = replace(scene.state, frames=placed, cloud=cloud, ground=ground, scale=scale)
        scene.state = replace(scene.state, plan=survey(scene))
        if scale.input_factor != 1:
            move_world(scene, np.eye(4), scale.input_factor)
        if maps:
            telling.append((len(maps), [list(maps)[i] for i in fusion.key_frames(list(maps.values()), colours)]))
    scene.focus_on(0)
    # A sensor's frames without depth lie between others that have it; photos without may show what no other does.
    if blind := [number for number, frame in enumerate(scene.state.frames) if not frame.depth and not estimate.exact]:
        spread = np.linspace(0, len(blind) - 1, fusion.FEWEST_KEY_FRAMES)
        telling += [(len(blind), sorted({blind[round(i)] for i in spread}))] * (len(blind) > 0.08 * len(frames))
    scene.state = replace(scene.state, key_frames=_shared_out(telling))
    return notes


def _sized(group: Group, estimate: Estimate) -> tuple[Group, Scale]:
    """The group at a room's size, and its scale, whose `input_factor` is left to bring it to metres."""
    maps = _maps(group)
    if estimate.exact or not maps:
        return group, SENSOR_SCALE if estimate.exact else Scale()
    usual = float(np.median(in_threads(lambda view: np.median(view.depth[view.depth > 0]), maps.values())))
    as_room = ROOM_DEPTH_M / usual
    if not estimate.gauge or not (found := model_scale(estimate.gauge, maps)):
        return _moved(group, np.eye(4), as_room), Scale()
    metres, error = found
    unit = metres if ROOM_DEPTHS_M[0] < usual * metres < ROOM_DEPTHS_M[1] else as_room
    return _moved(group, np.eye(4), unit), Scale("model", error, "model", error, input_factor=metres / unit)


def _up(group: Group, sources: Sequence[Source], surface: Surfels, estimate: Estimate, *, metric: bool) -> Up:
    views = [
        View(sources[frame].colour, one.camera.resized(*sources[frame].colour.shape[1::-1]), one.world_from_camera)
        for frame, one in group.items()
    ]
    return find_up(views, surface, hint=estimate.up_hint, exact=estimate.exact, metric=metric)


def _levelled(group: Group, surface: Surfels, up: Up, *, exact: bool) -> tuple[Group, Ground]:
    maps, poses = _maps(group).values(), np.array([one.world_from_camera for one in group.values()])
    loose = None if exact or not maps else np.vstack([view.sample(40) for view in maps])
    ground = level_world(surface, poses, up, loose)
    return _moved(group, ground.world_from_capture, 1.0), ground


def _moved(group: Group, new_from_old: Array, factor: float) -> Group:
    return {
        frame: replace(
            one,
            world_from_camera=stretched(new_from_old @ one.world_from_camera, factor),
            depth=one.depth if one.depth is None or factor == 1 else one.depth * np.float32(factor),
            trust=one.trust.scaled(factor),
        )
        for frame, one in sorted(group.items())
    }


def _maps(group: Group) -> dict[int, DepthMap]:
    return {
        frame: DepthMap(one.depth, one.camera, one.world_from_camera, one.trust.roughness)
        for frame, one in group.items()
        if one.depth is not None and one.depth.any()
    }


def _placed(scene: Draft, group: Group, group_number: int, number: int) -> Frame:
    frame = scene.state.frames[number]
    if not (one := group.get(number)):
        return frame
    depth = None
    if one.depth is not None and one.depth.any():
        depth = scene.blobs.add_array(np.where(one.depth < 65, one.depth * 1000 + 0.5, 0).astype(np.uint16))
    camera = one.camera.resized(frame.width, frame.height)
    return replace(
        frame, camera=camera, world_from_camera=one.world_from_camera, depth=depth, group=group_number, trust=one.trust
    )


def _shared_out(telling: list[tuple[int, list[int]]]) -> tuple[int, ...]:
    """From each set's size and its key frames: one list, of which every beginning has each set by its size."""
    ranked = [
        ((place + 0.5) / size * bool(place), -size, frame) for size, keys in telling for place, frame in enumerate(keys)
    ]
    most = max(fusion.MOST_KEY_FRAMES, len(telling))
    return tuple(frame for *_, frame in sorted(ranked)[:most])
