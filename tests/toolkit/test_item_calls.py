"""Real benchmark items can be put in at most four calls. These run on a stand-in scene, so no answer is checked."""

import json
import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from toolkit import stage

from theodolite.geometry.boxes import Box
from theodolite.scene.state import Instance, Scale
from theodolite.toolkit import places, pointing

LINES = Path(__file__).with_name("item_calls.txt").read_text().splitlines()
ITEMS = dict(line.split(": ", 1) for line in LINES if not line.startswith("#"))


def coordinates(placeholder):
    rng = random.Random(placeholder[0])
    x, y = rng.randrange(10, 80), rng.randrange(70, 90)
    return f"{x}%,{y}%" + f",{x + 9}%,{y + 9}%" * placeholder[0].startswith("<")


def unmasked(session, name, box, _points):
    """In place of the masker: a box at the surface under the corner of the one that was drawn."""
    corner = places.under(session, box._replace(values=box.values[:2], shares=box.shares[:2]))
    return replace(corner, name=name, box=Box(corner.box.centre, np.array([0.6, 0.2, 0.5]), np.eye(3)))


def with_more_things(draft):
    state = draft.state
    for n, label in enumerate(("table", "bed", "sink", "book")):
        box = Box(np.array([n - 4.0, 3, 0.3]), np.full(3, 0.6), np.eye(3))
        state = state.with_instance(Instance(f"{label}_1", label, "detector", box, frames=(n,)))
    return state


def stand_in(folder, calls):
    if "place-camera" in calls:
        return stage.photos(folder)
    stage.scanned(folder, scale=Scale() if "--known" in calls else stage.SENSOR)
    return stage.change(folder, with_more_things)


@pytest.mark.parametrize("item", ITEMS)
def test_the_calls_run(tmp_path, monkeypatch, item):
    monkeypatch.setattr(pointing, "pointed_at", unmasked)
    calls = re.sub(r"<\w+>|\(\w+\)", coordinates, ITEMS[item]).split("; ")
    scene = stand_in(tmp_path, ITEMS[item])
    assert len(calls) <= 4
    assert all(scene.run(call).rows for call in calls)


def test_the_calls_in_the_manual_run(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "questions.md").read_text(encoding="utf-8")
    rows = [line.split(" | ") for line in page.partition("\n## ")[0].splitlines() if line.startswith("| ")][1:]
    assert len(rows) > 20
    for number, (_, calls, _) in enumerate(rows):
        scene = stand_in(tmp_path / str(number), calls)
        assert all(scene.run(call).rows for call in re.findall("`(.+?)`", calls))


def test_every_item_with_pictures_is_listed(test_data):
    folder, expected = test_data / "benchmarks", set()
    clips = {path.stem for path in (folder / "vsi" / "media").iterdir()}
    for name in ("spar", "mmsi", "mindcube", "revsi", "vsi"):
        lines = (folder / name / ("questions.jsonl" if name == "vsi" else "items.jsonl")).read_text().splitlines()
        for item in map(json.loads, lines):
            if item.get("image") or item.get("images") or item.get("scene_id") in clips:
                expected.add(f"{name} {item['id']}")
    assert set(ITEMS) == expected
