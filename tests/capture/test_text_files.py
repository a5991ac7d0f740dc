import numpy as np
import pytest
from capture import makers

from theodolite.capture.discover import read_capture
from theodolite.toolkit.grammar import intrinsics

TABLES = [
    ("seven_scenes", "frame-000025.pose.txt"),
    ("tum", "groundtruth.txt"),
    ("tum", "depth.txt"),
    ("redwood", "trajectory.log"),
    ("slambook", "pose.txt"),
    ("deep_video_mvs", "poses.txt"),
    ("deep_video_mvs", "K.txt"),
]
SAVED = {
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "commas": lambda text: text.replace(" ", ","),
    "commas and spaces": lambda text: text.replace(" ", ", "),
    "semicolons": lambda text: text.replace(" ", ";"),
    "tabs": lambda text: text.replace(" ", "\t").replace("\n", "\t\n"),
    "comments and blank lines": lambda text: "Kitchen scan\n" + text.replace("\n", " # checked\n\n# next\n"),
    "pasted from a chat": lambda text: f"```\n{text}\n```\n",
    "no last newline": str.rstrip,
}


@pytest.mark.parametrize(("layout", "name"), TABLES)
def test_tables_read_alike_however_they_were_saved(write, layout, name):
    folder = getattr(write, layout)()
    camera, text = read_capture([folder]).shots[0].camera, (folder / name).read_text()
    for form, change in SAVED.items():
        write.text(f"scan/{name}", change(text))
        capture = read_capture([folder])
        assert write.has_the_poses(capture), form
        assert capture.shots[0].camera == camera, form


@pytest.mark.parametrize(("layout", "name"), [*TABLES, ("nerf", "transforms.json")])
def test_a_damaged_file_is_named(write, refusal, layout, name):
    path = getattr(write, layout)() / name
    text = path.read_text()
    for damaged in (b"", text.encode("utf-16"), (text + "7\n").encode(), b"\x00" * 64):
        path.write_bytes(damaged)
        assert name in refusal(path.parent).message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0;0;0,5;0;0;0;1\n", "line 1: '0,5' is not a number"),
        ("0 0 0,5 0 0 0 1\n", "line 1: '0,5' is not a number"),
        ("(0.229) (0.006) 0 (0.000) (0.113) 0 0.993\n", "line 1: '(0.229)' is not a number"),
        ("#DIV/0!,0.000,0,0,0,0,1\n", "line 1: '#DIV/0!' is not a number"),
        ("0,0,,0,0,0,1\n", "line 1: a value is missing"),
        ("\n0 0 0 0 0 1\n", "line 2: expected 7 numbers"),
        ("0 0 0 0 0 0 2\n", "line 1: the pose is not a rigid motion"),
        ("# tx ty tz qw qx qy qz\n0 0 0 1 0 0 0\n", "line 1: the header gives the columns as"),
    ],
)
def test_a_doubtful_line_is_reported_and_not_guessed_at(write, refusal, text, words):
    folder = write.slambook()
    path = write.text("scan/pose.txt", text * 3)
    assert f"{path}, {words}" in refusal(folder).message


def test_a_slip_in_the_first_row_is_not_taken_for_a_title(write, refusal):
    path = write.tum() / "depth.txt"
    path.write_text(path.read_text().replace("1305031229.000000 ", "n/a "))
    assert f"{path}, line 2: 'n/a' is not a number" in refusal(path.parent).message


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (np.transpose, "column by column"),
        (lambda pose: pose * [2, 2, 2, 1], "scaled"),
        (lambda pose: pose * [1, -1, 1, 1], "mirror"),
    ],
)
def test_a_matrix_that_is_no_rigid_motion_is_refused(write, refusal, change, words):
    folder = write.seven_scenes()
    np.savetxt(folder / "frame-000025.pose.txt", change(write.pose(1)))
    assert words in refusal(folder).message


def test_rounded_rotations_come_back_orthonormal(write):
    folder = write.seven_scenes()
    np.savetxt(folder / "frame-000025.pose.txt", write.pose(1)[:3], fmt="%.2f")
    pose = read_capture([folder]).shots[1].world_from_camera
    assert pose[:3, :3] @ pose[:3, :3].T == pytest.approx(np.eye(3))
    assert pose == pytest.approx(write.pose(1), abs=0.005)


@pytest.mark.parametrize("mark", ["-inf", "nan", "-1.#INF", "0"])
def test_lost_tracking_leaves_a_frame_without_a_pose(write, refusal, mark):
    folder, lost = write.seven_scenes(), f"{mark} {mark} {mark} {mark}\n" * 4
    write.text("scan/frame-000025.pose.txt", lost)
    assert [shot.world_from_camera is None for shot in read_capture([folder]).shots] == [False, True, False]
    for path in folder.glob("*.pose.txt"):
        path.write_text(lost)
    assert refusal(folder).code == "no_poses"


@pytest.mark.parametrize(
    ("make", "options", "names"),
    [
        (makers.stray, {}, ["odometry.csv"]),
        (makers.stray, {"lens_columns": False}, ["odometry.csv", "camera_matrix.csv"]),
        (makers.arkit_scenes, {}, ["lowres_wide.traj", "vga_wide_intrinsics/4104_999.800.pincam"]),
        (makers.scannet, {}, ["pose/5.txt", "intrinsic/intrinsic_depth.txt"]),
        (makers.replica, {}, ["traj.txt"]),
        (makers.colmap, {"text": True}, ["sparse/0/cameras.txt", "sparse/0/images.txt"]),
    ],
)
def test_tables_of_phones_and_data_sets_read_alike_too(make, options, names, tmp_path):
    def read():
        shots = read_capture([folder]).shots
        return [(shot.colour, shot.camera, shot.time_s, shot.world_from_camera.tolist()) for shot in shots]

    folder = make(tmp_path, makers.walk().pick(range(3)), **options)
    expected = read()
    for name in names:
        text = (folder / name).read_text().replace(", ", " ").replace("shot ", "shot\0")
        for form, change in SAVED.items():
            makers.put(folder / name, change(text).replace("\0", " "))
            assert read() == expected, (name, form)


TYPED = [
    "490 491 265 170",
    "\ufeff490,\t491, 265, 170,\r\n",
    "[490; 491; 265; 170]",
    "cx=265, cy=170, FX=4.9e2, fy=491",
    '{"fx": 490.0, "fy": 491, "cx": 265, "cy": 170}',
    "Camera\nfx: 490\nfy: 491\n\ncx: 265\ncy: 170\nwidth: 540\n",
    "[[490.   0. 265.]\n [  0. 491. 170.]\n [  0.   0.   1.]]",
]


@pytest.mark.parametrize("text", TYPED)
def test_intrinsics_are_read_as_typed_in_a_file_or_for_the_flag(write, text):
    assert intrinsics(text) == (490, 491, 265, 170)
    folder = write.deep_video_mvs()
    write.text("scan/K.txt", text)
    camera = read_capture([folder]).shots[0].camera
    assert (camera.fx, camera.fy, camera.cx, camera.cy) == (490, 491, 265, 170)


@pytest.mark.parametrize(
    "text",
    [
        "490,5 491,5 265,5 170,5",
        "fx=490,5 fy=491,5 cx=265,5 cy=170,5",
        "fx=490 fx=491 cx=265 cy=170",
        "490 0 0 0 491 0 265 170 1",
        "490 491 265",
    ],
)
def test_doubtful_intrinsics_are_not_guessed_at(write, refusal, text):
    with pytest.raises(ValueError, match="fx,fy,cx,cy"):
        intrinsics(text)
    folder = write.deep_video_mvs()
    write.text("scan/K.txt", text)
    assert "K.txt" in refusal(folder).message
