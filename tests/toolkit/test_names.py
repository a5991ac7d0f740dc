"""What names mean, what wrong ones are told, and correcting the registry."""

import subprocess
import sys

import pytest
from toolkit.stage import THINGS, refusal, row


def names(scene):
    return [found["of"] for found in scene.run("list-instance").rows]


@pytest.mark.parametrize("text", ["sofa_1", "sofa", "Sofa 1", "the couch", "SOFAS", " settee "])
def test_ways_to_say_one_name(scene, text):
    assert scene.size(of=text).rows[0]["of"] == "sofa_1"


def test_a_frame_picks_one_of_a_label(scene):
    assert row(scene, "size --of f4:chair")["of"] == "f4:chair_1"


@pytest.mark.parametrize(
    "call",
    [
        "distance --a tv --b {}",
        "side --at {} --facing tv --of lamp",
        "size --of tv {} --known 1.01",
        "count --of {}",
        "add-instance --name me --at tv --facing {}",
        "add-instance --name nook --region tv {}",
        "compass --heading camera:f0=north --query 'tv->{}'",
        "drop --instance {}",
        "rename --of {} --to seat",
    ],
)
@pytest.mark.parametrize(("wrong", "meant"), [("sofaa", "sofa"), ("sofa_2", "sofa_1")])
def test_a_wrong_name_lists_the_right_ones(scene, call, wrong, meant):
    error = refusal(scene, call.format(wrong))
    assert (error.code, error.exit_code, error.hint) == ("unknown_name", 2, f"Did you mean {meant}?")
    assert all(name in error.message for name in THINGS)


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("chair", "ambiguous_name", "chair_1 or chair_2"),
        ("bed", "none_found", "found no bed"),
        ("camera:f6", "unknown_frame", "f0 to f5"),
        ("camera:x", "bad_name", "frame number"),
        ("f0:lamp", "not_in_frame", "lamp_1"),
        ("f0:200,10", "outside_frame", "160 by 120"),
        ("f0:0.5,0.5", "outside_frame", "fractions"),
        ("f0:50%,1%", "no_depth", "no depth"),
        ("wall_2", "unknown_name", "wall_1"),
    ],
)
def test_names_that_mean_no_one_thing(scene, text, code, words):
    error = refusal(scene, f"depth --view 0 --of {text}")
    assert error.code == code
    assert words in str(error)


def test_drop_rename_and_undo(scene):
    assert refusal(scene, "drop --instance chair_1 chair_9").code == "unknown_name"
    scene.run("drop --instance chair_1")
    assert row(scene, "count --of chair")["count"] == 1
    assert "was dropped" in refusal(scene, "size --of chair_1").message
    scene.run("rename --of chair --to seat")
    assert row(scene, "count --of chair")["instances"] == ["seat"]
    assert refusal(scene, "rename --of seat --to tv_1").code == "name_taken"
    scene.run("size --of seat")
    scene.run("undo")
    assert names(scene)[-1] == "chair_2"
    scene.run("undo")
    assert names(scene) == list(THINGS)
    assert refusal(scene, "undo").code == "nothing_to_undo"


def test_readouts_import_nothing_heavy(scene):
    lines = [
        "distance --a sofa --b chair tv wall f0:80,90",
        "side --at sofa --facing tv --of lamp",
        "depth --view 0 --of f0:sofa",
        "size --of sofa --known 2",
        "elevation --of tv",
        "count --of bed",
        "order --of tv sofa",
        "motion --of camera:f0 camera:f1",
        "compass --heading camera:f0=north --query 'sofa->tv'",
        "project --of sofa --view 0",
        "add-instance --name me --at sofa --facing tv",
        "list-instance",
    ]
    script = "import sys, theodolite; list(map(theodolite.Scene(sys.argv[1]).run, sys.argv[2:])); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, scene.folder, *lines], text=True).split()
    assert "theodolite.toolkit.commands.project" in loaded
    assert not {"torch", "transformers", "scipy", "cv2"} & set(loaded)
