"""A folder in which the manual's examples can run: the demo's room, under whatever name an example gives its input."""

import json
import re
import shutil
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from evaluate.pupils import write_lines
from oracle import Oracle
from stand_in import EXACT, StandIn
from toolkit import stage
from video import encode

from theodolite import Scene
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import write_scan

# What examples speak of and the room lacks. Each is imported, at this place, for the examples that name it.
PROPS = {"door": (0.1, 1.0), "window": (3.0, 0.1), "bed": (1.0, 4.0)}
PHOTOS = (".jpg", ".jpeg", ".png", ".heic")
VIDEOS = (".mp4", ".mov")
_RUN = Path(__file__).parents[1] / "evaluate" / "format1.zip"
_COLOUR_FRAMES = 3


class Masks(Oracle):
    """Knows a frame by its looks too, as one from a video has other bytes."""

    def _learn(self, picture):
        picture = getattr(picture, "source", picture)
        if picture.key not in self.by_key:
            number, _ = self.depths.truth_of(np.array(picture.load().convert("RGB")))
            self.by_key[picture.key] = self.ids[number]

    def detect(self, picture, kinds):
        self._learn(picture)
        return super().detect(picture, kinds)

    def mask(self, picture, cue, shape):
        self._learn(picture)
        return super().mask(picture, cue, shape)


class Desk:
    def __init__(self, folder):
        room, self.scan, self.scene = demo_room(), folder / "scan", Scene(folder / "scene")
        views = write_scan(room, self.scan, width=240)
        self.photos = sorted(self.scan.glob("*.color.png"))[:_COLOUR_FRAMES]
        self.video = encode(folder / "walk.mp4", [view.colour for view in views[:_COLOUR_FRAMES] for _ in range(15)])
        self.masks = Masks(room, self.scan, [view.ids for view in views])
        self.masks.depths = StandIn(self.scan, errors=EXACT)
        with self.models():
            self.scene.recon(str(self.scan))
            self.scene.segment(prompt=["sofa", "tv", "dining table", "chair"])
        journal = self.scene.folder / "journal.jsonl"
        journal.write_text(journal.read_text().splitlines(keepends=True)[0])  # so that the next reading is r2

    @contextmanager
    def models(self):
        with self.masks.installed(), self.masks.depths.installed():
            yield

    def lay(self, place, example):
        """Makes the folder, with the usual scene in it."""
        if "place-camera" in example:
            return stage.photos(place / ".theo", 12).folder.parent
        scene = Scene(shutil.copytree(self.scene.folder, place / ".theo"))
        if (last := max(map(int, re.findall(r"\bf(?:\d+-)?(\d+)", example)), default=0)) >= 12:  # it goes round again
            stage.change(scene.folder, lambda draft: replace(draft.state, frames=draft.state.frames * (last // 12 + 1)))
        if "sofa_2" in example:
            scene.split(of="sofa_1", views=f"f{stage.state_of(scene).find('sofa_1').views[0].frame}")
        if named := [name for name in PROPS if re.search(rf"\b{name}\b", example)]:
            scene.import_(str(_boxes(place / "props.json", named)))
        return place

    def provide(self, role, path):
        """Puts something there that suits an argument of this name, unless an earlier call has."""
        if (path := Path(path)).exists():
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        if role == "scene":
            shutil.copytree(".theo", path)
        elif role == "runs":
            shutil.unpack_archive(_RUN, path)
        elif role == "file":
            _boxes(path, PROPS)
        elif role == "benchmark":
            write_lines(path, [{"question": "How many chairs are there?", "answer": 4, "inputs": ".theo"}])
        elif path.suffix.lower() in (*VIDEOS, *PHOTOS):
            shutil.copy(self.video if path.suffix.lower() in VIDEOS else self.photos[0], path)
        elif "photo" in path.name:
            path.mkdir()
            for number, photo in enumerate(self.photos):
                shutil.copy(photo, path / f"{number}.png")
        else:
            path.symlink_to(self.scan)


def _boxes(path, names):
    objects = [{"label": name, "center": [*PROPS[name], 0.5], "size": [0.2, 0.2, 1]} for name in names]
    path.write_text(json.dumps({"objects": objects}))
    return path
