"""Limits, the reminder and the last call, and replies or requests that do not get through whole."""

import json
import threading
import time

import pytest
from agents.fakes import QUESTION, calls, cut_off, runs, says
from agents.protocols import pictures_in, text_in

MEASURE = calls(("distance", {"a": "sofa", "b": ["tv"]}))
ANSWER = calls(("answer", {"value": "250", "from": "r4"}))
BY_EYE = calls(("answer", {"value": "250"}))


def record(outcome):
    return json.loads(outcome.trajectory.read_text())


def measures_until_the_last_call(request):
    return MEASURE if "tools" in request else says("By r4.\nAnswer: 2.5 m")


def test_a_reminder_brings_the_answer(play):
    outcome, requests = play(MEASURE, says("It is 250 cm. \ud83d"), ANSWER)
    assert "only a call of `answer` counts" in requests[2]["messages"][-1]["content"]
    assert (outcome.answer, outcome.warnings, record(outcome)["stopped"]) == (250, [], None)


def test_the_last_call_follows_one_reminder_and_sees_the_readings(play):
    outcome, requests = play(MEASURE, calls(("bev", {})), says("Hm."), says("It is the gap."), says("Answer: 250"))
    last = requests[4]
    assert (outcome.answer, len(requests), record(outcome)["stopped"]) == (250, 5, "silent")
    assert "tools" not in last and len(last["messages"]) == 2
    for seen in ("theo distance --a sofa --b tv", '"gap_m":2.5', "It is the gap.", QUESTION):
        assert seen in text_in(last)
    assert pictures_in(last)[0] == b"picture of frames" and pictures_in(last)[-1] == b"picture of bev"
    assert [step["purpose"] for step in record(outcome)["steps"] if "purpose" in step] == ["step"] * 4 + ["last_call"]
    assert "from a last call" in outcome.warnings[0]


def test_no_answer_is_made_up_from_talk(play, tmp_path):
    error, requests = play(says("Perhaps 3 or 4."))
    assert (error.code, len(requests)) == ("no_answer", 3)
    assert json.loads((tmp_path / "run/trajectory.json").read_text())["answer"] is None


def test_an_answer_by_eye_is_said_to_be_one(play):
    outcome, _ = play(BY_EYE)
    assert "No reading is known to support" in outcome.warnings[0]


@pytest.mark.parametrize(("limit", "why"), [({"max_steps": 3}, "steps"), ({"max_tokens": 300}, "tokens")])
def test_a_limit_leads_to_the_last_call(play, limit, why):
    outcome, requests = play(measures_until_the_last_call, **limit)
    assert (outcome.answer, len(requests), record(outcome)["stopped"]) == (250, 4, why)
    assert ["last step" in text_in(request) for request in requests] == [False, False, why == "steps", False]
    assert f"--max-{why}" in outcome.warnings[0]
    assert (outcome.usage.tokens, outcome.usage.cached_tokens, outcome.usage.agent_calls) == (440, 160, 4)


def test_time_runs_out_during_a_request(play):
    released, started = threading.Event(), time.monotonic()

    def answers(request):
        released.set()
        return says("Answer: 250")

    outcome, requests = play(lambda request: released.wait(60) and MEASURE, answers, max_seconds=3)
    assert (outcome.answer, len(requests), record(outcome)["stopped"]) == (250, 2, "seconds")
    assert time.monotonic() - started < 30


def test_time_runs_out_during_a_command(play, sandbox):
    outcome, requests = play(runs("sleep 100"), says("Answer: 250"), max_seconds=3)
    assert (len(requests), record(outcome)["stopped"]) == (2, "seconds")
    assert outcome.usage.seconds < 30


def test_the_last_calls_answer_is_checked_against_the_readings(play_real):
    outcome, _ = play_real(calls(("elevation", {"of": "tv"})), says("Answer: 60"), max_steps=1)
    assert outcome.answer == 60 and "supports 180" in outcome.warnings[0]


def test_a_reply_that_was_cut_off_is_asked_for_again_and_never_used(play):
    outcome, requests = play(calls(("answer", {"value": "2"})) | {"cut_off": True}, MEASURE, ANSWER)
    assert outcome.answer == 250
    assert requests[1]["messages"][:-1] == requests[0]["messages"]
    assert "cut off" in requests[1]["messages"][-1]["content"] and "cut off" not in text_in(requests[2])
    assert [step["cut_off"] for step in record(outcome)["steps"] if step["kind"] == "model"] == [True, False, False]


def test_cut_off_replies_are_not_asked_for_without_end(play):
    error, requests = play(cut_off("Answer: 2"))
    assert (error.code, len(requests)) == ("no_answer", 6) and "cut off 3 times" in error.message


def test_a_conversation_that_has_grown_too_long_ends_in_the_last_call(play):
    too_long = 400, json.dumps({"error": {"message": "The maximum context length is 8192 tokens."}})
    outcome, _ = play(MEASURE, too_long, says("Answer: 250"))
    assert (outcome.answer, record(outcome)["stopped"]) == (250, "rejected")
    assert "8192 tokens" in outcome.warnings[0]


@pytest.mark.parametrize(
    "refusal",
    [
        (400, json.dumps({"object": "error", "message": "At most 2 image(s) may be provided in one request."})),
        (400, json.dumps({"error": {"message": "messages.1.content.4: too many images for model-3"}})),
        (413, "Payload too large"),
    ],
)
def test_the_servers_limit_on_pictures_is_learnt_once(play, refusal):
    script = iter([calls(("bev", {})), BY_EYE])
    outcome, requests = play(lambda request: refusal if len(pictures_in(request)) > 2 else next(script))
    assert (outcome.answer, [len(pictures_in(request)) for request in requests]) == (250, [5, 2, 2])
    assert pictures_in(requests[-1]) == [b"picture of frames", b"picture of bev"]
    assert "A picture is left out" in text_in(requests[-1]) and "left out" in outcome.warnings[0]


@pytest.mark.parametrize("said", ["At most 0 image(s) may be provided.", "This model does not take image input."])
def test_a_model_that_can_see_nothing_is_not_asked_blind(play, said):
    error, requests = play(lambda request: (400, said) if pictures_in(request) else BY_EYE)
    assert error.code == "model_refused" and all(map(pictures_in, requests))
