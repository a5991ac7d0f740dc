import json
import shutil

import numpy as np
import pytest

from theodolite.capture.discover import read_capture
from theodolite.capture.images import read_depth

CAMERAS = {
    "seven_scenes": ("7-Scenes/3DMatch", (585, 585, 320, 240)),
    "tum": ("TUM RGB-D", (517.3, 516.5, 318.6, 255.3)),
    "redwood": ("Redwood/Open3D", (525, 525, 319.5, 239.5)),
    "slambook": ("slambook2", (518, 519, 325.5, 253.5)),
    "deep_video_mvs": ("DeepVideoMVS", (490, 491, 265, 170)),
    "nerf": ("instant-ngp/nerfstudio", (500, 501, 319.5, 239.5)),
}


def intrinsics_of(capture):
    camera = capture.shots[0].camera
    return camera.fx, camera.fy, camera.cx, camera.cy


def noted(capture, words):
    return any(words in note for note in capture.notes)


@pytest.mark.parametrize("layout", CAMERAS)
def test_every_layout_gives_the_same_motion_and_the_same_wall(write, layout):
    capture = read_capture([getattr(write, layout)()])
    assert (capture.layout, intrinsics_of(capture)) == CAMERAS[layout]
    assert write.has_the_poses(capture)
    second = capture.shots[1]
    assert second.world_from_camera[:3, 2] == pytest.approx([0.5, 0, 0.75**0.5], abs=1e-5)  # 30 degrees to the right
    assert read_depth(second.depth, capture.depth_units_per_m) == pytest.approx(np.float32(2))
    assert capture.metric_poses == (layout != "nerf")


@pytest.mark.parametrize("layout", CAMERAS)
def test_given_intrinsics_win(write, layout):
    capture = read_capture([getattr(write, layout)()], (450, 451, 300, 200))
    assert intrinsics_of(capture) == (450, 451, 300, 200)
    assert not noted(capture, "assumed")


@pytest.mark.parametrize("layout", CAMERAS)
def test_a_lone_capture_is_found_one_folder_down(write, layout):
    assert write.has_the_poses(read_capture([getattr(write, layout)("download/room").parent]))


def test_several_captures_are_named_and_never_joined(write, refusal):
    first, second = write.tum("all/a"), write.redwood("all/b")
    assert f"{first}, {second}" in refusal(first.parent).hint
    assert refusal(first, second).code == "ambiguous_capture"


@pytest.mark.parametrize(
    ("layout", "name"),
    [
        ("seven_scenes", "frame-000025.depth.png"),
        ("seven_scenes", "frame-000025.pose.txt"),
        ("redwood", "depth/00009.png"),
        ("slambook", "color/10.png"),
        ("nerf", "maps/1.png"),
    ],
)
def test_a_missing_part_of_a_frame_is_named(write, refusal, layout, name):
    folder = getattr(write, layout)()
    (folder / name).unlink()
    error = refusal(folder)
    assert error.code == "missing_file"
    assert str(folder / name) in error.message


@pytest.mark.parametrize(
    ("layout", "pattern"),
    [("seven_scenes", "*.txt"), ("tum", "groundtruth.txt"), ("redwood", "*.log"), ("slambook", "pose.txt")],
)
def test_depth_without_poses_is_read(write, layout, pattern):
    folder = getattr(write, layout)()
    for path in folder.glob(pattern):
        path.unlink()
    capture = read_capture([folder])
    assert [shot.world_from_camera for shot in capture.shots] == [None] * 3
    assert read_depth(capture.shots[1].depth, capture.depth_units_per_m) == pytest.approx(np.float32(2))
    assert not capture.posed
    known = layout in ("seven_scenes", "tum")  # bare folders do not say which camera took them
    assert (capture.shots[0].camera is not None, noted(capture, "must be estimated")) == (known, not known)
    assert intrinsics_of(read_capture([folder], (450, 451, 300, 200))) == (450, 451, 300, 200)


@pytest.mark.parametrize(("layout", "name"), [("slambook", "pose.txt"), ("deep_video_mvs", "poses.txt")])
def test_unnumbered_poses_must_be_one_a_frame(write, refusal, layout, name):
    path = getattr(write, layout)() / name
    path.write_text("".join(path.read_text().splitlines(keepends=True)[1:]))
    assert "2 poses for 3 frames" in refusal(path.parent).message


def test_3dmatch_keeps_its_intrinsics_above_the_sequences(write):
    first, second = write.seven_scenes("room/seq-01"), write.seven_scenes("room/seq-02")
    write.text("room/camera-intrinsics.txt", "570.3\t 0\t 320\t\n0\t 570.3\t 240\t\n0\t 0\t 1\t\n")
    whole, one = read_capture([first.parent]), read_capture([second])
    assert [capture.shots[0].colour.parent for capture in (whole, one)] == [first, second]
    assert intrinsics_of(whole) == intrinsics_of(one) == (570.3, 570.3, 320, 240)
    assert noted(whole, "left out seq-02")
    assert one.notes == ()


def test_info_txt_gives_the_depth_camera_and_unit(write):
    folder = write.seven_scenes("room/data")
    write.colour("room/data/frame-000000.color.png", (1296, 968))
    info = "m_depthShift = 5000\nm_calibrationDepthIntrinsic = 572 0 320 0 0 572 240 0 0 0 1 0 0 0 0 1 \n"
    write.text("room/info.txt", info)
    capture = read_capture([folder.parent])
    assert intrinsics_of(capture) == (572, 572, 320, 240)
    assert (capture.shots[0].camera.width, capture.depth_units_per_m) == (640, 5000)


def test_usual_intrinsics_are_not_assumed_for_other_cameras(write, refusal):
    for folder in (write.seven_scenes("a", (320, 240)), write.tum("b", "bonn"), write.slambook("c", "png")):
        error = refusal(folder)
        assert error.code == "no_intrinsics"
        assert "--intrinsics" in error.hint


@pytest.mark.parametrize("values", [(525, -525, 320, 240), (1, 1, 320, 240), (1400, 1400, 960, 720), (np.nan,) * 4])
def test_intrinsics_that_cannot_be_these_images_are_refused(write, refusal, values):
    assert refusal(write.redwood(), intrinsics=values).code == "bad_intrinsics"


def test_colour_and_depth_of_different_shapes_are_refused(write, refusal):
    folder = write.redwood()
    write.colour("scan/image/00000.jpg", (1280, 720))
    assert refusal(folder).code == "size_mismatch"


@pytest.mark.parametrize(("sensor", "fx"), [("freiburg2", 520.9), ("freiburg3", 535.4)])
def test_tum_sensor_is_named_by_the_header_before_the_folder(write, sensor, fx):
    assert intrinsics_of(read_capture([write.tum("fr1", sensor)]))[0] == fx


def test_tum_calibration_file_wins_over_the_header(write):
    folder = write.tum()
    write.text("scan/calibration.txt", "726.2 726.3 324.6 236.4\n")
    assert intrinsics_of(read_capture([folder])) == (726.2, 726.3, 324.6, 236.4)


def test_tum_without_lists_takes_times_from_the_names(write):
    folder = write.tum()
    (folder / "rgb.txt").unlink()
    (folder / "depth.txt").unlink()
    capture = read_capture([folder])
    assert write.has_the_poses(capture)
    assert [shot.time_s for shot in capture.shots] == [0, 1, 2]


def test_tum_thinned_without_cutting_its_lists(write):
    folder = write.tum()
    min((folder / "rgb").iterdir()).unlink()
    capture = read_capture([folder])
    assert [shot.world_from_camera[0, 3] for shot in capture.shots] == pytest.approx([1, 2], abs=1e-5)
    assert noted(capture, "1 of the 3 images in rgb.txt")


def test_tum_does_not_interpolate_across_a_gap_in_tracking(write):
    path = write.tum() / "groundtruth.txt"
    path.write_text("".join(line for line in path.read_text().splitlines(True) if "1305031229.9700" not in line))
    capture = read_capture([path.parent])
    assert [shot.world_from_camera is None for shot in capture.shots] == [False, True, False]
    assert noted(capture, "no pose for 1 of the 3 frames")


def test_tum_accelerometer_gives_up(write):
    folder = write.tum()
    write.text("scan/accelerometer.txt", "# accelerometer data\n")
    assert read_capture([folder]).up_hint is None
    write.text("scan/accelerometer.txt", "1305031229.5 0 9.8 0\n1305031230.5 0 9.8 0\n")
    assert read_capture([folder]).up_hint == pytest.approx([0, -1, 0])


@pytest.mark.parametrize(
    "names",
    [
        {"log": "scene/trajectory.log"},
        {"log": "bedroom.log"},
        {"log": "../scan.log"},
        {"log": "livingroom1-traj.txt", "colour": "color"},
        {"log": "office1-traj.txt", "colour": "office1-color", "depth": "office1-depth-clean"},
    ],
)
def test_redwood_as_it_is_published(write, names):
    folder = write.redwood(**names)
    write.text("scan/run.log", "Started\nFinished in 3 s\n")
    assert write.has_the_poses(read_capture([folder]))


def test_redwood_prefers_the_trajectory_to_odometry(write):
    folder = write.redwood()
    write.log("scan/odometry.log", (18, 9, 0))
    assert write.has_the_poses(read_capture([folder]))


def test_redwood_frames_find_their_poses_in_a_whole_log(write):
    folder = write.redwood()
    write.log("scan/trajectory.log", range(3000))
    assert [shot.world_from_camera[0, 3] for shot in read_capture([folder]).shots] == [0, 9, 18]


@pytest.mark.parametrize(("files", "logged"), [((1, 2, 3), (0, 1, 2)), ((1, 101, 201), (0, 100, 200))])
def test_redwood_files_may_count_from_one_and_the_log_from_zero(write, files, logged):
    folder = write.redwood(numbers=files)
    write.log("scan/trajectory.log", logged)
    capture = read_capture([folder])
    assert write.has_the_poses(capture)
    assert noted(capture, "matched in order")


def test_redwood_log_may_end_early_but_must_cover_most_frames(write, refusal):
    folder = write.redwood()
    write.log("scan/trajectory.log", (0, 9))
    assert [shot.world_from_camera is None for shot in read_capture([folder]).shots] == [False, False, True]
    write.log("scan/trajectory.log", (0, 1))
    assert refusal(folder).code == "pose_count"


def test_streams_with_their_own_counters_pair_in_order(write):
    for k in range(3):
        write.frame(f"scan/image/{10 * k:07d}-{1000 * k:012d}.jpg", f"scan/depth/{38 * k:07d}-{1000 * k + 6:012d}.png")
    capture = read_capture([write.log("scan/scene/key.log", range(3)).parents[1]])
    assert [int(shot.depth.name[:7]) for shot in capture.shots] == [0, 38, 76]
    assert write.has_the_poses(capture)
    assert noted(capture, "paired in name order")


def test_open3d_camera_file_is_column_major_and_may_state_the_depth_unit(write, refusal):
    folder = write.redwood()
    camera = {"width": 640, "height": 480, "intrinsic_matrix": [600, 0, 0, 0, 601, 0, 322, 238, 1]}
    write.text("scan/intrinsic.json", json.dumps(camera | {"depth_scale": 4000}))
    capture = read_capture([folder])
    assert (intrinsics_of(capture), capture.depth_units_per_m) == ((600, 601, 322, 238), 4000)
    write.text("scan/intrinsic.json", json.dumps(camera | {"depth_scale": 0.001}))
    assert "depth_scale" in refusal(folder).message


def test_blender_transforms_give_an_angle_and_omit_the_ending(write):
    write.colour("scan/train/r_0.png", (80, 60))
    frames = [{"file_path": f"./train/r_{k}", "transform_matrix": np.eye(4).tolist()} for k in range(2)]
    path = write.text("scan/transforms_train.json", json.dumps({"camera_angle_x": np.pi / 2, "frames": frames}))
    capture = read_capture([path])
    assert intrinsics_of(capture) == pytest.approx((40, 40, 39.5, 29.5))
    assert noted(capture, "Skipped 1 of the 2")


def test_transforms_keep_pinhole_distortion_and_refuse_a_fisheye(write, refusal):
    capture = read_capture([write.nerf(k1=0.1, k2=0.2, k3=0.3, p1=0.01, p2=0.02)])
    assert capture.shots[0].camera.distortion == (0.1, 0.2, 0.01, 0.02, 0.3)
    assert refusal(write.nerf(camera_model="OPENCV_FISHEYE")).code == "unsupported_camera"


def test_a_native_layout_wins_over_transforms_derived_from_it(write):
    folder = write.slambook()
    shutil.copy(write.nerf("other") / "transforms.json", folder)
    assert read_capture([folder]).layout == "slambook2"


def test_photos_sort_naturally_in_a_folder_and_keep_a_given_order(write):
    photos = [write.colour(f"photos/f{k}.jpg", (8, 6)) for k in (1, 2, 10)]
    write.text("photos/._f1.jpg", "resource fork")
    capture = read_capture([write.text("photos/notes.txt", "sofa").parent])
    assert [shot.colour for shot in capture.shots] == photos
    assert noted(capture, "notes.txt")
    assert [shot.colour for shot in read_capture(photos[::-1]).shots] == photos[::-1]


def test_inputs_without_frames_say_why(write, refusal):
    assert refusal().code == "no_frames"
    assert refusal(write.root).code == "no_frames"
    assert refusal(write.root / "absent").code == "missing_file"
    assert refusal(write.text("walk.mov", "")).code == "bad_video"


def test_tum_folders_alone_keep_their_depth_unit(write):
    folder = write.tum("rgbd_dataset_freiburg1_desk")
    for path in folder.glob("*.txt"):
        path.unlink()
    assert read_capture([folder]).depth_units_per_m == 5000


def test_a_broken_log_is_an_error_and_unknown_poses_are_noted(write, refusal):
    folder = write.redwood(log="bedroom.log")
    write.text("scan/bedroom.log", "0 0 1\n1 0 0 0\n0 1 0\n")
    assert refusal(folder).code == "bad_pose"
    (folder / "bedroom.log").unlink()
    write.text("scan/pose/0.txt", write.matrix(0))
    assert noted(read_capture([folder]), "No poses were taken from pose")
