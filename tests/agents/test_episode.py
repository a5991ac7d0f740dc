import json
from base64 import b64decode, b64encode
from io import BytesIO

import pytest
from agents.fakes import FakeToolkit
from PIL import Image

from theodolite.agents.episode import Settings, ask
from theodolite.agents.pictures import data_url
from theodolite.agents.report import render_report
from theodolite.agents.trajectory import Trajectory
from theodolite.errors import InputError, TheoError
from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.reading import Reading

QUESTION = "How tall is the lamp?"


def test_every_call_is_on_disk_before_it_is_reported(tmp_path):
    seen = []

    def on_call(argv, reading):
        record = json.loads((tmp_path / "run/trajectory.json").read_text())
        seen.append((argv[0], reading.command, record["steps"][-1]["argv"][0], record["status"]))

    ask(QUESTION, FakeToolkit(tmp_path), Settings(), tmp_path / "run", recon=["recon", "scan"], on_call=on_call)
    assert seen == [(name, name, name, "running") for name in ("recon", "question", "size", "bev", "answer")]


def test_the_outcome_names_a_trajectory_and_a_report_that_stands_alone(tmp_path):
    outcome = ask(QUESTION, FakeToolkit(tmp_path), Settings(), tmp_path / "run")
    told = json.loads(json.dumps(outcome.to_json()))
    assert set(told) == {"answer", "conclusion", "report", "trajectory", "usage", "warnings", "images"}
    assert (told["answer"], told["images"]) == (1.6, [str(tmp_path / "bev.png")])
    assert (told["usage"]["calls"], told["usage"]["tokens"]) == (4, 0)
    record = json.loads(outcome.trajectory.read_text())
    assert (record["version"], record["status"], record["answer"]) == (1, "answered", 1.6)
    page = outcome.report.read_text()
    for shown in (QUESTION, "theo size --of lamp", "The size reading.", b64encode(b"picture of bev").decode()):
        assert shown in page


def test_a_large_picture_is_sent_as_a_smaller_jpeg_of_the_same_size(tmp_path):
    Image.effect_noise((600, 500), 10).convert("RGB").save(path := tmp_path / "large.png")
    head, _, content = data_url(str(path)).partition(",")
    assert (head, Image.open(BytesIO(b64decode(content))).size) == ("data:image/jpeg;base64", (600, 500))
    assert len(content) < path.stat().st_size


def test_a_failure_is_recorded_and_reported(tmp_path):
    error, seen = InputError("no_input", "There is no scan."), []
    toolkit = FakeToolkit(tmp_path, failures={"recon": [error]})
    with pytest.raises(InputError):
        ask(QUESTION, toolkit, Settings(), tmp_path, recon=["recon", "scan"], on_call=lambda *call: seen.append(call))
    record = json.loads((tmp_path / "trajectory.json").read_text())
    assert (record["status"], record["error"]["code"]) == ("failed", "no_input")
    assert seen == [(["recon", "scan"], error)]
    assert "There is no scan." in (tmp_path / "report.html").read_text()


def test_a_folder_that_cannot_be_written_stops_the_episode_at_once(tmp_path):
    (tmp_path / "file").touch()
    toolkit = FakeToolkit(tmp_path)
    with pytest.raises(TheoError, match="permissions"):
        ask(QUESTION, toolkit, Settings(), tmp_path / "file/run")
    assert toolkit.calls == []


def test_all_text_in_the_report_stays_text(tmp_path):
    markup = '<b onclick="x">$steps</b>'
    trajectory = Trajectory(tmp_path / "t.json", markup, markup, markup, answer=markup, conclusion=markup)
    trajectory.warnings, trajectory.usage.model_calls = [markup], 1
    reading = Reading(markup, [{"of": markup}], details=[markup], warnings=[markup], images=["<b onclick>"], id=markup)
    trajectory.add("call", argv=[markup], seconds=0, reading=reading.to_json())
    trajectory.add("call", argv=[markup], seconds=0, **TheoError(markup, markup, markup).to_json())
    trajectory.add("model", text=markup, tool_calls=[{"name": markup}])
    trajectory.add("note", text=markup)
    page = render_report(trajectory)
    assert "<b " not in page
    assert "&lt;b onclick=&quot;x&quot;&gt;$steps&lt;/b&gt;" in page


@pytest.mark.parametrize(
    "text",
    [
        "Which? A. left B. right",
        "Which?\nOptions:\n(A) left\n(B) right.",
        "Which? a) left, b) right",
        "Which? A: left B: right",
    ],
)
def test_options_are_read_in_the_usual_styles(text):
    question = Question.read(text)
    assert (question.stem, question.options) == ("Which?", {"A": "left", "B": "right"})


@pytest.mark.parametrize(
    ("text", "value", "answer"),
    [
        ("How far?", "2.40", 2.4),
        ("How far?", "75 cm", 0.75),
        ("How far, in cm?", "75", 75),
        ("How many inches is it?", "2 ft", 24),
        ("How big (in square feet)?", "9.290304 m²", 100),
        ("How far did it turn?", "-45°", -45),
        ("Where?", "to the left.", "to the left"),
        ("Which? A. left B. right", "(b)", "B"),
        ("Which? A. left B. right", "B. Right", "B"),
        ("Which? A. 3 B. 2", "2", "B"),
    ],
)
def test_an_answer_takes_the_form_that_the_question_asks_for(text, value, answer):
    assert Question.read(text).answer_from(value) == answer


@pytest.mark.parametrize("value", ["C", "A. right", "left or right", " "])
def test_an_answer_that_is_no_option_is_refused(value):
    with pytest.raises(InputError):
        Question.read("Which? A. left B. right").answer_from(value)


def test_an_empty_question_is_refused(tmp_path):
    with pytest.raises(InputError, match="empty"):
        ask(" \n", FakeToolkit(tmp_path), Settings(), tmp_path)
