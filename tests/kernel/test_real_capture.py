"""Each interface and each way of ending on a public RGB-D scan, with the real masker. The truth is model-labelled."""

import json
import re
import shutil

import numpy as np
import pytest
from agents.fakes import says
from agents.protocols import pictures_in, text_in

from kernel.scripts import call, play
from theodolite import Scene

QUESTION = "How high is the top of the armchair?"


def with_the_masker(test):
    return pytest.mark.models(pytest.mark.slow(test))


@pytest.fixture(scope="module")
def built(test_data, tmp_path_factory):
    capture, scene = test_data / "captures" / "slambook_dining", Scene(tmp_path_factory.mktemp("dining"))
    files = [row["file"] for row in scene.recon(str(capture)).rows]
    chair = json.loads((capture / "truth.json").read_text())["objects"][0]
    frame = next(number for number, file in enumerate(files) if chair["frame"].endswith(file))
    return scene.folder, frame, chair["box"], pytest.approx(chair["top_height_m"], abs=chair["tol_top_m"])


@pytest.fixture
def dining(built, tmp_path):
    """The scene, a frame, a box round the armchair, and its top."""
    return Scene(shutil.copytree(built[0], tmp_path / "scene")), *built[1:]


def measuring(frame, box):
    return f"track = tools.track_box({frame}, {box})\ntop = geometry.box(tools.reconstruct().points_of(track)).top\n"


def test_the_depth_under_a_pixel_is_the_sensors(dining, test_data):
    scene, frame, *_ = dining
    chair = json.loads((test_data / "captures" / "slambook_dining" / "truth.json").read_text())["objects"][0]
    program = f"(x, y), world = {chair['inner_pixel']}, tools.reconstruct()\n"
    program += f"ReturnAnswer(geometry.to_camera(world.pose({frame}), world.points({frame})[y, x])[2])"
    played = play(scene, program, question="How far off is the armchair?", interface="single-pass")
    assert played.outcome.answer == pytest.approx(chair["inner_point_depth_m"], abs=0.03)


@with_the_masker
def test_code(dining):
    scene, frame, box, top = dining
    located = dict(zip(("left", "top", "right", "bottom"), 1000 * np.divide(box, (640, 480) * 2), strict=True))
    played = play(
        scene,
        f"box = vlm.locate({frame}, 'the armchair')\nprint(box)",
        says(json.dumps(located)),
        measuring(frame, "box") + "show(list(track.values()))\ntools.reconstruct().map(track)",
        "ReturnAnswer(top)",
        question=QUESTION,
        no_readouts=True,
    )
    assert (played.outcome.answer, played.record["stopped"]) == (top, None)
    assert len(played.cells[1]["pictures"]) >= 3


@with_the_masker
def test_single_pass(dining):
    scene, frame, box, top = dining
    program = f"reading = scene.elevation(of='f{frame}:{','.join(map(str, box))}')\n"
    program += "ReturnAnswer(reading.rows[0]['top_m'], reading)"
    played = play(scene, program, question=QUESTION, interface="single-pass")
    assert played.outcome.answer == top and played.record["rests_on"]


@with_the_masker
def test_react(dining):
    scene, frame, box, top = dining
    played = play(
        scene,
        call("tools.reconstruct"),
        call("tools.track_box", frame=frame, box=box),
        call("result_1.points_of", thing="$result_2"),
        call("geometry.box", points="$result_3"),
        call("ReturnAnswer", value="$result_4.top"),
        question=QUESTION,
        interface="react",
    )
    assert (played.outcome.answer, played.record["stopped"]) == (top, None)


@with_the_masker
def test_ending_by_the_last_answer(dining):
    scene, frame, box, top = dining
    script = measuring(frame, box) + "ReturnAnswer(top)", says("Look at the mask. Verdict: revise"), "show(track[4])"
    played = play(scene, *script, question=QUESTION, reflect=True, max_steps=3)
    assert (played.outcome.answer, played.record["stopped"]) == (top, "steps")


@with_the_masker
@pytest.mark.parametrize(
    ("limit", "why"),
    [
        ({"max_steps": 1}, "steps"),
        ({"max_failures": 1}, "failures"),
        ({"max_tool_calls": 2}, "tool_calls"),
        ({"max_tokens": 100}, "tokens"),
    ],
)
def test_ending_by_a_direct_answer_that_sees_the_evidence(dining, limit, why):
    scene, frame, box, top = dining

    def reads_it_off(request):
        return says("Answer: " + re.search(r"top = ([\d.]+)", text_in(request))[1])

    failing = measuring(frame, box) + f"show(track[{frame}])\ntools.reconstruct().points(99)"
    played = play(scene, failing, reads_it_off, question=QUESTION, **limit)
    assert (played.outcome.answer, played.record["stopped"]) == (top, why)
    assert len(pictures_in(played.requests[1])) == len(pictures_in(played.requests[0])) + 1
