"""Checks that need cameras or intervals. The scene is drawn in toolkit/stage.py."""

import pytest
from checking.episodes import outcome
from toolkit import stage

from theodolite.scene.state import Scale

IMAGINED = "Standing at the TV and facing the sofa, is the lamp on my left or right? A. left B. right"
FROM_CAMERA = "side --view 0 --of lamp"


@pytest.fixture
def scene(tmp_path):
    return stage.scanned(tmp_path)


@pytest.mark.parametrize("cite", [False, True])
def test_a_camera_used_for_an_imagined_observer(scene, cite):
    told = outcome(scene, IMAGINED, FROM_CAMERA, "B", cite)
    assert "as seen from camera:f0, which is not the observer in the question" in told
    assert "supports A (left)" in told
    assert outcome(scene, IMAGINED, FROM_CAMERA, "A", cite) == "agrees"


def test_a_camera_used_for_an_observer_at_a_place_that_the_scene_does_not_know(scene):
    question = IMAGINED.replace("the TV", "the kitchen window")
    assert "imagines another observer" in outcome(scene, question, FROM_CAMERA, "B")
    assert outcome(scene, question, FROM_CAMERA, "A") == "unchecked"


def test_a_right_reading_dropped_for_the_cameras_view(scene):
    calls = f"side --at tv --facing sofa --of lamp; {FROM_CAMERA}"
    assert "supports A" in outcome(scene, IMAGINED, calls, "B")


@pytest.mark.parametrize(
    ("question", "calls", "right", "wrong", "supports"),
    [
        ("In image 1, is the lamp on the left or right?", FROM_CAMERA, "right", "left", "right"),
        (
            "From camera:f0, is the plant left or right of the lamp?",
            "side --view 0 --of plant --relative-to lamp",
            "left",
            "right",
            "left",
        ),
        (
            "Based on these images: If I am standing at the same spot and facing the same direction "
            "as shown in image 1, "
            "then I turn right, is the sofa on my left or right?",
            "side --view 0 --turn 90 --of sofa",
            "left",
            "right",
            "left",
        ),
        (
            "Which way did the camera turn from image 1 to image 2? A. Left B. Right",
            "motion --of camera:f0 camera:f1",
            "A",
            "B",
            "A",
        ),
        (
            "In which direction did I move from the first view to the second view? "
            "A. Diagonally forward and left B. Directly left C. Diagonally forward and right",
            "motion --of camera:f0 camera:f1",
            "C",
            "A",
            "C",
        ),
        (None, "motion --of camera:f0 camera:f1", "turned left", "turned right", "left"),
    ],
)
def test_it_tells_right_from_wrong(scene, question, calls, right, wrong, supports):
    assert outcome(scene, question, calls, right) == "agrees"
    assert f"supports {supports}" in outcome(scene, question, calls, wrong)


def test_a_motion_measured_the_other_way_round_does_not_bear(scene):
    question = "Which way did the camera turn from image 1 to image 2? A. Left B. Right"
    assert outcome(scene, question, "motion --of camera:f1 camera:f0", "A", cite=True) == "unchecked"


def test_a_thing_in_the_very_same_place_is_on_neither_side(scene):
    assert outcome(scene, None, "side --view 1 --of lamp --relative-to lamp", "left") == "agrees"


def test_an_order_of_appearance(scene):
    question = "In what order do they first appear? A. tv, sofa, lamp B. sofa, lamp, tv"
    assert "supports B" in outcome(scene, question, "order --of tv sofa lamp", "A")
    assert outcome(scene, question, "order --of tv sofa lamp", "B") == "agrees"


def test_the_interval_decides_how_far_off_is_too_far(tmp_path):
    question, call = "How long is the sofa?", "size --of sofa"
    assert "supports 2." in outcome(stage.scanned(tmp_path / "sensor"), question, call, "2.35")
    guessed = stage.scanned(tmp_path / "model", scale=Scale("model", 0.2, "model", 0.2))
    assert outcome(guessed, question, call, "2.35") == "agrees"
    assert "(±0.4)" in outcome(guessed, question, call, "2.6")


def test_with_no_scale_no_length_is_checked(tmp_path):
    assert (
        outcome(stage.scanned(tmp_path, scale=Scale()), "How long is the sofa?", "size --of sofa", "9") == "unchecked"
    )
