"""One pass of the geometry network over some frames, as placements."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert
from theodolite.perception.reconstruct.da3 import passes, surfaces
from theodolite.perception.reconstruct.da3.encoding import encode_cameras, fitted
from theodolite.perception.reconstruct.da3.presets import Preset
from theodolite.perception.reconstruct.estimate import Group, Placement, Source
from theodolite.perception.threads import in_threads
from theodolite.scene.doubt import Trust

# Assumed, not measured, for a frame of ordinary confidence. The shift is a share of the frame's median depth.
USUAL = Trust(roughness=0.01, turn_deg=2.0, shift_m=0.03, stretch=0.04)
MOST_DISTRUST = 4.0
FOCAL_RANGE = (0.15, 30.0)  # in lengths of the longer side; outside it the network has given up


def place(sources: Mapping[int, Source], preset: Preset) -> tuple[Group, dict[int, Array]]:
    """The placements, in a world and unit of their own, and each frame's confidence."""
    pictures = in_threads(lambda source: fitted(source.colour, preset.side), sources.values())
    cameras = [source.camera for source in sources.values() if source.camera]
    poses = [source.world_from_camera for source in sources.values() if source.world_from_camera is not None]
    codes = encode_cameras(cameras, poses) if len(cameras) == len(poses) == len(sources) else None
    seen = passes.views(preset.geometry, pictures, codes)
    views = {frame: view for frame, view in zip(sources, seen, strict=True) if _possible(view)}
    usual = float(np.median([_sureness(view) for view in seen]))

    def placed(frame: int) -> tuple[Placement, Array]:
        view = views[frame]
        alike = [views[other].focal for other in views if other == frame or _same_lens(sources[frame], sources[other])]
        (height, width), (fx, fy) = view.depth.shape, np.median(alike, axis=0).tolist()
        camera = Camera(width, height, fx, fy, (width - 1) / 2, (height - 1) / 2)
        if known := sources[frame].camera:
            camera = known.resized(width, height)
        depth = surfaces.trusted(view.depth, view.confidence, camera.fx)
        # The network is trained to make its confidence the inverse of its error.
        trust = _trust(min(max(usual / _sureness(view), 1), MOST_DISTRUST), surfaces.typical(depth))
        # Its depths and poses suit the focal length that it saw, which may not be the one that is used.
        trust = replace(trust, stretch=math.hypot(trust.stretch, math.log(view.focal[0] / camera.fx)))
        return Placement(camera, invert(view.camera_from_world), depth, trust), np.log(view.confidence).astype(np.half)

    both = dict(zip(views, in_threads(placed, views), strict=True))
    return {frame: one for frame, (one, _) in both.items()}, {frame: sure for frame, (_, sure) in both.items()}


def _possible(view: passes.View) -> bool:
    return all(FOCAL_RANGE[0] < focal / max(view.depth.shape) < FOCAL_RANGE[1] for focal in view.focal)


def _sureness(view: passes.View) -> float:
    return float(np.median(view.confidence[::4, ::4]))


def _same_lens(a: Source, b: Source) -> bool:
    return bool(a.lens) and a.lens == b.lens and a.colour.shape == b.colour.shape


def _trust(factor: float, reach: float) -> Trust:
    return Trust(*(factor * part for part in (USUAL.roughness, USUAL.turn_deg, USUAL.shift_m * reach, USUAL.stretch)))
