from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from theodolite.capture.discover import read_capture
from theodolite.capture.images import read_colour, read_depth
from theodolite.geometry.poses import levelling, rigid, transform
from theodolite.synthetic.noise import noisy_depth, noisy_pose
from theodolite.synthetic.render import render
from theodolite.synthetic.rooms import demo_room, random_room
from theodolite.synthetic.scan import scan_camera, write_scan


@pytest.fixture(scope="module")
def room():
    whole = demo_room()
    return replace(whole, cameras=whole.cameras[::4])


def test_the_demo_table_has_the_size_it_was_built_with(room):
    table = room.things[0]
    assert table.label == "dining table"
    assert table.size == pytest.approx([1.5, 0.9, 0.75])
    assert table.centre == pytest.approx([2.1, 2.4, 0.375])


def test_depth_lies_on_the_true_boxes_and_the_shell(room):
    camera, seen = scan_camera(160), {}
    for pose in room.cameras:
        view = render(room, pose, camera)
        points = transform(pose, camera.unproject(view.depth))
        for index in np.unique(view.ids):
            seen.setdefault(int(index), []).extend(points[view.ids == index])
    shell = np.array(seen.pop(-1))
    assert np.minimum(np.abs(shell), np.abs(shell - [*room.size, room.height])).min(axis=1).max() < 0.041
    assert len(seen) >= 8
    for index, points in seen.items():
        assert room.things[index].distance_to(np.array(points)).max() < 0.001, room.things[index].label
    assert np.array(seen[0])[:, 2].max() == pytest.approx(0.75, abs=0.001)


def test_a_seed_repeats_its_room_and_another_does_not():
    first, again, other = (random_room(seed, 6) for seed in (3, 3, 4))
    assert np.array_equal([thing.corners for thing in first.things], [thing.corners for thing in again.things])
    assert np.array_equal(*(render(room, room.cameras[0], scan_camera(48)).colour for room in (first, again)))
    assert first.size != other.size


@pytest.mark.parametrize("seed", range(3))
def test_things_stand_apart_inside_the_room(seed):
    room = random_room(seed)
    corners = np.array([thing.corners for thing in room.things])
    assert (corners > -1e-6).all()
    assert (corners < [*room.size, room.height]).all()
    assert min(a.clearance(b) for a, b in combinations(room.things, 2)) > -1e-6


def test_a_written_scan_is_read_back(room, tmp_path):
    tilt = rigid(levelling(np.array([1.0, 2.0, 3.0])), np.array([4.0, 5.0, 6.0]))
    views = write_scan(room, tmp_path, width=64, capture_from_world=tilt)
    capture = read_capture([tmp_path])
    assert capture.notes == ()
    for shot, view, pose in zip(capture.shots, views, room.cameras, strict=True):
        assert shot.camera == scan_camera(64)
        assert shot.world_from_camera == pytest.approx(tilt @ pose)
        assert np.array_equal(read_colour(shot.colour), view.colour)
        assert np.abs(read_depth(shot.depth, capture.depth_units_per_m) - view.depth).max() < 0.00051


def test_a_seed_repeats_its_noise(room, tmp_path):
    def files(name, seed):
        write_scan(room, tmp_path / name, width=32, noise=1, seed=seed)
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    assert files("first", 1) == files("again", 1) != files("other", 2)


@pytest.mark.parametrize(("amount", "distance", "error"), [(1, 2, 0.006), (1, 4, 0.025), (2, 2, 0.012)])
def test_depth_noise_has_the_stated_size(amount, distance, error):
    wall = np.full((240, 320), distance, np.float32)
    depth = noisy_depth(wall, scan_camera(320), amount, np.random.default_rng(0))
    errors = depth[depth > 0] - distance
    assert errors.std() == pytest.approx(error, rel=0.1)
    assert abs(errors.mean()) < error / 10
    assert (depth == 0).mean() < 0.01


def test_pose_noise_has_the_stated_size():
    rng = np.random.default_rng(0)
    poses = np.array([noisy_pose(np.eye(4), 1, rng) for _ in range(1000)])
    shifts = np.linalg.norm(poses[:, :3, 3], axis=1)
    turns = np.degrees(np.arccos((np.trace(poses[:, :3, :3], axis1=1, axis2=2) - 1) / 2))
    assert np.sqrt(np.mean(np.square([shifts, turns]), axis=1)) == pytest.approx([0.01, 0.3], rel=0.05)
