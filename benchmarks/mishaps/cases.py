"""Each command that writes, on a small rendered room, and what must hold after it has been broken off."""

import json
import os
import shutil
from collections import Counter
from contextlib import chdir
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from oracle import Oracle
from video import encode

from mishaps.steps import followed
from theodolite import Scene
from theodolite.files import ABANDONED_S, PARTIAL
from theodolite.scene import manifest, store
from theodolite.scene.blobs import NAME, Blobs
from theodolite.scene.journal import Journal
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import write_scan

LINES = {
    "first recon": "recon {inputs}/scan",
    "recon": "recon {inputs}/scan --max-frames 2",
    "recon of video": "recon {inputs}/walk.mp4 --backend sfm",
    "import": "import {inputs}/boxes.json",
    "segment by word": "segment --prompt sofa",
    "segment by box": "segment --name seat --box {box}",
    "add-instance": "add-instance --name me --at chair_1 --facing table",
    "place-camera": "place-camera 3 --from 0 --turn 90",
    "drop": "drop --instance chair_2",
    "merge": "merge --of chair_1 --of chair_2",
    "split": "split --of table --views f0",
    "rename": "rename --of chair_1 --to stool",
    "floor": "floor --point f1:90%,90%",
    "undo": "undo",
    "a stated length": "elevation --of table --known 0.8m",
    "compass": "compass --heading camera:f0=north",
    "count": "count --of tv",
    "bev": "bev",
    "export": "export room.ply",
    "question": "question Which?",
    "answer": "answer B",
}


def state_in(folder: Path) -> bytes:
    return manifest.dumps(manifest.Manifest(replace(store.load(folder).state, last_number={})))


@dataclass(frozen=True)
class Case:
    line: str
    start: Path  # holds `scene`, unless the command makes it
    before: bytes
    after: bytes
    steps: Counter[str]

    def copy(self, place: Path) -> Scene:
        shutil.rmtree(place, ignore_errors=True)
        return Scene(shutil.copytree(self.start, place) / "scene")

    def check(self, place: Path) -> str:
        """Gives "before", "after", or "same" for a command that changes no state."""
        scene = Scene(place / "scene")
        found = state_in(scene.folder)
        assert found in (self.before, self.after), "the state is neither that before nor that after"
        assert Blobs(scene.folder / "blobs").intact(NAME.findall(found.decode()))
        ids = [entry["id"] for entry in Journal(scene.folder).newest_first()]
        assert ids == [f"r{number}" for number in range(len(ids), 0, -1)]

        stored = store.load(scene.folder).revision
        if stored and store.load(scene.folder).state.scale.source == "none":
            scene.recon(str(self.start.with_name("scan")))
        else:
            scene.import_(str(self.start.with_name("more.json")))  # a change that brings no blob
        assert not (left := litter(scene.folder)), f"the next change did not clear {left}"
        if stored:
            scene.undo()
            assert state_in(scene.folder) == found
        if stored > store.load(self.start / "scene").revision > 0 and self.line != "undo":
            scene.undo()
            assert state_in(scene.folder) == self.before
        for partial in place.glob(PARTIAL):
            os.utime(partial, (0, partial.stat().st_mtime - 2 * ABANDONED_S))
            with chdir(place):
                scene.run(self.line)
            assert not partial.exists(), "the next export did not clear it"
        return "same" if self.before == self.after else "before" if found == self.before else "after"


def litter(folder: Path) -> list[str]:
    """Files that nothing refers to. Pictures, of which a scene keeps all, are left out."""
    wanted = set(NAME.findall("".join(path.read_text() for path in folder.glob("history/*.json"))))
    unwanted = [path for path in folder.glob("blobs/*") if path.name not in wanted]
    return [path.name for path in (*unwanted, *folder.glob(PARTIAL), *folder.glob(f"history/{PARTIAL}"))]


class Cases:
    def __init__(self, inputs: Path) -> None:
        self.inputs, room = inputs, replace(demo_room(), cameras=demo_room().cameras[:4])
        views = write_scan(room, inputs / "scan", width=160)
        (inputs / "scan" / "frame-000003.pose.txt").write_text("-inf -inf -inf -inf\n" * 4)  # lost, for `place-camera`
        encode(inputs / "walk.mp4", [view.colour for view in views])
        self.oracle = Oracle(room, inputs / "scan", [view.ids for view in views])
        for name in ("boxes", "more"):
            box = {"label": name, "center": [0, 0, 1], "size": [1, 1, 1]}
            (inputs / f"{name}.json").write_text(json.dumps({"objects": [box]}))
        (inputs / "empty").mkdir()
        scene = Scene(inputs / "built" / "scene")
        with self.oracle.installed():
            scene.recon(str(inputs / "scan"))
            scene.segment(prompt="chair")
            scene.segment(name="table", box=self.oracle.box(0))
        self.named = cache(self._named)

    def _named(self, name: str) -> Case:
        line = LINES[name].format(inputs=self.inputs, box=self.oracle.box(5, 1))
        start, steps = self.inputs / ("empty" if name == "first recon" else "built"), Counter[str]()
        scene = Case(line, start, b"", b"", steps).copy(self.inputs / "rehearsal")
        with chdir(scene.folder.parent), self.oracle.installed(), followed(lambda kind, _: steps.update([kind])):
            scene.run(line)
        return Case(line, start, state_in(start / "scene"), state_in(scene.folder), steps)
