import cv2
import numpy as np
import pytest
from video import encode, epipolar_errors, filmed, matches, panning, stroll, true_fundamental

from theodolite.capture.discover import read_capture
from theodolite.capture.model import Shot
from theodolite.perception.reconstruct.tracking import track
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.walk import scan_camera

SIZE = (320, 240)


def tracked(clip, most, size=SIZE):
    capture = read_capture([clip], max_frames=most)
    return [round(30 * shot.time_s) for shot in capture.shots], track(capture.shots, [size] * len(capture.shots))


def test_points_do_not_drift_through_blur_and_changes_of_exposure(tmp_path):
    frames = (
        cv2.blur(frame, (15, 1)) if k % 20 in (9, 10, 11) else (frame * (0.8 + 0.2 * np.sin(k / 5))).astype(np.uint8)
        for k, frame in enumerate(panning(2.3 * np.arange(80), SIZE))
    )
    numbers, tracks = tracked(encode(tmp_path / "a.mp4", frames), 6)
    here, there = matches(tracks, 0, 5)
    errors = np.linalg.norm(here - there - [2.3 * (numbers[5] - numbers[0]), 0], axis=1)
    assert len(errors) > 100
    assert np.median(errors) < 0.2 and np.mean(errors > 1) < 0.02
    assert np.histogram2d(*tracks.points[2].T, bins=4, range=[(0, 320), (0, 240)])[0].min() > 5


def test_points_follow_a_roll_and_land_on_the_grid_asked_for(tmp_path):
    (wall,) = panning([0], SIZE)
    turns = [cv2.getRotationMatrix2D((159.5, 119.5), 3 * k, 1) for k in range(30)]
    clip = encode(
        tmp_path / "a.mp4", (cv2.warpAffine(wall, turn, SIZE, borderMode=cv2.BORDER_REFLECT) for turn in turns)
    )
    numbers, tracks = tracked(clip, 3, (960, 720))
    here, there = matches(tracks, 0, 2)
    expected = cv2.transform(here[None], cv2.getRotationMatrix2D((479.5, 359.5), 3 * (numbers[2] - numbers[0]), 1))[0]
    assert len(here) > 100
    assert np.median(np.linalg.norm(there - expected, axis=1)) < 0.5  # half a pixel's slip between grids gives 2


def test_tracks_end_at_a_cut_and_survive_a_flash(tmp_path):
    frames = [*panning(4 * np.arange(30), SIZE, seed=1), *panning(4 * np.arange(30), SIZE, seed=2)]
    frames[10] = frames[45] = np.full_like(frames[0], 255)
    numbers, tracks = tracked(encode(tmp_path / "a.mp4", frames), 6)
    for k in range(5):
        shared = len(matches(tracks, k, k + 1)[0])
        assert shared == 0 if numbers[k] < 30 <= numbers[k + 1] else shared > 100, (numbers, k, shared)


def test_photos_blank_clips_and_other_clips_share_nothing(tmp_path):
    clips = [encode(tmp_path / name, panning(4 * np.arange(12), SIZE)) for name in ("a.mp4", "b.mp4")]
    blank = encode(tmp_path / "c.mp4", (np.full((240, 320, 3), 60 * k, np.uint8) for k in range(3)), rate=1)
    captures = read_capture(clips, max_frames=4), read_capture([blank])
    a, b, c, d = captures[0].shots
    tracks = track([d, Shot(tmp_path / "p.jpg"), a, c, b, *captures[1].shots], [SIZE] * 8)
    pairs = [(i, j) for i in range(8) for j in range(i) if len(matches(tracks, i, j)[0])]
    assert pairs == [(3, 0), (4, 2)]
    assert (tracks.points[1].shape, tracks.ids[1].shape) == ((0, 2), (0,))
    assert track([], []).ids == []


def test_tracks_in_a_room_keep_to_the_true_epipolar_lines(tmp_path):
    room, camera = random_room(2), scan_camera(320)
    poses = stroll(room, 90)[:36:3]
    numbers, tracks = tracked(encode(tmp_path / "a.mp4", filmed(room, poses, camera)), 4)
    for k in range(3):
        fundamental = true_fundamental(poses[numbers[k]], poses[numbers[k + 1]], camera)
        errors = epipolar_errors(*matches(tracks, k, k + 1), fundamental)
        assert len(errors) > 100
        assert np.median(errors) < 0.4


@pytest.mark.parametrize("name", ["iphone6_walk_video", "robot_flip_video"])
def test_real_clips_are_tied_from_end_to_end(test_data, name):
    here, there = matches(tracked(test_data / "captures" / name, 6, (640, 360))[1], 0, 5)
    assert len(here) > 200
    assert np.median(epipolar_errors(here, there, cv2.findFundamentalMat(here, there, cv2.USAC_MAGSAC, 1)[0])) < 0.3
