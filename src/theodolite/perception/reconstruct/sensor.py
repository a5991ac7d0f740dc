"""RGB-D frames to placements: the depth registered to the colour, and the poses checked or else found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from theodolite.capture.model import Capture
from theodolite.errors import EvidenceError
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.reconstruct.conventions import check_poses
from theodolite.perception.reconstruct.decoding import FARTHEST_M, resized
from theodolite.perception.reconstruct.estimate import Estimate, Placement, Progress, Source
from theodolite.perception.reconstruct.registration import find_colour_camera
from theodolite.scene.state import Scale

SENSOR_SCALE = Scale("sensor", 0.015, "sensor", 0.015)  # consumer sensors are calibrated to about one percent


def estimate(sources: Sequence[Source], capture: Capture, progress: Progress) -> Estimate:
    if all(source.depth is None for source in sources):
        message = f"The depth images hold no reading nearer than {FARTHEST_M:g} m."
        raise EvidenceError("empty_depth", message, "Check that they are the sensor's raw 16-bit depth.")
    maps = {
        number: DepthMap(
            source.depth,
            source.camera.resized(*source.depth.shape[::-1]),
            np.eye(4) if source.world_from_camera is None else source.world_from_camera,
        )
        for number, source in enumerate(sources)
        if source.depth is not None and source.camera
    }
    return _checked(maps, sources, capture, progress) if capture.posed else _found(maps, sources, progress)


def _checked(maps: dict[int, DepthMap], sources: Sequence[Source], capture: Capture, progress: Progress) -> Estimate:
    progress("Checking the poses against the depth")
    checked = check_poses(list(maps.values()), metric=capture.metric_poses)
    notes = list(checked.notes)
    if checked.strays:
        notes.append(f"The poses of {len(checked.strays)} frames contradict the depth of the others.")
    maps = {number: checked.maps[i] for i, number in enumerate(maps) if i not in checked.strays}
    maps = _registered(maps, sources, notes)
    group = {number: Placement(view.camera, view.world_from_camera, view.depth) for number, view in maps.items()}
    # An accelerometer's direction was carried into the world by the poses as declared.
    return Estimate(
        [group], notes, exact=True, up_hint=None if checked.turned else capture.up_hint, agreement=checked.agreement
    )


def _found(maps: dict[int, DepthMap], sources: Sequence[Source], progress: Progress) -> Estimate:
    from theodolite.perception.reconstruct.matching.graph import Matcher
    from theodolite.perception.reconstruct.sfm.poses import find_poses

    sources, notes = list(sources), ["The capture has no poses, so they were found from matched features."]
    for number, view in _registered(maps, sources, notes).items():
        camera = view.camera.resized(*sources[number].colour.shape[1::-1])
        sources[number] = replace(sources[number], depth=view.depth, camera=camera)
    progress("Finding features")
    groups = [one.group for one in find_poses(sources, Matcher([source.colour for source in sources]), progress)]
    # A frame that is tied to no other can still be measured in, if its focal length is known.
    tied = {number for group in groups for number in group}
    groups += [{number: Placement(sources[number].likely_camera(), np.eye(4))} for number in maps if number not in tied]
    for group in groups:
        for number, one in group.items():
            if (depth := sources[number].depth) is not None:
                trust = replace(one.trust, stretch=0.0) if number in maps else one.trust
                group[number] = Placement(one.camera.resized(*depth.shape[::-1]), one.world_from_camera, depth, trust)
    return Estimate(groups, notes, exact=True)


def _registered(maps: dict[int, DepthMap], sources: Sequence[Source], notes: list[str]) -> dict[int, DepthMap]:
    colours = [resized(sources[number].colour, view.depth.shape) for number, view in maps.items()]
    if not maps or not (colour_camera := find_colour_camera(list(maps.values()), colours)):
        return maps
    notes.append("The colour was taken by another camera than the depth, so the depth was redrawn to match it.")
    return {number: colour_camera.redraw(view) for number, view in maps.items()}
