import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from theodolite.api import Scene
from theodolite.geometry.boxes import Box
from theodolite.geometry.poses import about_up, rigid, transform
from theodolite.scene.state import Instance, View
from theodolite.scene.store import transact
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import write_scan
from theodolite.toolkit.pictures.canvas import Canvas


@pytest.fixture(scope="session")
def scanned(tmp_path_factory):
    """The demo room, turned askew, with its true boxes and masks as instances."""
    folder, truth, askew = tmp_path_factory.mktemp("pictures"), demo_room(), rigid(about_up(0.5), [3, -2, 0])
    views = write_scan(truth, folder / "scan", width=240, capture_from_world=askew)
    built = Scene(folder / "scene").recon(str(folder / "scan"))
    scene_from_room = np.array(built.about["world_from_capture"]) @ askew

    def add_things(scene):
        for index, thing in enumerate(truth.things):
            box = Box(thing.centre, thing.size, about_up(np.radians(thing.yaw_deg))).moved(scene_from_room)
            frames = tuple(n for n, view in enumerate(views) if (view.ids == index).any())
            masks = [View(n, scene.blobs.add_array(views[n].ids == index)) for n in frames if thing.label != "tv"]
            name = scene.state.next_name(thing.label)
            instance = Instance(name, thing.label, "detector", box, views=tuple(masks), frames=frames)
            scene.state = scene.state.with_instance(instance)
        scene.state = replace(scene.state, searched={"chair": tuple(range(len(views)))})

    transact(folder / "scene", add_things, lambda *_: None)
    return folder / "scene", views, scene_from_room


@pytest.fixture
def room(scanned, tmp_path):
    scene = Scene(shutil.copytree(scanned[0], tmp_path / "room"))
    scene.views = scanned[1]
    scene.world = lambda *points: transform(scanned[2], np.array(points, float))
    return scene


@pytest.fixture
def boxes(tmp_path):
    def imported(objects, **more):
        listed = [{"label": label, "center": list(centre), "size": list(size)} for label, centre, size in objects]
        (tmp_path / "boxes.json").write_text(json.dumps({"objects": listed, "floor_z": 0} | more))
        scene = Scene(tmp_path / "boxes")
        scene.import_(str(tmp_path / "boxes.json"))
        return scene

    return imported


@pytest.fixture
def photos(tmp_path):
    """Photo N is red in its top left quarter, and elsewhere as green as 3 N."""

    def built(count, size=(120, 90)):
        (tmp_path / "photos").mkdir()
        for number in range(count):
            image = Image.new("RGB", size, (0, 3 * number, 200))
            image.paste((255, 0, 0), (0, 0, size[0] // 2, size[1] // 2))
            image.save(tmp_path / "photos" / f"{number:03}.png")
        scene = Scene(tmp_path / "stills")
        scene.recon(str(tmp_path / "photos"), max_frames=count, backend="sfm")
        return scene

    return built


@pytest.fixture
def written(monkeypatch):
    """Each text that is drawn, with its left, top, right and bottom."""
    texts, tag = [], Canvas.tag

    def recorded(canvas, text, *args, **options):
        tag(canvas, text, *args, **options)
        texts.append((text, canvas.taken[-1]))

    monkeypatch.setattr(Canvas, "tag", recorded)
    return texts


@pytest.fixture
def picture():
    def opened(reading, number=0):
        with Image.open(reading.images[number]) as image:
            return np.asarray(image).astype(int)

    return opened
