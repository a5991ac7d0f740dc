"""Keeps what moved out of the cloud and the floor plan."""

from dataclasses import replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.motion import pi3_mos
from theodolite.perception.motion.looks import small_colour
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import grown
from theodolite.perception.plan.survey import survey
from theodolite.perception.reconstruct import fusion
from theodolite.perception.reconstruct.decoding import resized
from theodolite.scene.frames import depth_frames, mask_of, still_map
from theodolite.scene.state import Instance
from theodolite.scene.store import Draft

RIM = 0.008  # of the picture's longer side: by this much a mask may fall short of a thing's depth


def pixels_on(view: DepthMap, points: Array) -> Array:
    """The pixels of a frame that show the surface that these points lie on."""
    from scipy.spatial import KDTree

    seen = view.point_map()
    reach = 0.03 + 2 * view.noise(float(np.linalg.norm(points.mean(axis=0) - view.position)))
    mask = (view.depth > 0) & ((seen > points.min(axis=0) - reach) & (seen < points.max(axis=0) + reach)).all(axis=2)
    mask[mask.copy()] = KDTree(points).query(seen[mask], distance_upper_bound=reach)[0] < reach
    return mask


def clear_out(scene: Draft, group: int) -> None:
    """Makes the group's cloud and plan again if the pixels that show moving things are not what they were."""
    state, numbers = scene.state, depth_frames(scene, group)
    things = [thing for thing in state.instances + state.dropped if thing.stays and thing.group == group]
    within = Frames(scene, group)
    masks = {number: _moving_pixels(within, number, things) for number in numbers}
    if all(state.frames[number].moving == mask for number, mask in masks.items()):
        return
    frames = tuple(replace(frame, moving=masks.get(n, frame.moving)) for n, frame in enumerate(state.frames))
    scene.state = replace(state, frames=frames).focused(group)
    maps = [still_map(scene, number) for number in numbers]
    colours = [resized(small_colour(scene, n), view.depth.shape) for n, view in zip(numbers, maps, strict=True)]
    cloud = fusion.fuse(maps, colours, fusion.CELL_M * scene.state.scale.factor)
    scene.state = replace(scene.state, cloud=scene.blobs.add_array(cloud))
    scene.state = replace(scene.state, plan=survey(scene)).focused(state.focus)


def _moving_pixels(frames: Frames, number: int, things: list[Instance]) -> str | None:
    scene, learned = frames.scene, pi3_mos.moving_pixels(frames, number)
    masks = [mask_of(scene, view) for thing in things for view in thing.views if view.frame == number]
    masks += [] if learned is None else [learned]
    for thing in things:
        # A frame may show a corner of it that is too small to count as showing it.
        stay = thing.stay_at(number)
        if number in stay.frames or number not in thing.frames:
            masks.append(pixels_on(frames[number], scene.blobs.array(stay.points)))
    if not any(mask.any() for mask in masks):
        return None
    return scene.blobs.add_array(grown(np.logical_or.reduce(masks), RIM * max(masks[0].shape)))
