"""Frames to poses and depth by Depth Anything 3."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from theodolite.errors import Outage, TheoError
from theodolite.geometry import Array
from theodolite.perception.reconstruct.da3 import anchor, metric, passes, stitch, surfaces, weights
from theodolite.perception.reconstruct.da3.encoding import fitted
from theodolite.perception.reconstruct.da3.placing import place
from theodolite.perception.reconstruct.da3.presets import PRESETS, TRAINED_SIDE, Model, Preset, preset_named
from theodolite.perception.reconstruct.da3.stitch import depth_of
from theodolite.perception.reconstruct.estimate import Estimate, Group, Progress, Source
from theodolite.perception.remote import Refused, served
from theodolite.perception.threads import in_threads
from theodolite.scene.doubt import Trust

__all__ = ["PRESETS", "estimate", "unavailable"]

LEAST_SKY = 0.01  # of a picture
SKYLESS_TRIES = 2


def unavailable(preset: str, progress: Progress) -> str | None:
    """Downloads the preset's weights if need be. If they cannot be had: why, and what to do."""
    chosen = preset_named(preset)
    try:
        _provide(chosen, progress)
    except (Outage, Refused):  # a server that cannot be asked may well have them
        raise
    except TheoError as error:
        return f"{error.message} {error.hint}"
    return None


def estimate(sources: Sequence[Source], preset: str, progress: Progress) -> Estimate:
    """Frames that the network places together need not belong together: it answers for any pictures."""
    chosen = preset_named(preset)
    _provide(chosen, progress)
    notes = [] if chosen.commercial else [f"{chosen.geometry.checkpoint} is for non-commercial use (CC BY-NC 4.0)."]
    groups, confidences = _stitched(sources, chosen, progress)
    reader = _MetricReader(chosen.metric, sources, confidences, progress)
    for group in groups:
        reader.remove_sky(group)
    given = {i: source.world_from_camera for i, source in enumerate(sources) if source.world_from_camera is not None}
    anchored: Group = {}
    loose = []
    for group in groups:
        if not group.keys() & given.keys():
            loose.append(group)
        elif placed := anchor.by_travel(group, given):
            anchored |= placed
        elif scale := metric.model_scale(partial(reader.gauge, group), group):
            notes.append("The given poses cannot fix the depth's scale, so the metric model put it in metres.")
            loose.append(anchor.by_scale(group, given, *scale))
    groups = [anchored, *loose] if anchored else loose
    if len(groups) > 1:
        notes.append(f"The frames went through the network in chunks, which fell into {len(groups)} separate parts.")
    everything = {frame: placement for group in groups for frame, placement in group.items()}
    return Estimate(groups, notes, partial(reader.gauge, everything))


@served(heavy=False)
def _provide(preset: Preset, progress: Progress) -> None:
    weights.provide([preset.geometry.checkpoint, preset.metric.checkpoint], progress)


def _stitched(sources: Sequence[Source], preset: Preset, progress: Progress) -> tuple[list[Group], dict[int, Array]]:
    groups: list[Group] = []
    confidences: dict[int, Array] = {}
    doubt = Trust()
    for frames in stitch.chunks(len(sources)) if sources else []:
        progress(f"Running {preset.geometry.checkpoint} on frames {frames[0]} to {frames[-1]} of {len(sources)}")
        chunk, sureness = place({frame: sources[frame] for frame in frames}, preset)
        new = {frame: placement for frame, placement in chunk.items() if frame not in confidences}
        confidences |= {frame: sureness[frame] for frame in new}
        if groups and (joint := stitch.join(chunk, groups[-1], doubt)):
            groups[-1] |= {frame: joint.moved(placement) for frame, placement in new.items()}
            doubt = joint.doubt
        elif new:
            groups.append(new)
            doubt = Trust()
    return groups, confidences


@dataclass(frozen=True, eq=False)
class _MetricReader:
    model: Model
    sources: Sequence[Source]
    confidences: dict[int, Array]
    progress: Progress

    def gauge(self, group: Group, frame: int) -> float | None:
        if frame not in group or not depth_of(group[frame]).any():
            return None
        return metric.fit_scale(depth_of(group[frame]), self.confidences[frame], *self._read(group, frame))

    def remove_sky(self, group: Group) -> None:
        """Only the metric network knows sky, and it is slow. It sees the likeliest frames while it finds some."""

        def skylike(frame: int) -> float:
            depth = depth_of(group[frame])[::4, ::4]
            return surfaces.skylike_share(_on_grid(self.sources[frame].colour, depth), depth)

        shares, misses = dict(zip(group, in_threads(skylike, group), strict=True)), 0
        for frame in sorted(shares, key=lambda frame: -shares[frame]):
            if shares[frame] < LEAST_SKY or misses == SKYLESS_TRIES:
                return
            _, sky = self._read(group, frame)
            misses = 0 if sky.mean() >= LEAST_SKY else misses + 1
            group[frame] = replace(group[frame], depth=np.where(sky, np.float32(0), depth_of(group[frame])))

    def _read(self, group: Group, frame: int) -> tuple[Array, Array]:
        """Metres and sky on the placement's grid."""
        self.progress(f"Running the metric model on frame {frame}")
        picture, depth = fitted(self.sources[frame].colour, TRAINED_SIDE), depth_of(group[frame])
        look, camera = passes.look(self.model, picture), group[frame].camera.resized(*picture.shape[1::-1])
        metres = metric.in_metres(look.depth, (camera.fx + camera.fy) / 2)
        return _on_grid(metres, depth), _on_grid(look.sky.view(np.uint8), depth) > 0


def _on_grid(image: Array, depth: Array) -> Array:
    return cv2.resize(image, depth.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
