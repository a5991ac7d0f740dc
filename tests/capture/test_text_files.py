import numpy as np
import pytest

from theodolite.capture.discover import read_capture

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
