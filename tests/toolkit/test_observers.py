"""Every way to place and turn an observer, worked by hand on the plan in `stage.py`."""

import pytest
from pytest import approx
from toolkit.stage import drawn_map, refusal, row


def offsets(scene, observer, target="lamp"):
    found = row(scene, f"side {observer} --of {target}")
    return found["forward_m"], found["right_m"], found["up_m"]


@pytest.mark.parametrize(
    ("target", "angle", "words"),
    [
        ("lamp", 45, ("right", "front", "right", "front-right", "front-right", "above")),
        ("plant", -90, ("left", "front", "left", "front-left", "left", "level")),
        ("chair_1", -153.43, ("left", "behind", "back", "back-left", "back-left", "level")),
        ("chair_2", 108.43, ("right", "behind", "right", "back-right", "right", "level")),
    ],
)
def test_each_vocabulary(scene, target, angle, words):
    found = row(scene, f"side --at plant --step right:2 --heading-of camera:f0 --step up:2cm --of {target}")
    fields = ("left_or_right", "front_or_behind", "three_way", "quadrant", "direction", "above_or_below")
    assert found["angle_deg"] == approx(angle)
    assert tuple(found[field] for field in fields) == words


@pytest.mark.parametrize(
    ("facing", "forward", "right"),
    [
        ("--facing tv", 3, -1),
        ("--back tv", -3, 1),
        ("--left tv", -1, -3),
        ("--right tv", 1, 3),
        ("--facing plant", 1, 3),
        ("--facing-camera 1", -1, -3),
        ("--heading-of camera:f1", 1, 3),
        ("--facing 'plant->sofa'", -1, -3),
        ("--facing 'plant → sofa'", -1, -3),
        ("--facing wall_1", 3, -1),
        ("--facing 'tv|plane'", 3, -1),
        ("--facing east", -1, -3),
        ("--left N", -1, -3),
        ("--facing bev:f0:50%,50%:10%,50%", 1, 3),
        ("--facing bev:f0:500,900", -3, 1),
        ("--facing tv --turn 90", -1, -3),
        ("--facing tv --turn -90", 1, 3),
        ("--facing tv --turn 180°", -3, 1),
        ("--facing tv --step forward:1", 2, -1),
        ("--facing tv --step back:1", 4, -1),
        ("--facing tv --step left:3", 3, 2),
        ("--facing tv --step right:50cm", 3, -1.5),
        ("--facing tv --turn 90 --step forward:1 --step left:1", -2, -2),
        ("--primary left=plant", 3, -1),
        ("--primary forward=plant --secondary top=gravity", 1, -3),
    ],
)
def test_each_facing(scene, facing, forward, right):
    """From the sofa, a mark lies 3 m up the page and 1 m to its left."""
    drawn_map(scene)
    scene.run("compass --start sofa --end tv --orientation north")
    assert offsets(scene, f"--at sofa {facing}", "bev:f0:40%,20%")[:2] == approx((forward, right))


@pytest.mark.parametrize(
    ("observer", "expected"),
    [
        ("--view 0", (6, 2, -0.75)),
        ("--view 1", (2, 2, -0.75)),
        ("--view 2", (6, 2, -0.75)),
        ("--view 3", (6, 2, -0.75)),
        ("--view 0 --step down:1", (6, 2, 0.25)),
        ("--at-camera 1 --facing sofa", (2, 2, -0.75)),
        ("--at camera:f1 --back sofa", (-2, -2, -0.75)),
        ("--at-map f0:50%,40% --facing tv", (1, 2, 0.75)),
        ("--at scene --heading-of camera:f0", (1, 1, -0.75)),
        ("--at f5:80,60 --facing tv", (2.4, 2, 0.35)),
        ("--observer wall_1", (3, -2, -0.75)),
        ("--at sofa --primary forward=up --secondary top=tv", (0.35, -2, 2)),
    ],
)
def test_each_position(scene, observer, expected):
    drawn_map(scene)
    assert offsets(scene, observer) == approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    "placing",
    ["--at sofa --facing plant --turn 30", "--at-camera 2", "--at-map f0:30%,60% --left tv --step forward:1"],
)
def test_a_stored_observer_sees_what_an_inline_one_does(scene, placing):
    drawn_map(scene)
    scene.run(f"add-instance --name me {placing}")
    assert offsets(scene, "--observer me") == approx(offsets(scene, placing))


def test_an_observer_is_turned_moved_and_turned_again(scene):
    scene.run("add-instance --name me --view 5 --pixel 50%,50% --facing tv")
    assert offsets(scene, "--observer me") == approx((2.4, 2, 0.35), abs=2e-3)
    scene.run("add-instance --name me --turn 90")
    assert "facing as before" in scene.run("add-instance --name me --at plant").conclusion
    assert offsets(scene, "--observer me") == approx((4, -2, 0.35), abs=2e-3)
    scene.run("add-instance --name me --step forward:1")
    assert offsets(scene, "--observer me") == approx((3, -2, 0.35), abs=2e-3)


def test_an_object_takes_a_facing_and_keeps_its_extent(scene):
    assert refusal(scene, "side --observer tv --of lamp").code == "no_facing"
    assert row(scene, "add-instance --name tv --facing sofa")["of"] == "tv_1"
    assert offsets(scene, "--observer tv") == approx((1, -2, -0.75))
    assert row(scene, "size --of tv")["length_m"] == 1
    assert "tv_1 faces the opposite way" in str(scene.run("side --view 0 --of tv"))
    assert "tv_1 faces to the left" in str(scene.run("side --view 1 --of tv"))


def test_a_point_cannot_take_the_label_of_an_object(scene):
    assert "sofa_1" in refusal(scene, "add-instance --name sofa --at lamp").hint


@pytest.mark.parametrize(
    ("view", "right", "forward", "range_word"), [(0, "right", -1, "closer"), (1, "left", -2, "closer")]
)
def test_one_thing_against_another(scene, view, right, forward, range_word):
    found = row(scene, f"side --view {view} --of lamp --relative-to tv")
    assert (found["left_or_right"], found["above_or_below"], found["forward_m"]) == (right, "below", forward)
    assert found["closer_or_farther"] == range_word
    other = row(scene, f"side --view {view} --of tv --relative-to lamp")
    assert (other["right_m"], other["closer_or_farther"]) == (-found["right_m"], "farther")


def test_a_thing_on_a_boundary_is_called_close(scene):
    reading = scene.run("side --at sofa --facing tv --of tv")
    assert "straight ahead" in reading.conclusion
    assert "right" not in reading.conclusion
    assert "left or right: right (a close call)" in reading.details[0]


def test_a_heading_between_two_things_in_one_place_is_doubted(scene):
    scene.run("add-instance --name cushion --at sofa --facing tv --step forward:5mm")
    reading = scene.run("side --at sofa --facing cushion --of lamp")
    assert reading.rows[0]["plus_minus"]["angle_deg"] == 180
    assert "barely known" in reading.warnings[0]


@pytest.mark.parametrize(
    ("observer", "code"),
    [
        ("", "bad_arguments"),
        ("--at sofa", "no_facing"),
        ("--at sofa --facing sofa", "no_direction"),
        ("--at sofa --facing up", "no_direction"),
        ("--at sofa --facing north", "no_north"),
        ("--at sofa --facing tv --left lamp", "bad_arguments"),
        ("--at sofa --view 0", "bad_arguments"),
        ("--at sofa --primary forward=tv --secondary back=lamp", "bad_arguments"),
        ("--at-map f0:50%,50% --facing tv", "no_map"),
        ("--view 9", "unknown_frame"),
    ],
)
def test_an_observer_that_is_not_fixed_is_refused(scene, observer, code):
    assert refusal(scene, f"side {observer} --of lamp").code == code
