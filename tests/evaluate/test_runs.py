import json
import subprocess
import sys
import threading
from collections import Counter
from itertools import count

import pytest
from agents.fakes import KEY, calls
from evaluate.pupils import number_in, pupil, read_lines, riddles, write_lines
from toolkit import stage

from theodolite.api import Scene
from theodolite.errors import Outage
from theodolite.evaluate import scenes

BLIND = ("--without", "tools")


@pytest.fixture
def run(theo, tmp_path):
    questions = riddles(tmp_path, 6)
    return lambda *flags: theo("eval", questions, "--out", tmp_path / "run", *flags)


def test_an_unreadable_answer_is_counted_apart(run, tmp_path, monkeypatch):
    monkeypatch.setenv("THEO_API_KEY", KEY)
    with pupil(lambda request: ["A", "B, because a chair is there", ""][number_in(request) % 3]) as (model, _):
        summary = run(*model, *BLIND)
    assert (summary["score"], summary["n"], summary["unreadable"]) == (pytest.approx(100 / 3, abs=1e-3), 6, 2)
    assert summary["categories"]["odd"]["n"] == 3
    assert summary["usage"]["model_calls"] == pytest.approx((1 + 1 + 3) / 3, abs=1e-3)
    rows = read_lines(tmp_path / "run" / "results.jsonl")
    assert [(row["answer"], row["score"]) for row in rows[:3]] == [("A", 1), ("B", 0), (None, 0)]
    stored = b"".join(path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file())
    assert KEY.encode() not in stored


def test_a_killed_run_resumes_without_repeating_or_losing_an_item(run, tmp_path):
    reached, killed, asked = threading.Event(), threading.Event(), count(1)

    def answer(request):
        if next(asked) == 4:
            reached.set()
            killed.wait(600)
        return "A"

    with pupil(answer) as (model, requests):
        flags = [*model, *BLIND, "--jobs", "1"]
        argv = [sys.executable, "-m", "theodolite", "eval", tmp_path / "riddles.jsonl", "--out", tmp_path / "run"]
        with subprocess.Popen([*argv, *flags]) as process:
            assert reached.wait(600)
            refused = run(*flags)
            process.kill()
        killed.set()
        assert refused["error"]["code"] == "run_in_use"
        summary = run(*flags)
        assert sorted(Counter(map(number_in, requests)).values()) == [1, 1, 1, 1, 1, 2]  # the one that was broken off
        assert (summary["n"], summary["score"], summary["complete"]) == (6, 100, True)
        assert run(*flags) == summary and len(requests) == 7


def test_settings_are_never_mixed(run, tmp_path):
    assert run("--harness", "builtin")["error"]["code"] == "no_model"  # which fixes nothing, as nothing was answered
    with pupil(lambda _: "A") as (model, _):
        assert run(*model, *BLIND)["exit"] == 0
    before = (tmp_path / "run" / "summary.json").read_text()
    for more in (["--max-steps", "3"], ["--limit", "3"], ["--backend", "sfm"]):
        assert run(*model, *BLIND, *more)["error"]["code"] == "mixed_settings"
    assert "without ['tools']" in run(*model)["error"]["message"]
    assert run(*model[:2], "--base-url", "http://127.0.0.1/moved", *BLIND)["exit"] == 0  # nothing is left to send
    assert (tmp_path / "run" / "summary.json").read_text() == before
    (tmp_path / "run" / "run.json").write_text('{"theodolite_run": 2, "settings": {}}')
    assert run(*model, *BLIND)["error"]["code"] == "newer_format"


def test_perception_is_pinned_by_the_first_episode(run, tmp_path, monkeypatch):
    with pupil(lambda _: "A") as (model, _):
        pinned = run(*model)["perception"]
        assert pinned["back end"] == "sfm" and pinned["detector"]
        monkeypatch.setattr(scenes, "available_backend", lambda *_: ("da3", None))
        (tmp_path / "run" / "answers" / "q0.json").unlink()
        assert run(*model)["perception"] == pinned
        (tmp_path / "run" / "answers" / "q0.json").unlink()
        (tmp_path / "run" / "perception.json").write_text(json.dumps(pinned | {"detector": "another"}))
        assert "another as its detector" in run(*model)["error"]["message"]


def test_an_outage_is_waited_out_and_never_scored(run, tmp_path):
    asked = count()
    with pupil(lambda _: (503, "down") if 2 <= next(asked) < 14 else "A") as (model, _):
        stopped = run(*model, *BLIND, "--jobs", "1", "--patience", "0")
        summary = json.loads((tmp_path / "run" / "summary.json").read_text())
        assert (stopped["exit"], summary["n"], summary["score"], summary["complete"]) == (1, 2, 100, False)
        summary = run(*model, *BLIND, "--jobs", "1")
    assert (summary["n"], summary["score"], summary["usage"]["model_calls"]) == (6, 100, 1)


def test_a_wrong_key_stops_the_run_and_a_rejected_question_does_not(run, tmp_path):
    with pupil(lambda _: (401, "who?")) as (model, requests):
        assert "THEO_API_KEY" in run(*model, *BLIND, "--jobs", "1")["error"]["hint"]
    assert len(requests) == 1
    with pupil(lambda request: "A" if number_in(request) else (400, "filtered")) as (model, _):
        assert run(*model, *BLIND)["error"]["code"] == "incomplete"
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    assert (summary["n"], summary["score"], list(summary["failed"])) == (5, 100, ["q0"])


def test_a_broken_picture_fails_its_own_questions_and_another_folder_is_left_alone(run, theo, tmp_path):
    (tmp_path / "left_0.png").write_text("not a picture")
    with pupil(lambda _: "A") as (model, _):
        assert "3 questions of 6 could not be put" in run(*model, *BLIND)["error"]["message"]
    assert theo("eval", tmp_path / "riddles.jsonl", "--out", tmp_path)["error"]["code"] == "bad_run"


@pytest.fixture
def on_a_scan(theo, tmp_path):
    stage.scanned(tmp_path / "scan")

    def ask(keys, *flags):
        rows = [{"question": question, "answer": key, "inputs": "scan"} for question, key in keys.items()]
        return theo("eval", write_lines(tmp_path / "q.jsonl", rows), "--out", tmp_path / "run", "--jobs", "1", *flags)

    return ask


def test_the_offline_harness_measures_or_refuses(on_a_scan):
    summary = on_a_scan({"How high is the top of the TV, in cm?": "1.8 m", "Why is the sofa red?": "taste"})
    assert (summary["score"], summary["refused"], summary["usage"]["tokens"]) == (50, 1, 0)


def test_questions_on_one_scene_share_no_instance(on_a_scan, tmp_path):
    def answer(request):
        return "yes" if len(request["messages"]) > 2 else calls(("add-instance", {"name": "ghost", "at": "tv"}))

    with pupil(answer) as (model, requests):
        assert on_a_scan({"First?": "yes", "Second?": "yes"}, *model)["score"] == 100
    assert ["ghost" in json.dumps(request["messages"]) for request in requests] == [False, True, False, True]
    assert "ghost" in str(Scene(tmp_path / "run" / "episodes" / "1" / "scene").list_instance().rows)
    assert "ghost" not in str(Scene(tmp_path / "scan").list_instance().rows)


def test_an_answer_given_while_a_tool_was_down_does_not_count(on_a_scan, monkeypatch):
    faults, real = [Outage("server_unreachable", "It is down.")], Scene.run

    def flaky(scene, argv):
        if argv[0] == "size" and faults:
            raise faults.pop()
        return real(scene, argv)

    def answer(request):
        if len(request["messages"]) == 2:
            return calls(("size", {"of": ["tv"]}))
        return "no" if "It is down" in json.dumps(request) else "yes"

    monkeypatch.setattr(Scene, "run", flaky)
    with pupil(answer) as (model, requests):
        assert on_a_scan({"Well?": "yes"}, *model)["score"] == 100
    assert len(requests) == 4


def test_a_scene_is_built_once_for_all_questions_and_runs(theo, tmp_path, monkeypatch):
    monkeypatch.setenv("THEO_CACHE", str(tmp_path / "cache"))
    builds, real = [], scenes._build
    monkeypatch.setattr(scenes, "_build", lambda *args: (builds.append(args), real(*args)))
    with pupil(lambda _: "A") as (model, _):
        for name in "ab":
            assert theo("eval", riddles(tmp_path, 4, scenes=1), "--out", tmp_path / name, *model, *BLIND)["n"] == 4
    assert len(builds) == 1
