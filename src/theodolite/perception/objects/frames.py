"""One group's frames as the search for objects uses them."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.camera import Camera
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.objects import aimed
from theodolite.perception.segment import models
from theodolite.perception.segment.models import Cue, Detection, Guess, Picture
from theodolite.scene.frames import colour, depth_frames, depth_map, key_depth_frames
from theodolite.scene.store import Draft

MOST_ROLL_DEG = 20  # beyond which a frame is levelled for the detector


class Frames:
    def __init__(self, scene: Draft, group: int, progress: Callable[[str], None] = lambda _: None) -> None:
        self.scene = scene
        self.progress = progress
        self.group = group
        self.numbers = depth_frames(scene, group)
        self.key_frames = key_depth_frames(scene, group)
        self._maps: dict[int, DepthMap] = {}
        self._detections: dict[tuple[int, str], list[Detection]] = {}
        self._level_boxes: dict[tuple[int, object], tuple[aimed.Aimed, tuple[float, ...]]] = {}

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
            level = self._levelled(number)
            found = self._models.detector.detect(level or self._picture(number), new)
            if level:
                turned = {one: level.turned_back(one) for some in found for one in some}
                self._level_boxes |= {(number, back.box): (level, one.box) for one, back in turned.items()}
                found = [[turned[one] for one in some] for some in found]
            self._detections |= {(number, kind): things for kind, things in zip(new, found, strict=True)}

    def detect(self, number: int, kind: str) -> list[Detection]:
        """The things of this kind, and of the kinds that it can be mistaken for."""
        self.look(number, [kind])
        return self._detections[number, kind]

    def look_closely(
        self, number: int, rays: Array, kind: str, framing: aimed.Framing
    ) -> tuple[list[Detection], Array]:
        """What the detector finds in a close-up of these directions from the camera, and the box that they take."""
        self.progress(f"Looking closely at f{number}")
        picture = aimed.close_up(self._picture(number), *self._lens(number), rays, framing)
        return self._models.detector.detect(picture, [kind])[0], picture.box_round(rays)

    def mask(self, number: int, cue: Cue) -> list[Guess]:
        self.progress(f"Masking in f{number}")
        shape = self[number].depth.shape
        if (number, cue.box) not in self._level_boxes:
            return self._models.masker.mask(self._picture(number), cue, shape)
        level, box = self._level_boxes[number, cue.box]  # only there does the detector's box fit closely
        guesses = self._models.masker.mask(level, Cue(box), (level.camera.height, level.camera.width))
        return [Guess(level.over_source(guess.mask, shape) > 0.5, guess.score) for guess in guesses]

    @cached_property
    def _models(self) -> models.Models:
        return models.chosen_models()

    def _picture(self, number: int) -> Picture:
        turns, _ = self._roll(number)
        return Picture(self.scene.state.frames[number].image, partial(colour, self.scene, number), turns)

    def _levelled(self, number: int) -> aimed.Aimed | None:
        _, askew = self._roll(number)
        return aimed.levelled(self._picture(number), *self._lens(number)) if askew > MOST_ROLL_DEG else None

    def _lens(self, number: int) -> tuple[Camera, Array]:
        """The colour's camera, and up in its axes."""
        frame, view = self.scene.state.frames[number], self[number]
        return view.camera.resized(frame.width, frame.height), view.world_from_camera[2, :3]

    def _roll(self, number: int) -> tuple[int, float]:
        """The quarter turns that bring the picture nearest to level, and the degrees that are then left."""
        right, down, _ = self._lens(number)[1]
        roll = float(np.degrees(np.arctan2(right, -down))) if np.hypot(right, down) > aimed.STEEP else 0.0
        return round(roll / 90) % 4, abs(roll - 90 * round(roll / 90))
