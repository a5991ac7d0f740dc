"""Phone and data set captures of a rendered room, measured end to end."""

import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from capture import makers
from capture.makers import TABLE_TOP, put, walk
from PIL import Image

from theodolite import Scene
from theodolite.capture.discover import read_capture, unpack
from theodolite.capture.images import read_colour, read_depth
from theodolite.capture.indexed_video import IndexedVideo
from theodolite.capture.turns import turned
from theodolite.geometry.poses import invert, transform
from theodolite.scene import store

# The maker, how the sensor was rolled, whether it rates its depth, and the layout's name.
CAPTURES = {
    "stray": (makers.stray, 0, True, "Stray Scanner"),
    "stray in portrait": (partial(makers.stray, lens_columns=False), 90, True, "Stray Scanner"),
    "r3d upside down": (makers.r3d, 180, True, "Record3D"),
    "old record3d unzipped": (partial(makers.record3d, old=True), 0, False, "Record3D"),
    "arkitscenes in portrait": (makers.arkit_scenes, 270, True, "ARKitScenes"),
    "scannet": (makers.scannet, 0, False, "ScanNet"),
    "sens": (makers.sens, 0, False, "ScanNet"),
    "raw sens": (partial(makers.sens, raw=True), 0, False, "ScanNet"),
    "replica": (makers.replica, 0, False, "Replica"),
    "colmap": (makers.colmap, 0, False, "COLMAP"),
    "colmap text": (partial(makers.colmap, text=True, at="sparse"), 0, False, "COLMAP"),
    "nerfstudio": (makers.nerfstudio, 0, False, "instant-ngp/nerfstudio"),
}


def unpacked(path, intrinsics=None):
    capture = read_capture([path], intrinsics)
    return capture, unpack(capture, capture.shots)


def difference(picture, expected):
    return np.abs(picture.astype(float) - expected).mean()


@pytest.mark.parametrize("name", CAPTURES)
def test_known_values_are_read_back(name, tmp_path):
    make, roll, rated, layout = CAPTURES[name]
    frames, scene = walk(roll), Scene(tmp_path / "scene")
    built = scene.recon(str(make(tmp_path / "capture", frames.doubtful() if rated else frames)))
    assert (built.about["layout"], [row["group"] for row in built.rows]) == (layout, [0] * 5)
    assert not any("only when read" in line or "another camera" in line for line in built.details)

    moved = scene.motion(of=["camera:f0", "camera:f1"]).rows[0]
    fitted = layout in ("COLMAP", "instant-ngp/nerfstudio")  # their scale comes from the depth
    lengths = moved["right_m"], moved["forward_m"], moved["up_m"]
    assert lengths == pytest.approx((1, 0, 0), abs=0.01 if fitted else 0.001)
    assert (moved["turn_deg"], moved["pitch_deg"], moved["roll_deg"]) == pytest.approx((30, 0, 0), abs=0.05)

    # Where the table lies in the picture as a person would hold it, worked out on the sensor's own pixels.
    x, y = np.rint(frames.camera.project(transform(invert(frames.poses[0]), TABLE_TOP))).astype(int)
    mark = np.zeros(frames.colours[0].shape[:2])
    mark[y, x] = 1
    ((y, x),) = np.argwhere(np.rot90(mark, -roll // 90))
    assert scene.elevation(of=f"f0:{x},{y}").rows[0]["top_m"] == pytest.approx(0.75, abs=0.015)

    first = store.load(tmp_path / "scene").state.frames[0]
    assert first.world_from_camera[2, 3] == pytest.approx(1.5, abs=0.015)
    assert first.world_from_camera[2, 1] < -0.9  # the picture's down is down
    assert first.camera.project(transform(invert(walk().poses[0]), TABLE_TOP)) == pytest.approx((x, y), abs=0.51)
    picture = read_colour(next((tmp_path / "scene/blobs").rglob(f"*{first.image.split('/')[-1]}")))
    assert difference(picture, np.rot90(frames.colours[0], -roll // 90)) < 4


@pytest.mark.parametrize("make", [makers.stray, makers.r3d, makers.arkit_scenes])
def test_only_depth_of_the_lowest_confidence_is_dropped(make, tmp_path):
    frames = walk().doubtful()
    _, shots = unpacked(make(tmp_path / "capture", frames))
    expected = np.where(frames.confidences[3] > 0, frames.depths[3], 0)
    assert set(np.unique(frames.confidences[3])) == {0, 1, 2}
    assert read_depth(shots[3].depth, 1000)[1:] == pytest.approx(expected[1:], abs=0.0006)


@pytest.mark.parametrize("make", [makers.scannet, makers.sens])
def test_lost_tracking_leaves_a_frame_unplaced(make, tmp_path):
    frames = walk().pick(range(5))
    frames.poses[2] = np.full((4, 4), -np.inf)
    built = Scene(tmp_path / "scene").recon(str(make(tmp_path / "capture", frames)))
    assert [row["group"] for row in built.rows] == [0, 0, None, 0, 0]
    assert "Tracking gave no pose for 1 of the 5 frames." in built.details


@pytest.mark.parametrize(
    ("make", "lost"),
    [
        (makers.stray, "depth/000001.png"),
        (makers.record3d, "rgbd/1.jpg"),
        (makers.arkit_scenes, "lowres_depth/4104_1000.000.png"),
        (makers.scannet, "pose/5.txt"),
        (makers.replica, "results/frame000001.jpg"),
    ],
)
def test_a_gap_in_one_stream_does_not_shift_the_others(make, lost, tmp_path):
    folder = make(tmp_path / "capture", walk())
    (folder / lost).unlink()
    capture, shots = unpacked(folder)
    assert any("Skipped 1 of the 5" in note for note in capture.notes)
    assert_frames(capture, shots, [0, 2, 3, 4])


def assert_frames(capture, shots, numbers):
    """Each shot has the colour, the depth and the pose of one frame of the walk."""
    frames = walk().pick(numbers)
    for shot, (_, pose, colour, depth, _) in zip(shots, frames, strict=True):
        assert difference(read_colour(shot.colour), colour) < 4
        assert difference(read_depth(shot.depth, capture.depth_units_per_m)[1:], depth[1:]) < 0.001
        moved = invert(shots[0].world_from_camera) @ shot.world_from_camera
        assert moved == pytest.approx(invert(frames.poses[0]) @ pose, abs=1e-5)


@pytest.mark.parametrize("kept", [range(5), range(1, 5), range(4), range(3)], ids=str)
def test_a_copied_video_may_lack_either_end(kept, tmp_path):
    folder = makers.stray(tmp_path, walk())
    makers.video(folder / "rgb.mp4", walk().pick(kept).colours, first=0)
    assert_frames(*unpacked(folder), kept)


def test_a_cut_sens_gives_its_whole_frames(tmp_path):
    path = makers.sens(tmp_path, walk())
    path.write_bytes(path.read_bytes()[:-100])
    capture, shots = unpacked(path)
    assert "after 4 of its 5 frames" in capture.notes[0]
    assert_frames(capture, shots, range(4))


def test_replica_images_may_be_thinned_with_or_without_the_trajectory(tmp_path, refusal):
    folder = makers.replica(tmp_path, walk())
    for path in folder.glob("results/*00000[13].*"):
        path.unlink()
    assert_frames(*unpacked(folder), [0, 2, 4])
    lines = (folder / "traj.txt").read_text().splitlines(True)
    put(folder / "traj.txt", "".join(lines[::2]))
    assert_frames(*unpacked(folder), [0, 2, 4])
    put(folder / "traj.txt", "".join(lines[::4]))
    assert refusal(folder).code == "pose_count"


def test_replica_without_its_camera_file_has_the_published_camera(tmp_path):
    frames = replace(walk().pick([0]), colours=[np.zeros((680, 1200, 3), "u1")], depths=[np.ones((680, 1200))])
    folder = makers.replica(tmp_path, frames)
    (tmp_path / "cam_params.json").unlink()
    capture = read_capture([folder])
    assert (capture.shots[0].camera.fx, capture.shots[0].camera.cx, capture.depth_units_per_m) == (600, 599.5, 6553.5)
    assert "assumed" in capture.notes[0]


def test_of_thousands_of_frames_only_those_kept_are_decoded(tmp_path):
    """All the others are rubbish, which would be an error."""
    frames, count = walk(), 2001
    poses = [makers.quaternion(pose) + pose[:3, 3].tolist() for pose in np.array(frames.poses) @ makers.OPENGL]
    folder = makers.record3d(tmp_path / "capture", frames, poses=[poses[k // 500] for k in range(count)])
    with makers.zipfile.ZipFile(path := tmp_path / "long.r3d", "w") as archive:
        archive.write(folder / "metadata", "metadata")
        for k in range(count):
            for ending in ("jpg", "depth"):
                content = b"rubbish" if k % 500 else (folder / f"rgbd/{k // 500}.{ending}").read_bytes()
                archive.writestr(f"rgbd/{k}.{ending}", content)
    built = Scene(tmp_path / "scene").recon(str(path), max_frames=5)
    assert [(row["file"], row["time_s"]) for row in built.rows] == [(f"{k}.jpg", k / 5) for k in range(0, count, 500)]


def test_frames_of_hevc_with_open_groups_are_found_without_decoding_the_rest(tmp_path):
    bars = [np.where(np.arange(128) < k, 220, 20).astype("u1") for k in range(120)]
    options = {"x265-params": "keyint=12:min-keyint=12:scenecut=0:open-gop=1:bframes=4:b-adapt=0:log-level=none"}
    makers.video(tmp_path / "rgb.mp4", [np.tile(bar[:, None], (64, 1, 3)) for bar in bars], -1, "libx265", options)
    video, places = IndexedVideo(tmp_path / "rgb.mp4"), [0, 11, 59, 60, 119]
    assert [int((frame[32, :, 1] > 120).sum()) for frame in video.frames(places)] == places
    assert len(video) == 120
    assert video.cheaper([0, 29, 59, 88], np.arange(120)) == [0, 24, 60, 84]


def test_a_thinned_stray_scan_keeps_frames_whole(tmp_path):
    frames = walk().pick([k % 5 for k in range(21)])
    makers.stray(tmp_path, frames)
    makers.video(tmp_path / "rgb.mp4", frames.colours, options={"crf": "14", "g": "9", "sc_threshold": "0"})
    capture = read_capture([tmp_path])
    shots = unpack(capture, capture.shots[::10])
    assert [shot.time_s for shot in shots] == pytest.approx([0, 9 / 5, 18 / 5])
    assert_frames(capture, shots, [0, 4, 3])


def test_the_front_camera_has_no_poses(tmp_path):
    capture = read_capture([makers.r3d(tmp_path / "capture", walk(), poses=[[0, 0, 0, 1, 0, 0, 0]] * 5)])
    assert not capture.posed
    assert [shot.world_from_camera for shot in capture.shots] == [None] * 5


def test_intrinsics_follow_the_focus(tmp_path):
    each = [[150 + k, 150 + k, 96, 72] for k in range(5)]
    capture = read_capture([makers.r3d(tmp_path / "capture", walk(), perFrameIntrinsicCoeffs=each)])
    assert [shot.camera.fx for shot in capture.shots] == [150, 151, 152, 153, 154]


def test_given_intrinsics_may_be_for_the_stored_or_the_upright_picture(tmp_path):
    folder = makers.stray(tmp_path, walk(90))
    for given in ((160, 161, 98.5, 69), (161, 160, 74, 98.5)):
        camera = read_capture([folder], given).shots[0].camera
        assert (camera.width, camera.fx, camera.fy, camera.cx, camera.cy) == (144, 161, 160, 74, 98.5)


def test_arkitscenes_for_detection_has_only_small_frames(tmp_path):
    folder = makers.arkit_scenes(tmp_path, walk())
    shutil.rmtree(folder / "vga_wide")
    shutil.rmtree(folder / "confidence")
    _, shots = unpacked(folder)
    assert [shot.camera.fx for shot in shots] == [75] * 5
    assert [shot.time_s for shot in shots] == pytest.approx([0, 0.2, 0.4, 0.6, 0.8])


def test_scannets_own_sizes_are_one_view(tmp_path):
    frames = replace(walk().pick([0]), colours=[np.zeros((968, 1296, 3), "u1")], depths=[np.ones((480, 640))])
    _, (shot,) = unpacked(makers.scannet(tmp_path, frames))
    camera = shot.camera.resized(192, 144)
    assert (camera.fx, camera.fy, camera.cx, camera.cy) == pytest.approx((150, 151, 98.5, 69))


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize(
    ("model", "params"),
    [
        ("SIMPLE_PINHOLE", [150, 97, 70]),
        ("SIMPLE_RADIAL", [150, 97, 70, 0.1]),
        ("RADIAL", [150, 97, 70, 0.1, -0.2]),
        ("OPENCV", [150, 152, 97, 70, 0.1, -0.2, 0.01, 0.02]),
        ("FULL_OPENCV", [150, 152, 97, 70, 0.1, -0.2, 0.01, 0.02, 0.3, 0, 0, 0]),
    ],
)
def test_colmap_lenses_project_as_colmap_does(model, params, text, tmp_path):
    import pycolmap

    makers.colmap(tmp_path, walk().pick([0]), text, model=model, params=params, depth=False)
    (shot,) = read_capture([tmp_path]).shots
    (image,) = (built := pycolmap.Reconstruction(tmp_path / "sparse/0")).images.values()
    point = 0.4 * TABLE_TOP
    pixel = shot.camera.project(transform(invert(shot.world_from_camera), point))
    assert pixel + 0.5 == pytest.approx(image.project_point(point), abs=1e-6)
    assert built.num_reg_images() == 1


@pytest.mark.parametrize("text", [False, True])
def test_a_colmap_fisheye_is_refused(text, tmp_path, refusal):
    makers.colmap(tmp_path, walk(), text, model="OPENCV_FISHEYE", params=[150, 150, 96, 72, 0, 0, 0, 0])
    assert "image_undistorter" in refusal(tmp_path).hint


def test_colmap_takes_the_largest_model_and_images_that_were_shrunk_since(tmp_path):
    makers.colmap(tmp_path, walk().pick(range(2)), depth=False)
    makers.colmap(tmp_path, walk().pick(range(4)), at="sparse/1", depth=False)
    put(tmp_path / "images/shot 9.jpg", walk().colours[4])
    for path in tmp_path.glob("images/*"):
        Image.open(path).reduce(2).save(path)
    capture = read_capture([tmp_path])
    assert [shot.camera for shot in capture.shots] == [makers.DEPTH] * 4
    assert "shot 9.jpg" in capture.notes[1]


@pytest.mark.parametrize("make", [makers.colmap, makers.nerfstudio])
@pytest.mark.parametrize(("roll", "tag"), [(90, 6), (180, 3), (270, 8)])
def test_poses_found_without_regard_to_exif_turn_with_the_photo(make, roll, tag, tmp_path):
    make(tmp_path, walk(roll), depth=False)
    (exif := Image.Exif())[0x0112] = tag
    for path in tmp_path.glob("images/*"):
        Image.open(path).save(path, exif=exif)
    shot = read_capture([tmp_path]).shots[0]
    assert shot.world_from_camera[:3, :3] == pytest.approx(walk().poses[0][:3, :3])
    assert read_colour(shot.colour).shape[:2] == (shot.camera.height, shot.camera.width)


def test_distortion_turns_with_the_picture(tmp_path):
    makers.nerfstudio(tmp_path, walk().pick([0]), distortion_params=[0.1, -0.2, 0.3, 0, 0.01, 0.02])
    (shot,) = read_capture([tmp_path]).shots
    assert shot.camera.distortion == (0.1, -0.2, 0.01, 0.02, 0.3)
    point = 0.4 * TABLE_TOP
    (x, y), after = (
        one.camera.project(transform(invert(one.world_from_camera), point)) for one in (shot, turned(shot, 1))
    )
    assert after == pytest.approx((y, 191 - x))
