"""The plan, the review, sub-questions, the limits and the ways of ending. The scene is drawn in toolkit/stage.py."""

import json

import pytest
from agents.fakes import HOW_HIGH, KEY, cut_off, model_server, says
from agents.protocols import pictures_in, text_in

from kernel.scripts import cell, play
from theodolite.agents import availability
from theodolite.agents.sandbox import bubblewrap
from theodolite.cli.client import main
from theodolite.errors import InputError, TheoError

REVISE = says("That is its own height, not its top.\n**Verdict:** revise")
PLAN = says("1. Find the TV.\n\n## Checklist:\n- It is the top\n- [ ] It is in cm")


def test_the_plan_sees_no_picture_and_the_review_sends_back_twice_at_most(scene):
    script = PLAN, "print(6 * 10)\nReturnAnswer(60)", REVISE, "ReturnAnswer(61)", REVISE, "ReturnAnswer(180)"
    played = play(scene, *script, plan=True, reflect=True)
    planner, first, reviewer, second, *_ = played.requests
    assert not pictures_in(planner) and HOW_HIGH in text_in(planner) and "tools.reconstruct" in text_in(planner)
    assert pictures_in(first) and "1. Find the TV." in text_in(first) and "\n- It is in cm" in text_in(first)
    assert all(words in text_in(reviewer) for words in ("- It is the top", "print(6 * 10)", "The answer given: 60"))
    assert "not its top" in text_in(second["messages"][-1])
    assert played.purposes == ["plan", "step", "reflect", "step", "reflect", "step"]
    assert (played.outcome.answer, played.record["options"]["plan"]) == (180, True)


def test_an_answer_of_0_that_was_sent_back_is_the_forced_ending(scene):
    script = cut_off("..."), cut_off("..."), cut_off("..."), "ReturnAnswer(0)", REVISE, "1", "2"
    played = play(scene, *script, plan=True, reflect=True, max_steps=3)
    assert (played.outcome.answer, played.record["stopped"]) == (0, "steps")
    assert played.purposes[3:] == ["step", "reflect", "step", "step"]
    assert "your last step" in text_in(played.requests[-1])
    skipped, ended, *_ = played.outcome.warnings
    assert "--plan was skipped" in skipped and "not its top" in ended


def test_the_toolkit_objects_to_an_answer_that_its_reading_contradicts(scene):
    measure = "top = scene.elevation(of='tv')\nReturnAnswer(100 * top.rows[0]['height_m'], readings=[top])"
    played = play(scene, measure, "ReturnAnswer(100 * top.rows[0]['top_m'], top)", says("Verdict: accept"))
    assert "supports 180" in text_in(played.requests[1]["messages"][-1])
    assert (played.outcome.answer, played.outcome.warnings, len(played.record["rests_on"])) == (180, [], 1)


def test_sub_questions_cost_tokens_and_no_step_and_tool_calls_are_counted_as_made(scene):
    played = play(
        scene,
        "print(vlm.ask([0, frames[1]], 'What colour?'), vlm.locate(0, 'the tv'), vlm.locate(0, 'a piano'))",
        says("<think>Hm.</think>Grey."),
        says('```json\n{"left": 250, "top": 500, "right": 500, "bottom": 1000}\n```'),
        says('{"visible": false}'),
        "# tools.reconstruct() scene.room()\nvlm.locate(0, 'the tv')",
        says("It is on the left."),
        "show(frames[2].crop((0, 0, 7, 7)))\n"
        "for n in range(100): print('top', n, scene.elevation(of='tv').rows[0]['top_m'])",
        says("Answer: 180"),
        max_tool_calls=6,
        max_steps=4,
    )
    asked, unread, stopped = played.told
    assert "Grey. (40.0, 60.0, 80.0, 120.0) None" in asked and "Tool calls left: 3." in asked
    assert len(pictures_in(played.requests[1])) == 2 and HOW_HIGH not in text_in(played.requests[1])
    assert "holds no box" in unread and "No tool call is left" in stopped
    assert [cell["tool_calls"] for cell in played.cells] == [3, 1, 2]
    assert (played.outcome.answer, played.record["stopped"], played.outcome.usage.tokens) == (
        180,
        "tool_calls",
        8 * 110,
    )
    last = played.requests[-1]
    assert "top 1 1.8" in text_in(last) and len(pictures_in(last)) == len(pictures_in(played.requests[0])) + 1


@pytest.mark.parametrize(
    ("script", "limits", "why"),
    [
        ([says("Hm."), "1", "1 / 0", says("It is 180."), "nothing"], {"max_failures": 3}, "failures"),
        pytest.param(["while True: pass"], {"max_seconds": 8}, "seconds", marks=pytest.mark.slow),
        ([says("Hm."), says("Hm.")], {"max_steps": 2}, "steps"),
        ([says("Hm.")], {"max_tokens": 100}, "tokens"),
        ([says("Hm.")], {"interface": "single-pass"}, "steps"),
        ([cut_off("```python")] * 3, {}, "cut_off"),
        ([says("Hm."), (400, '{"error": {"message": "The context is full."}}')], {}, "rejected"),
    ],
)
def test_each_limit_leads_to_a_direct_answer(scene, script, limits, why):
    played = play(scene, *script, says("Answer: 0"), **limits)
    assert (played.outcome.answer, played.record["stopped"]) == (0, why)
    assert len(played.requests) == len(script) + 1 and "last call" in played.outcome.warnings[0]


@pytest.mark.slow
def test_an_endpoint_that_fails_under_a_sub_question_fails_the_episode(scene):
    with pytest.raises(TheoError) as caught:
        play(scene, "try: vlm.ask(0, 'What?')\nexcept Exception: ReturnAnswer(1)", (401, "{}"))
    assert caught.value.code == "model_refused"


def test_a_model_that_commits_to_nothing_has_no_answer(scene):
    with pytest.raises(TheoError, match="failed 2 steps running") as caught:
        play(scene, says("I cannot tell."), max_failures=2)
    assert caught.value.code == "no_answer"


def test_the_command_line_takes_the_kernels_flags(scene, monkeypatch, capsys):
    monkeypatch.setenv("THEO_RESIDENT", "0")
    monkeypatch.setenv("THEO_API_KEY", KEY)
    with model_server(cell("ReturnAnswer('scene' in dir())")) as (url, _):
        flags = ["--harness", "kernel", "--interface", "single-pass", "--no-readouts", "--unconfined", "--json"]
        assert (
            main(["ask", "Is it there?", "--scene", str(scene.folder), "--model", "m", "--base-url", url, *flags]) == 0
        )
    assert json.loads(capsys.readouterr().out)["answer"] == "no"


def test_what_is_missing_is_named_before_anything_runs(scene, monkeypatch):
    monkeypatch.setattr(bubblewrap, "obstacle", lambda: InputError("no_sandbox", "There is none.", "Install it."))
    with pytest.raises(TheoError, match="--unconfined"):
        play(scene)
    assert availability.kernel() in availability.availability() and availability.kernel().available
    monkeypatch.setattr(availability, "KERNEL_MODULES", ("not_installed",))
    with pytest.raises(TheoError, match=r'pip install "\.\[kernel\]"'):
        play(scene)
