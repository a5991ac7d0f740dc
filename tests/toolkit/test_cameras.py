"""The signs of `motion`, `place-camera`, `depth` and `project`, worked by hand on the plan in `stage.py`."""

import json

import pytest
from pytest import approx
from toolkit.stage import refusal, row

FIELDS = ("forward_m", "right_m", "up_m", "turn_deg", "pitch_deg", "roll_deg")


def motion(scene, start, end):
    return scene.run(f"motion --of camera:f{start} --of camera:f{end}")


@pytest.mark.parametrize(
    ("start", "end", "expected", "words"),
    [
        (0, 1, (4, 4, 0, -90, 0, 0), "turned 90° (±1°) left"),
        (1, 0, (4, -4, 0, 90, 0, 0), "towards its front-left"),
        (0, 2, (0, 0, 0, 0, -36.87, 0), "tilted 37° (±1°) down"),
        (0, 3, (0, 0, 0, 0, 0, 30), "rolled 30° (±1°) clockwise"),
        (3, 0, (0, 0, 0, 0, 0, -30), "anticlockwise"),
        (0, 4, (-1, -1, 0.5, 45, 0, 0), "towards its back-left"),
        (2, 4, (-1, -1, 0.5, 45, 36.87, 0), "0.50 m (±0.02) up"),
        (0, 0, (0, 0, 0, 0, 0, 0), "stayed in place, and did not turn"),
    ],
)
def test_motion(scene, start, end, expected, words):
    reading = motion(scene, start, end)
    assert tuple(reading.rows[0][field] for field in FIELDS) == approx(expected)
    assert words in reading.conclusion


def test_the_picture_turns_against_the_camera(scene):
    assert motion(scene, 0, 3).rows[0]["image_rotation_deg"] == -30
    # The sofa was straight below the middle; turned anticlockwise on the page, it goes to the right.
    assert row(scene, "project --of sofa --view 3")["pixel"] == approx([80 + 27.5 / 2, 60 + 27.5 * 0.866], abs=0.1)


@pytest.mark.parametrize(
    ("how", "direction", "turn", "words"),
    [
        ("--turn 90", None, 90, "turned 90° right"),
        ("--turn -20", None, -20, "turned 20° left"),
        ("--orbit jar --by 90", "front-right", -90, "to its right"),
        ("--orbit jar --by -90", "front-left", 90, "to its left"),
        ("--orbit jar --by 180", "front", 180, "180° round jar"),
    ],
)
def test_a_stated_camera(photos, how, direction, turn, words):
    assert refusal(photos, "motion --of camera:f0 --of camera:f1").code == "unplaced_frame"
    assert words in photos.run(f"place-camera 1 --from 0 {how}").conclusion
    reading = motion(photos, 0, 1)
    found = reading.rows[0]
    assert (found["direction"], found["turn_deg"], found["distance_m"]) == (direction, turn, None)
    assert f"turned {abs(turn)}°" in reading.conclusion
    assert " m " not in str(reading)


def test_stated_turns_add_up(photos):
    photos.run("place-camera 1 --from 0 --turn 90")
    photos.run("place-camera 2 --from 1 --turn 90")
    found = motion(photos, 2, 0).rows[0]
    assert (found["turn_deg"], found["image_rotation_deg"]) == (180, None)
    assert "camera:f1 faces to the left" in str(photos.run("side --view 2 --of camera:f1"))


def test_a_spot_without_depth_has_a_direction_from_where_it_was_taken(photos):
    """With the usual lens, the picture's right edge lies atan(0.5 / 0.82) = 31° from its middle."""
    photos.run("place-camera 1 --from 0 --turn 90")
    found = row(photos, "side --view 1 --of f0:100%,50%")
    assert (found["angle_deg"], found["three_way"], found["forward_m"]) == (approx(-59, abs=2), "left", None)
    assert found["plus_minus"]["angle_deg"] > 15
    assert row(photos, "side --view 0 --of f1:40%,30%,60%,90%")["angle_deg"] == approx(90, abs=1)
    photos.run("place-camera 2 --from 0 --orbit f0:40%,30%,60%,70% --by 90")
    assert motion(photos, 0, 2).rows[0]["direction"] == "front-right"
    for line in ("side --view 2 --of f0:50%,50%", "side --view 1 --of f0:10%,50% --relative-to f0:90%,50%"):
        assert refusal(photos, line).code == "unplaced_frame"


def test_two_groups_are_refused_until_joined(photos):
    photos.run("place-camera 1 --from 0 --turn 90")
    photos.run("place-camera 3 --from 2 --orbit jar --by 90")
    photos.run("compass --heading camera:f3=north")
    for line in ("motion --of camera:f0 camera:f3", "side --view 0 --of jar", "compass --heading-of camera:f0"):
        assert refusal(photos, line).code == "unconnected"
    photos.run("place-camera 2 --from 1 --turn 90")
    assert motion(photos, 0, 3).rows[0]["turn_deg"] == 90
    assert row(photos, "side --view 0 --of jar")["direction"] == "back"
    assert row(photos, "compass --heading-of camera:f0")["direction"] == "west"


def test_no_distance_is_made_up_once_there_are_metres(photos):
    photos.run("place-camera 1 --from 0 --orbit jar --by 90")
    photos.run("distance --a camera:f0 --b jar --known 2m")
    assert motion(photos, 0, 1).rows[0]["right_m"] == approx(2)
    assert refusal(photos, "place-camera 2 --from 0 --orbit tree --by 90").code == "unknown_name"


def test_a_measured_camera_is_not_overruled(scene):
    assert "keeps its measured pose" in scene.run("place-camera 1 --from 0 --orbit sofa --by 90").conclusion
    assert refusal(scene, "place-camera 1 --from 0 --orbit sofa --by -90").code == "contradiction"


@pytest.mark.parametrize(
    ("observer", "depth", "straight"),
    [("--view 0", 4, 4.1485), ("--view 2", 3.86, 4.1485), ("--view 0 --turn 180", -4, 4.1485), ("--view 5", 4, 4)],
)
def test_depth_runs_along_the_tilted_axis(scene, observer, depth, straight):
    reading = scene.run(f"depth {observer} --of sofa")
    assert (reading.rows[0]["depth_m"], reading.rows[0]["range_m"]) == approx((depth, straight))
    assert ("behind the observer" in reading.conclusion) == (depth < 0)


def test_depths_are_compared(scene):
    assert "tv_1 is 3.00 m (±0.07) deeper than sofa_1" in str(scene.run("depth --view 0 --of tv --of sofa"))


def test_projection(scene):
    lamp, sofa, chair = scene.run("project --of lamp sofa chair_2 --view 0").rows
    assert (lamp["pixel"], lamp["depth_m"], lamp["visible"]) == ([113.3, 72.5], 6, True)
    assert sofa["box"] == approx([80 - 100 / 3.6, 60 + 70 / 4.4, 80 + 100 / 3.6, 60 + 150 / 3.6], abs=0.1)
    assert (chair["pixel_percent"], chair["box"], chair["visible"]) == ([112.5, 79.2], None, False)


def test_a_pixel_projects_onto_itself(scene):
    assert row(scene, "project --of f4:70,90 --view 4")["pixel"] == approx([70, 90], abs=0.1)


def test_what_is_hidden_or_behind(scene):
    scene.run("add-instance --name ball --at sofa --facing tv --step forward:1")
    scene.run("add-instance --name door --at-camera 0 --step back:1")
    reading = scene.run("project --of ball door --view 5")
    ball, door = reading.rows
    assert (ball["visible"], ball["hidden_by"], door["visible"], door["pixel"]) == (False, "sofa_1", False, None)
    assert "behind the camera" in reading.conclusion


def test_a_box_that_fills_the_picture_is_in_it(scene, tmp_path):
    path = tmp_path / "boxes.json"
    path.write_text(json.dumps({"objects": [{"label": "curtain", "center": [0, -3.5, 1.5], "size": [3, 0.1, 3]}]}))
    scene.import_(path)
    found = row(scene, "project --of curtain --view 0")
    assert (found["visible"], found["box"]) == (True, approx([0, 0, 159, 119], abs=0.5))
