"""One group's frames as the search for objects uses them."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.segment import models
from theodolite.perception.segment.models import Cue, Detection, Guess, Picture
from theodolite.scene.frames import colour, depth_frames, depth_map
from theodolite.scene.store import Draft


class Frames:
    def __init__(self, scene: Draft, group: int, progress: Callable[[str], None] = lambda _: None) -> None:
        self.scene = scene
        self.progress = progress
        self.group = group
        self.numbers = depth_frames(scene, group)
        self.key_frames = [number for number in scene.state.key_frames if number in self.numbers]
        self._maps: dict[int, DepthMap] = {}
        self._detections: dict[tuple[int, str], list[Detection]] = {}

    def __getitem__(self, number: int) -> DepthMap:
        if number not in self._maps:
            self._maps[number] = depth_map(self.scene, number)
        return self._maps[number]

    @property
    def has_floor(self) -> bool:
        ground = self.scene.state.focused(self.group).ground
        return ground is not None and ground.floor != "unknown"

    def showing(self, points: Array) -> list[int]:
        """The frames in which enough of a thing's points can be seen for it to be recognised."""
        few = points[:: 1 + len(points) // 400]
        return [number for number in self.numbers if self[number].sight(few).visible.mean() >= 0.08]

    @property
    def cloud(self) -> Array:
        return self.scene.blobs.array(self.scene.state.focused(self.group).cloud or "")["xyz"]

    def cloud_round(self, box: Box) -> Array:
        """The scene's points that lie out from one of the box's faces, or nearly so."""
        return self.cloud[(np.abs(box.local(self.cloud)) > box.size / 2 + 0.2).sum(axis=1) <= 1]

    def look(self, number: int, kinds: Sequence[str]) -> None:
        """Has the detector look for these together, which is quicker than one by one."""
        if new := [kind for kind in kinds if (number, kind) not in self._detections]:
            self.progress(f"Looking at f{number}")
            found = self._models.detector.detect(self._picture(number), new)
            self._detections |= {(number, kind): things for kind, things in zip(new, found, strict=True)}

    def detect(self, number: int, kind: str) -> list[Detection]:
        """The things of this kind, and of the kinds that it can be mistaken for."""
        self.look(number, [kind])
        return self._detections[number, kind]

    def mask(self, number: int, cue: Cue) -> list[Guess]:
        self.progress(f"Masking in f{number}")
        return self._models.masker.mask(self._picture(number), cue, self[number].depth.shape)

    @cached_property
    def _models(self) -> models.Models:
        return models.chosen_models()

    def _picture(self, number: int) -> Picture:
        right, down, _ = self[number].world_from_camera[2, :3]  # how far each of the picture's axes points up
        turns = round(np.arctan2(right, -down) / (np.pi / 2)) % 4 if np.hypot(right, down) > 0.3 else 0
        return Picture(self.scene.state.frames[number].image, partial(colour, self.scene, number), turns)
