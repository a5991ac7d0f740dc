import json

import pytest
from agents.fakes import calls, says
from agents.protocols import pictures_in, text_in
from toolkit import stage

from theodolite.agents.instruction import instruction

ANSWER = calls(("answer", {"value": "180"}))


def replies(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def tools(request):
    return {tool["function"]["name"]: tool["function"]["parameters"]["properties"] for tool in request["tools"]}


def test_without_tools_there_are_the_frames_and_one_request(play_real):
    outcome, (request,) = play_real(says("It looks high.\nAnswer: 1.7 m"), without=("tools",))
    assert (outcome.answer, outcome.warnings, len(pictures_in(request))) == (170, [], 6)
    assert "tools" not in request and "tv_1" not in text_in(request)
    assert json.loads(outcome.trajectory.read_text())["without"] == ["tools"]


def test_without_tools_a_measurement_is_refused(play_real):
    _, requests = play_real(calls(("elevation", {"of": "tv"})), says("Answer: 170"), without=("tools",))
    assert "no command 'elevation'" in replies(requests[1])[0]


@pytest.mark.parametrize(("without", "kept"), [((), True), (("memory",), False)])
def test_without_memory_a_call_leaves_nothing_for_the_next(play_real, scene, without, kept):
    query = {"query": "sofa->plant"}
    stated = calls(("compass", {"start": "sofa", "end": "tv", "orientation": "north", **query}), ("compass", query))
    outcome, requests = play_real(stated, calls(("elevation", {"of": "tv"})), ANSWER, without=without)
    assert ['"direction":"west"' in reply for reply in replies(requests[1])] == [True, kept]
    assert ("add-instance" in tools(requests[0]), bool(stage.state_of(scene).north)) == (kept, kept)
    assert (outcome.answer, outcome.warnings) == (180, [])
    assert requests[0]["messages"][0]["content"] == instruction(without)


def test_without_model_perception_it_can_neither_point_nor_imagine(play_real):
    tried = calls(
        ("add-instance", {"name": "me", "at": "sofa"}),
        ("drop", {"instance": "tv"}),
        ("side", {"at": "sofa", "facing": "tv", "of": "lamp"}),
        ("segment", {"name": "x", "box": "f0:10%,10%,50%,50%"}),
        ("distance", {"a": "f0:50%,60%", "b": "tv"}),
        ("side", {"view": 1, "of": "f1:lamp"}),
    )
    _, requests = play_real(tried, ANSWER, without=("model_perception",))
    assert [reply.startswith("Error") for reply in replies(requests[1])] == [True] * 5 + [False]
    assert set(tools(requests[0])["side"]) == {"of", "view", "relative_to"}


def test_without_conclusions_it_has_the_numbers_and_no_objection(play_real):
    script = calls(("elevation", {"of": "tv"})), calls(("answer", {"value": "60"}))
    outcome, requests = play_real(*script, without=("conclusions",))
    assert replies(requests[1])[0].startswith('[r4]\nRows: [{"of":"tv_1","top_m":1.8')
    assert (outcome.answer, len(requests)) == (60, 2) and "supports 180" in outcome.warnings[0]


def test_without_conclusions_the_last_call_has_none_and_the_user_has_them(play_real):
    script = calls(("elevation", {"of": "tv"})), says("Answer: 180")
    outcome, requests = play_real(*script, without=("conclusions",), max_steps=1)
    assert '"top_m":1.8' in text_in(requests[1]) and "The top of tv_1" not in text_in(requests[1])
    assert "The top of tv_1" in outcome.conclusion
