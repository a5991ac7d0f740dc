import json
import socket
from base64 import b64decode

import pytest
from agents.fakes import KEY, QUESTION, FakeToolkit, calls, says

from theodolite.agents.episode import Settings, ask
from theodolite.agents.instruction import instruction
from theodolite.errors import EvidenceError, InputError, TheoError
from theodolite.toolkit.table import COMMANDS

MEASURE = calls(("distance", {"a": "sofa", "b": ["tv"], "each": "false"}))
ANSWER = calls(("answer", {"value": "250"}))


def pictures(message):
    urls = [part["image_url"]["url"] for part in message["content"] if part["type"] == "image_url"]
    return [b64decode(url.partition(",")[2]).decode().removeprefix("picture of ") for url in urls]


def test_measures_then_answers_in_the_unit_asked(play, tmp_path):
    toolkit = FakeToolkit(tmp_path)
    outcome, requests = play(MEASURE, calls(("answer", {"value": "2.5 m", "from": ["r4"]})), toolkit=toolkit)
    assert toolkit.calls[3:] == [["distance", "--a", "sofa", "--b", "tv"], ["answer", "250", "--from", "r4"]]
    assert outcome.answer == 250
    assert "The distance reading." in outcome.conclusion
    told = requests[1]["messages"][-1]
    assert told["tool_call_id"] == "call-distance-0"
    assert "The distance reading. [r4]" in told["content"] and '"gap_m":2.5' in told["content"]
    assert (outcome.usage.tokens, outcome.usage.model_calls, outcome.usage.calls) == (220, 2, 5)
    assert (requests[0]["path"], requests[0]["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")


def test_opens_with_the_instruction_then_the_key_frames_then_the_question(play):
    _, (request,) = play(ANSWER)
    system, user = request["messages"]
    assert system == {"role": "system", "content": instruction()}
    assert pictures(user) == ["frames", "frames7", "frames2", "frames5", "frames0"]
    assert user["content"][-1]["text"].endswith(QUESTION)


def test_the_tools_are_the_commands_for_agents(play):
    _, (request,) = play(ANSWER)
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in request["tools"]}
    assert set(tools) - {"shell", "show"} == {name for name, command in COMMANDS.items() if command.for_agents}
    assert tools["distance"]["required"] == ["a", "b"]
    assert [tools["distance"]["properties"][name]["type"] for name in ("a", "b", "each")] == [
        "string",
        "array",
        "boolean",
    ]


def test_pictures_follow_the_replies_to_all_calls(play):
    _, requests = play(calls(("bev", ""), ("frames", {"view": [3]})), ANSWER)
    last = requests[1]["messages"][-3:]
    assert [message["role"] for message in last] == ["tool", "tool", "user"]
    assert pictures(last[-1]) == ["bev", "frames3"]


def test_a_scene_with_no_frames_is_still_measured(play, tmp_path):
    toolkit = FakeToolkit(tmp_path, failures={"frames": [InputError("no_frames", "The scene has no frames.")]})
    outcome, requests = play(MEASURE, ANSWER, toolkit=toolkit)
    assert (outcome.answer, pictures(requests[0]["messages"][1])) == (250, [])


def test_a_servers_own_fields_are_replayed(play):
    _, requests = play(calls(("bev", {}), extra_content={"signature": "abc"}), ANSWER)
    assert requests[1]["messages"][2]["tool_calls"][0]["extra_content"] == {"signature": "abc"}


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("size", {"of": "gizmo"}), "There is no gizmo.\nNext: theo list-instance"),
        (("size", "{not json"), "not a JSON object"),
        (("size", {"of": "tv", "scene": "elsewhere"}), "takes no argument 'scene'"),
        (("recon", {"inputs": ["elsewhere"]}), "There is no command 'recon'"),
        (("answer", {}), "empty"),
        (("answer", {"value": "3 m2"}), "asks for cm"),
    ],
)
def test_a_failed_call_goes_back_to_the_model(play, call, told):
    outcome, requests = play(calls(call), ANSWER)
    assert told in requests[1]["messages"][-1]["content"]
    assert outcome.answer == 250


def test_an_objection_lets_the_model_correct_its_answer(play, tmp_path):
    toolkit = FakeToolkit(tmp_path, failures={"answer": [EvidenceError("objection", "The reading supports B.")]})
    script = [calls(("answer", {"value": value})) for value in ("A", "right")]
    outcome, requests = play(*script, question="Which side? A. left B. right", toolkit=toolkit)
    assert "The reading supports B." in requests[1]["messages"][-1]["content"]
    assert outcome.answer == "B"


def test_a_passing_failure_is_retried(play):
    outcome, requests = play((503, "busy"), (429, "slow down"), (500, "sorry"), ANSWER)
    assert (outcome.answer, len(requests), outcome.usage.model_calls) == (250, 4, 1)


@pytest.mark.parametrize(
    ("reply", "code", "told"),
    [
        ((401, json.dumps({"error": {"message": f"Wrong key {KEY}"}})), "model_refused", "THEO_API_KEY"),
        ((404, "nothing here"), "model_refused", "--model"),
        ((500, f"crashed on {KEY}"), "model_refused", "status 500"),
        ((200, f"<html>{KEY}</html>"), "model_reply", "not a chat completion"),
        ((200, '{"choices": []}'), "model_reply", "not a chat completion"),
        (says(f"The key is {KEY}"), "no_answer", "The key is [key]"),
    ],
)
def test_failures_are_clear_and_never_hold_the_key(play, tmp_path, reply, code, told):
    error, _ = play(reply)
    assert error.code == code and told in str(error)
    stored = [path.read_text() for path in (tmp_path / "run").iterdir()]
    assert len(stored) == 2
    assert not any(KEY in text for text in (str(error), repr(Settings(api_key=KEY)), *stored))


def test_an_endpoint_that_is_down_is_named_without_its_password(tmp_path, monkeypatch):
    monkeypatch.setattr("theodolite.agents.model.endpoint._RETRIES", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        where = f"127.0.0.1:{deaf.getsockname()[1]}"
        settings = Settings(model="scripted", base_url=f"http://me:secret@{where}/v1")
        with pytest.raises(TheoError, match=f"at {where} could not be reached") as failure:
            ask(QUESTION, FakeToolkit(tmp_path), settings, tmp_path / "run")
    assert "secret" not in str(failure.value)


def test_another_services_key_is_not_sent(play, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-for-another-service")
    _, (request,) = play(ANSWER, key=None)
    assert request["authorization"] == "Bearer unused"


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        (Settings(harness="builtin"), "needs a model"),
        (Settings(model="scripted"), "--base-url"),
        (Settings(model="scripted", base_url="no address"), "not an http"),
        (Settings(model="scripted", base_url="no address", api_key="two\nlines"), "The key holds"),
        (Settings(model="scripted", max_steps=0), "one step"),
        (Settings(model="scripted", max_seconds=-1), "above 0"),
        (Settings(model="scripted", without=("eyes",)), "tools, memory"),
        (Settings(without=("memory",)), "offline harness has none"),
        (Settings(harness="codex"), "codex harness needs a model"),
        (Settings(harness="nonesuch"), "builtin, offline, openhands, codex, claude"),
    ],
)
def test_wrong_settings_are_refused_before_any_work(tmp_path, settings, told):
    toolkit = FakeToolkit(tmp_path)
    with pytest.raises(InputError, match=told):
        ask(QUESTION, toolkit, settings, tmp_path, recon=["recon", "scan"])
    assert toolkit.calls == []
