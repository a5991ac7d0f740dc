"""What becomes of detections that are few, faint or mistaken. The stand-in detector errs as each test tells it to."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from oracle import Oracle
from PIL import Image

from theodolite import EvidenceError, Scene
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import unit
from theodolite.perception.objects import aimed
from theodolite.perception.segment.models import Detection, Picture
from theodolite.synthetic import furniture
from theodolite.synthetic.materials import Material
from theodolite.synthetic.model import Room, place
from theodolite.synthetic.parts import box
from theodolite.synthetic.scan import write_scan
from theodolite.synthetic.shell import shell
from theodolite.synthetic.walk import held

CAMERA, WOOD = Camera(320, 240, 260, 260, 159.5, 119.5), (96, 60, 38)


def lit(picture):
    """The middle of the white pixels, and the way from there to the red ones."""
    pixels = np.asarray(picture.load())
    white, red = (np.argwhere(is_it)[:, ::-1].mean(axis=0) for is_it in (pixels[..., 1] > 128, pixels[..., 0] > 128))
    return white, unit(red - white)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_close_up_is_level_and_its_boxes_go_back(mirrored):
    pixels = np.zeros((240, 320, 3), np.uint8)
    pixels[128:133, 168:173], pixels[118:123, 178:183, 0] = 255, 255  # red is above white, as the camera is rolled
    source, rays = (
        Picture("two spots", lambda: Image.fromarray(pixels)),
        CAMERA.rays(np.array([[150, 110], [190, 150]])),
    )
    close = aimed.close_up(source, CAMERA, unit(np.array([1.0, -1, 0])), rays, aimed.Framing(0.5, 3, mirrored))
    white, upward = lit(close)
    assert upward == pytest.approx([0, -1], abs=0.05)
    middle = (white + 0.5) / (close.camera.width, close.camera.height)
    back = close.turned_back(Detection("cup", 1.0, (*middle - 0.02, *middle + 0.02))).box
    assert np.reshape(back, (2, 2)).mean(axis=0) * (320, 240) - 0.5 == pytest.approx([170, 130], abs=0.6)


@pytest.fixture(scope="module")
def corner(tmp_path_factory):
    """A chair, and a sideboard that is labelled as a table. The last frame is rolled."""
    things = [
        place("chair", furniture.chair(0.46, 0.92, WOOD, (60, 90, 150)), (1.5, 2.8, 0), 270),
        place("dining table", [box((0, 0, 0), (1.1, 0.5, 0.95), Material(WOOD))], (2.9, 3.2, 0), 270),
    ]
    cameras = [held((1.7 + 0.2 * i, 0.3, 1.6), 86 + 2 * i, 20, 35 * (i == 3)) for i in range(4)]
    room = Room((4.2, 4.0), 2.5, things, cameras, shell((4.2, 4.0), 2.5, (226, 220, 206), (196, 166, 128)))
    folder = tmp_path_factory.mktemp("corner")
    ids = [view.ids for view in write_scan(room, folder / "scan", width=240, noise=1)]
    Scene(folder / "scene").recon(str(folder / "scan"))
    return folder, Oracle(room, folder / "scan", ids)


@pytest.fixture
def counting(corner, tmp_path, monkeypatch):
    """Counts, with the chair reported as `kind`: by `scores` in the frames and by `closely` in close-ups."""
    (folder, oracle), truly = corner, corner[1].detect
    scene = Scene(shutil.copytree(folder / "scene", tmp_path / "scene"))

    def count(kind, scores, closely):
        def detect(picture, kinds):
            source = getattr(picture, "source", picture)
            is_close = source is not picture and max(picture.camera.width, picture.camera.height) <= 480
            score = (closely if is_close else scores)[list(oracle.by_key).index(source.key)]
            chairs = [one for one in truly(picture, kinds)[0] if one.kind == "chair" and score]
            return [[replace(one, kind=kind, score=score) for one in chairs]] * len(kinds)

        monkeypatch.setattr(oracle, "detect", detect)
        with oracle.installed():
            return scene.count(of=kind).rows[0]["count"]

    return count


@pytest.mark.parametrize(
    ("kind", "scores", "closely", "expected"),
    [
        ("chair", [0.85, 0, 0, 0], [0.95] * 4, 1),
        ("chair", [0.4, 0, 0, 0], [0.95] * 4, 1),
        ("chair", [0.95, 0, 0, 0], [0] * 4, 0),
        ("chair", [0, 0, 0, 0.85], [0.95] * 4, 1),  # masked in the levelled picture
        ("bed", [0.9, 0.9, 0, 0], [0.95] * 4, 0),  # too small
        ("cup", [0.9, 0.9, 0, 0], [0.95] * 4, 0),  # too large
    ],
)
def test_a_doubtful_detection_is_settled(counting, kind, scores, closely, expected):
    assert counting(kind, scores, closely) == expected


def test_what_only_its_own_frame_repeats_is_neither_one_nor_none(counting):
    with pytest.raises(EvidenceError, match="may be a chair in f0"):
        counting("chair", [0.85, 0, 0, 0], [0.95, 0.5, 0.5, 0.5])


def test_a_sideboard_is_not_counted_as_a_table(corner, tmp_path):
    scene = Scene(shutil.copytree(corner[0] / "scene", tmp_path / "scene"))
    with corner[1].installed():
        reading = scene.count(of="table")
    assert reading.rows[0]["count"] == 0
    assert "looks like a sideboard" in reading.warnings[0]


def test_the_floor_is_no_table(corner, tmp_path, monkeypatch):
    (folder, oracle), box = corner, (0.1, 0.8, 0.9, 1.0)
    scene = Scene(shutil.copytree(folder / "scene", tmp_path / "scene"))
    floor = np.zeros((20, 20)) - 1
    floor[16:, 2:18] = 1
    found = [[Detection("dining table", 0.99, box, floor)]]
    monkeypatch.setattr(oracle, "detect", lambda picture, kinds: found * len(kinds))
    with oracle.installed():
        assert not scene.segment(prompt="dining table@f0-2").rows
