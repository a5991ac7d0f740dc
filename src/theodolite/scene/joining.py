"""Makes two groups of frames one, on someone's word for how their worlds lie."""

import math
from dataclasses import replace

import numpy as np

from theodolite.geometry import Array
from theodolite.scene.doubt import STATED, Doubt, Trust
from theodolite.scene.moving import move_world
from theodolite.scene.state import Frame, Instance, Stay
from theodolite.scene.store import Draft

UNKNOWN_UNITS = 0.6  # by how much two groups' units may differ when one has no scale


def join(scene: Draft, group: int, into: int, new_from_old: Array) -> None:
    """All that the first group holds becomes as doubtful as the statement, and as the match of the two scales."""
    scene.focus_on(into)
    kept = scene.state
    scene.focus_on(group)
    move_world(scene, new_from_old, only=group)
    moved = scene.state
    scaled = "none" not in (kept.scale.source, moved.scale.source)
    stretch = math.hypot(kept.scale.error, moved.scale.error) if scaled else UNKNOWN_UNITS
    added = replace(STATED, stretch=stretch)

    def frame_in(frame: Frame) -> Frame:
        if frame.group != group:
            return frame
        depth = frame.depth
        if depth and moved.scale.factor != kept.scale.factor:
            counts = np.rint(scene.blobs.array(depth) * (moved.scale.factor / kept.scale.factor))
            depth = scene.blobs.add_array(np.where(counts < 1 << 16, counts, 0).astype(np.uint16))
        trust = Trust(*map(math.hypot, vars(frame.trust).values(), vars(added).values()))
        first = group if frame.first_group is None else frame.first_group
        return replace(frame, group=into, first_group=first, depth=depth, trust=trust)

    def doubt_in(thing: Instance | Stay) -> Doubt:
        eyes = [pose[:3, 3] for n in thing.frames if (pose := moved.frames[n].world_from_camera) is not None]
        if not eyes:
            return thing.doubt
        off = added.misplacement_m(min(math.dist(eye, thing.box.centre) for eye in eyes))
        faces = np.hypot(thing.doubt.faces_m, np.repeat(thing.box.size, 2) * stretch / math.sqrt(2))
        return replace(thing.doubt, position_m=math.hypot(thing.doubt.position_m, off), faces_m=tuple(faces))

    def instance_in(instance: Instance) -> Instance:
        if instance.group != group:
            return instance
        stays = tuple(replace(stay, doubt=doubt_in(stay)) for stay in instance.stays)
        return replace(instance, group=into, doubt=doubt_in(instance), stays=stays)

    clouds = [scene.blobs.array(cloud) for cloud in (kept.cloud, moved.cloud) if cloud]
    north = moved.north
    scene.state = replace(
        kept,
        frames=tuple(map(frame_in, moved.frames)),
        instances=tuple(map(instance_in, moved.instances)),
        dropped=tuple(map(instance_in, moved.dropped)),
        cloud=scene.blobs.add_array(np.concatenate(clouds)) if clouds else None,
        north=replace(north, group=into) if north and north.group == group else north,
        other_worlds=tuple(world for world in kept.other_worlds if world.group != group),
    )
