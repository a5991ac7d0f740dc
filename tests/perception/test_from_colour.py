"""Scenes from photos, video and unposed RGB-D, on rendered rooms whose cameras are known."""

import json
import shutil
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from video import encode

from theodolite import EvidenceError, InputError, Scene
from theodolite.errors import TheoError
from theodolite.geometry.poses import FLIP_YZ, rotation_deg
from theodolite.scene.store import load
from theodolite.synthetic.render import render
from theodolite.synthetic.rooms import demo_room, random_room
from theodolite.synthetic.walk import held, scan_camera

CAMERA = replace(scan_camera(400), fx=270.0, fy=270.0)  # wider than the lens that is assumed at first


def sidestep(room, count):
    start = room.cameras[0]
    heading = np.degrees(np.arctan2(start[1, 2], start[0, 2]))
    step = 0.16 * start[:3, 0] * [1, 1, 0]
    return [
        held(start[:3, 3] + (n - count / 2) * step, heading + 4 * (n - count / 2), 24 + n % 3, n % 2)
        for n in range(count)
    ]


def shoot(room, poses, folder):
    folder.mkdir(parents=True)
    views = [render(room, pose, CAMERA) for pose in poses]
    for number, view in enumerate(views):
        Image.fromarray(view.colour).save(folder / f"{number}.png", compress_level=1)
    return views


def assert_poses(folder, true, *, degrees=1.5, metres=None):
    frames = load(folder).state.frames
    for i, j in combinations(range(len(true)), 2):
        found = np.linalg.inv(frames[i].world_from_camera) @ frames[j].world_from_camera
        wanted = np.linalg.inv(true[i]) @ true[j]
        assert rotation_deg(found[:3, :3].T @ wanted[:3, :3]) < degrees
        assert metres is None or np.linalg.norm(found[:3, 3] - wanted[:3, 3]) < metres


@pytest.fixture(scope="module", autouse=True)
def no_weights(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("THEO_WEIGHTS", raising=False)
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub")))
        yield


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    folder, poses = tmp_path_factory.mktemp("walk") / "photos", sidestep(demo_room(), 7)
    return folder, poses, shoot(demo_room(), poses, folder)


@pytest.fixture(scope="module")
def built(walk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    return folder, Scene(folder).recon(str(walk[0]))


@pytest.fixture
def scene(built, tmp_path):
    return Scene(shutil.copytree(built[0], tmp_path / "scene"))


def test_auto_says_which_back_end_it_took_and_why(built):
    reading = built[1]
    assert reading.about["backend"] == "sfm"
    assert "structure from motion" in reading.conclusion
    assert any("Depth Anything 3" in line and "THEO_WEIGHTS" in line for line in reading.details)


def test_poses_and_the_focal_length_are_found(walk, built):
    assert_poses(built[0], walk[1])
    assert load(built[0]).state.frames[0].camera.fx == pytest.approx(CAMERA.fx, rel=0.04)


def test_no_metre_is_given_until_a_length_is_stated(walk, scene):
    _, poses, views = walk
    before = scene.motion(of=["camera:f0", "camera:f6"])
    assert (before.scale["source"], before.rows[0]["distance_m"], before.rows[0]["direction"]) == (
        "none",
        None,
        "right",
    )
    scene.distance(a="camera:f0", b="camera:f6", known=f"{np.linalg.norm(poses[0][:3, 3] - poses[6][:3, 3]):.3f}")
    errors = []
    for x, y in np.ndindex(7, 5):
        column, row = 80 + 40 * x, 90 + 40 * y
        try:
            errors.append(
                scene.depth(view=3, of=f"f3:{column},{row}").rows[0]["depth_m"] / views[3].depth[row, column] - 1
            )
        except EvidenceError:
            continue
    assert len(errors) > 15
    assert np.percentile(np.abs(errors), 80) < 0.05


def test_the_same_photos_again_are_not_worked_on(walk, scene):
    assert "already holds" in scene.recon(str(walk[0])).conclusion


def test_the_order_of_the_photos_does_not_matter(walk, tmp_path):
    order = [4, 0, 6, 2]
    Scene(tmp_path).recon([str(walk[0] / f"{number}.png") for number in order], backend="sfm")
    assert_poses(tmp_path, [walk[1][number] for number in order], degrees=2.5)


def test_two_rooms_are_never_measured_against_each_other(walk, tmp_path):
    other = random_room(3)
    shoot(other, sidestep(other, 3), tmp_path / "other")
    Image.new("RGB", (400, 300), "grey").save(tmp_path / "blank.png")
    scene = Scene(tmp_path / "scene")
    photos = [walk[0] / f"{number}.png" for number in (0, 2, 3, 5)]
    rows = scene.recon(list(map(str, [tmp_path / "other", *photos, tmp_path / "blank.png"])), backend="sfm").rows
    assert [row["group"] for row in rows] == [1, 1, 1, 0, 0, 0, 0, None]
    with pytest.raises(EvidenceError, match="nothing ties"):
        scene.distance(a="camera:f0", b="camera:f3")


def test_a_turn_on_the_spot_gives_turns_and_no_depth(tmp_path):
    start = demo_room().cameras[0]
    heading = np.degrees(np.arctan2(start[1, 2], start[0, 2]))
    shoot(demo_room(), [held(start[:3, 3], heading - 14 * n, 15, 0) for n in range(-1, 3)], tmp_path / "pan")
    scene = Scene(tmp_path / "scene")
    assert not any(row["has_depth"] for row in scene.recon(str(tmp_path / "pan"), backend="sfm").rows)
    moved = scene.motion(of=["camera:f0", "camera:f3"]).rows[0]
    assert moved["turn_deg"] == pytest.approx(42, abs=2.5)
    assert moved["direction"] is None
    with pytest.raises(EvidenceError):
        scene.distance(a="f0:50%,50%", b="f0:60%,60%")


def test_two_videos_make_one_scene(walk, tmp_path):
    clips = [
        encode(tmp_path / name, [view.colour for view in walk[2][part]], rate=2, crf="12")
        for name, part in (("a.mp4", slice(4)), ("b.mp4", slice(4, 7)))
    ]
    scene = Scene(tmp_path / "scene")
    rows = scene.recon(list(map(str, clips)), backend="sfm").rows
    assert [(row["file"], row["time_s"], row["group"]) for row in rows[3:5]] == [("a.mp4", 1.5, 0), ("b.mp4", 0, 0)]
    assert_poses(scene.folder, walk[1], degrees=2.5)
    assert "already holds" in scene.recon(list(map(str, clips))).conclusion


@pytest.mark.parametrize("intrinsics", ["270,270,199.5,149.5", None])
def test_rgbd_without_poses_is_in_metres(walk, tmp_path, intrinsics):
    shutil.copytree(walk[0], tmp_path / "scan/color")
    (tmp_path / "scan/depth").mkdir()
    for number, view in enumerate(walk[2]):
        Image.fromarray(np.rint(1000 * view.depth).astype(np.uint16)).save(tmp_path / f"scan/depth/{number}.png")
    assert Scene(tmp_path / "scene").recon(str(tmp_path / "scan"), intrinsics=intrinsics).scale["source"] == "sensor"
    assert_poses(tmp_path / "scene", walk[1], metres=0.04)


@pytest.mark.parametrize("sound", [True, False])
def test_given_poses_are_used_unless_the_pictures_contradict_them(walk, tmp_path, sound):
    shutil.copytree(walk[0], tmp_path / "nerf/images")
    frames = [
        {"file_path": f"images/{n}.png", "transform_matrix": (walk[1][n if sound else 3 * n % 7] @ FLIP_YZ).tolist()}
        for n in (0, 2, 4, 6)
    ]
    (tmp_path / "nerf/transforms.json").write_text(json.dumps({"fl_x": 270, "frames": frames}))
    reading = Scene(tmp_path / "scene").recon(str(tmp_path / "nerf"), backend="sfm")
    assert any("set aside" in line for line in reading.details) != sound
    assert all(row["has_depth"] for row in reading.rows)
    assert_poses(tmp_path / "scene", walk[1][::2], degrees=0.01 if sound else 2)


def test_asking_for_the_network_without_its_weights_is_one_line_and_changes_nothing(walk, scene):
    before = (scene.folder / "scene.json").read_bytes()
    with pytest.raises(TheoError, match="DA3-BASE is not on this machine") as raised:
        scene.recon(str(walk[0]), backend="da3")
    assert "\n" not in raised.value.message
    assert (scene.folder / "scene.json").read_bytes() == before


@pytest.mark.parametrize(
    "flags", [{"backend": "colmap"}, {"preset": "best"}, {"backend": "sfm", "preset": "fast"}, {"backend": "sensor"}]
)
def test_wrong_flags_are_refused(walk, tmp_path, flags):
    with pytest.raises(InputError):
        Scene(tmp_path).recon(str(walk[0]), **flags)


def test_fragments_are_said_to_be_too_little(walk, tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    for number in (0, 2, 4):
        shutil.copy(walk[0] / f"{number}.png", folder)
    for number in range(10):
        Image.new("RGB", (400, 300), (20 * number,) * 3).save(folder / f"wall{number}.png")
    reading = (scene := Scene(tmp_path / "scene")).recon(str(folder))
    with pytest.raises(EvidenceError, match="Too few frames"):
        scene.count(of="chair")
    assert "3 of 13 frames placed" in reading.conclusion and "too little to measure the room" in reading.conclusion
    assert ["by eye" in warning for warning in reading.warnings] == [True]
