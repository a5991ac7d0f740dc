"""The real OpenHands, Codex and Claude Code against a scripted server, through the command line.

They are the copies that `scripts/install-agents` put in $THEO_TEST_AGENTS, and never the developer's own.
"""

import json
import os
import shutil
from pathlib import Path

import pytest
from agents.fakes import HOW_HIGH, KEY, cut_off, runs, says, views
from agents.isolated import ask_in_isolation
from agents.protocols import pictures_in, text_in
from cli.rooms import write_boxes

from theodolite.agents.instruction import instruction

PROGRAMS = {
    "openhands": "openhands/bin/python",
    "codex": "node_modules/.bin/codex",
    "claude": "node_modules/.bin/claude",
}
QUICK = ["codex", "claude", pytest.param("openhands", marks=pytest.mark.slow)]  # it takes seconds to start
MEASURE = runs("theo elevation --of tv")


@pytest.fixture
def ask(tmp_path, scene, sandbox):
    if not (folder := os.environ.get("THEO_TEST_AGENTS")):
        pytest.skip("THEO_TEST_AGENTS is not set; scripts/install-agents fills a folder for it")
    environment = {
        "PATH": os.pathsep.join(str(Path(shutil.which(name)).parent) for name in ("bwrap", "node")),
        "HOME": str(tmp_path),
        "THEO_CACHE": str(tmp_path / "cache"),
        "THEO_RESIDENT": "0",
        "THEO_API_KEY": KEY,
        **{f"THEO_{name.upper()}": os.path.abspath(Path(folder, path)) for name, path in PROGRAMS.items()},
    }

    def run(harness, *script, flags=(), model="scripted"):
        argv = [HOW_HIGH, "--scene", str(scene.folder), "--harness", harness, "--model", model, *flags]
        done = ask_in_isolation(argv, script, environment)
        (path,) = tmp_path.glob("cache/runs/*/trajectory.json")
        done.record = json.loads(path.read_text())
        return done

    return run


@pytest.mark.parametrize("harness", PROGRAMS)
def test_it_measures_looks_is_kept_from_the_key_is_reminded_and_answers(ask, tmp_path, harness):
    (runs_folder := tmp_path / "cache/runs").mkdir(parents=True)
    answer_key = write_boxes(runs_folder)
    answer_key.write_text(answer_key.read_text().replace("sofa", "zebra"))
    measure = runs("theo elevation --of tv && theo bev")
    measure["tool_calls"][0]["extra_content"] = signature = {"google": {"thought_signature": "signed"}}
    pry = runs(
        f"cat {answer_key} ../../boxes.json; theo import {answer_key}; env; cat /proc/[0-9]*/environ | tr -d '\\0'"
    )
    done = ask(harness, measure, views(), pry, says("It is high."), runs("theo answer 1.8m --from r4"))

    assert (done.status, done.reply["answer"], done.reply["warnings"]) == (0, 180, [])
    first, measured, looked, pried, reminded = done.requests
    prompt = text_in([first.get(field) for field in ("system", "messages", "input")])
    assert prompt.index(instruction()) < prompt.index(HOW_HIGH)
    assert len(pictures_in(first)) == 7
    assert "The top of tv_1 is 1.80 m" in text_in(measured)
    assert pictures_in(looked)[7:] == [Path(done.reply["images"][-1]).read_bytes()]
    assert all(seen in text_in(pried) for seen in ("No such file", "no command 'import'", "PATH="))
    assert "The top of tv_1" in text_in(reminded) and "No answer has been recorded" in text_in(reminded)
    assert {request.pop("authorization") for request in done.requests} == {f"Bearer {KEY}"}
    assert not any(secret in text_in(reminded | {"x-api-key": ""}) for secret in ("zebra", KEY))
    if harness == "openhands":
        assert reminded["messages"][2]["tool_calls"][0]["extra_content"] == signature

    steps = done.record["steps"][3:]
    assert " ".join(step["kind"] for step in steps) == "model call call model model note model note model call"
    assert "The top of tv_1" in steps[0]["tool_calls"][0]["output"] and done.record["confined"]
    used = {"tokens": 550, "cached_tokens": 200, "model_calls": 5, "calls": 6, "agent_calls": 3}
    assert used.items() <= done.reply["usage"].items()


@pytest.mark.parametrize("harness", QUICK)
def test_refused_pictures_a_cut_off_reply_and_the_step_limit(ask, harness):
    too_many = 400, json.dumps({"error": {"message": "At most 3 image(s) may be provided in one prompt."}})
    script = too_many, (503, "busy"), cut_off("Answer: 1"), MEASURE, MEASURE, says("Answer: 180")
    done = ask(harness, *script, flags=["--max-steps", "3"])
    assert (done.reply["answer"], done.record["stopped"]) == (180, "steps")
    assert [len(pictures_in(request)) for request in done.requests] == [7, 3, 3, 3, 3, 3]
    assert "last step" in text_in(done.requests[4])
    assert "tools" not in done.requests[5] and "The top of tv_1" in text_in(done.requests[5])


@pytest.mark.parametrize("harness", QUICK)
@pytest.mark.parametrize("status", [400, pytest.param(401, marks=pytest.mark.slow)])
def test_the_endpoints_refusal_is_the_error(ask, harness, status):
    done = ask(harness, (status, json.dumps({"error": {"message": f"Not with {KEY}"}})))
    assert (done.status, done.reply["error"]["code"]) == (1, "model_refused")
    assert "Not with [key]" in done.reply["error"]["message"]


@pytest.mark.parametrize("harness", QUICK)
def test_unconfined_it_can_read_what_the_sandbox_hides(ask, tmp_path, harness):
    (tmp_path / "answer.txt").write_text("123")
    done = ask(harness, runs(f"theo answer $(cat {tmp_path / 'answer.txt'})"), flags=["--unconfined"])
    assert (done.reply["answer"], done.record["confined"]) == (123, False)


@pytest.mark.parametrize(
    ("harness", "model"),
    [
        ("codex", "gpt-5.5"),
        ("codex", "gpt-6-sol"),
        ("claude", "claude-opus-4-6"),
        pytest.param("openhands", "gpt-5.5", marks=pytest.mark.slow),
    ],
)
def test_without_tools_and_with_a_model_for_which_it_changes_its_requests(ask, harness, model):
    done = ask(harness, says("Answer: 1.7 m"), flags=["--without", "tools"], model=model)
    assert (done.reply["answer"], [len(pictures_in(request)) for request in done.requests]) == (170, [6])


@pytest.mark.slow
@pytest.mark.parametrize("harness", PROGRAMS)
def test_it_waits_for_a_model_that_thinks_for_minutes(ask, harness):
    done = ask(harness, runs("theo answer 180") | {"after_s": 330})
    assert (done.reply["answer"], len(done.requests), len(done.reply["warnings"])) == (180, 1, 1)
