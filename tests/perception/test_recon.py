import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from theodolite import EvidenceError, InputError, Scene
from theodolite.geometry.poses import angle_between_deg, rigid
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.scan import write_scan

ROLL_90 = np.array([[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])


@pytest.fixture
def copy(scan, oracle, tmp_path):
    return shutil.copytree(scan, tmp_path / "copy")


def change_poses(folder, change):
    for path in folder.glob("*.pose.txt"):
        np.savetxt(path, change(np.loadtxt(path)))


def assert_level(built, capture_from_world=None):
    up, origin = (np.eye(4) if capture_from_world is None else capture_from_world)[:3, 2:].T
    assert angle_between_deg(np.array(built.about["up_in_capture"]), up) < 1
    assert (built.about["world_from_capture"] @ np.append(origin, 1))[2] == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_up_and_the_floor_are_found_in_a_world_that_is_not_level(seed, tmp_path):
    capture_from_world = rigid(Rotation.random(random_state=seed).as_matrix(), np.array([3.0, -7.0, 11.0]))
    write_scan(random_room(seed, 8), tmp_path / "scan", width=200, noise=1, capture_from_world=capture_from_world)
    assert_level(Scene(tmp_path / "scene").recon(str(tmp_path / "scan")), capture_from_world)


def test_the_top_of_the_picture_is_not_taken_for_up(copy, tmp_path):
    for path in copy.glob("*.png"):
        Image.open(path).transpose(Image.Transpose.ROTATE_90).save(path)
    intrinsics = np.loadtxt(copy / "camera-intrinsics.txt")
    intrinsics[:2, 2] = intrinsics[1::-1, 2].copy()
    np.savetxt(copy / "camera-intrinsics.txt", intrinsics)
    change_poses(copy, lambda pose: pose @ ROLL_90)
    assert_level(Scene(tmp_path / "scene").recon(str(copy)))


@pytest.mark.parametrize("change", [np.linalg.inv, lambda pose: pose @ np.diag([1, -1, -1, 1])])
def test_poses_in_another_convention_are_recognised(copy, tmp_path, change):
    change_poses(copy, change)
    assert_level(Scene(tmp_path / "scene").recon(str(copy)))


def test_poses_that_belong_to_other_frames_are_refused(copy, tmp_path):
    poses = sorted(copy.glob("*.pose.txt"))
    texts = [path.read_text() for path in poses]
    for number, path in enumerate(poses):
        path.write_text(texts[5 * number % len(texts) - 1])
    with pytest.raises(EvidenceError):
        Scene(tmp_path / "scene").recon(str(copy))


def test_the_same_input_keeps_the_instances(scene, copy):
    scene.segment(prompt="sofa")
    scene.recon(str(copy))
    assert [row["of"] for row in scene.list_instance().rows] == ["sofa_1"]


@pytest.mark.parametrize("name", ["frame-000003.color.png", "frame-000003.depth.png", "frame-000003.pose.txt"])
@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:60])])
def test_a_missing_or_broken_file_is_named_and_the_scene_is_untouched(scene, copy, tmp_path, name, harm):
    harm(copy / name)
    before = (tmp_path / "scene/scene.json").read_bytes()
    with pytest.raises(InputError, match=name):
        scene.recon(str(copy))
    assert (tmp_path / "scene/scene.json").read_bytes() == before
