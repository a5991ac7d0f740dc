"""The offline harness on VSI-Bench's real questions: it must ask the toolkit about the objects that each one names."""

import json
import os
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import pytest

from theodolite.agents.harnesses.offline.harness import Offline
from theodolite.agents.settings import Settings
from theodolite.errors import InputError
from theodolite.toolkit.checking.question import Question


@pytest.fixture(scope="module")
def entries():
    path = Path(os.environ.get("THEO_TEST_DATA", ""), "benchmarks/vsi/questions.jsonl")
    if not os.environ.get("THEO_TEST_DATA") or not path.exists():
        pytest.skip("THEO_TEST_DATA does not name a folder with benchmarks/vsi")
    return [json.loads(line) for line in path.read_text().splitlines()]


def harness_for(entry):
    return Offline(Question.read("\n".join([entry["question"], *(entry["options"] or ())])), Settings())


def flagged(flag, names):
    return [word for name in names for word in (flag, name)]


def expected_call(kind, args):
    if kind.startswith("object_rel_direction"):
        return ["side", "--at", args["at"], "--facing", args["facing"], "--of", args["target"]]
    if kind == "object_abs_distance":
        return ["distance", "--a", args["a"], "--b", args["b"]]
    if kind == "object_rel_distance":
        return ["distance", "--a", args["anchor"], *flagged("--b", args["candidates"])]
    if kind == "obj_appearance_order":
        return ["order", *flagged("--of", args["objects"])]
    if kind == "room_size_estimation":
        return ["room"]
    return ["count" if kind == "object_counting" else "size", "--of", args["object"]]


def test_every_templated_question_leads_to_its_call(entries):
    templated = [entry for entry in entries if entry["type"] != "route_planning"]
    assert templated
    for entry in templated:
        run = Mock(call=Mock(side_effect=InterruptedError))
        with suppress(InterruptedError):
            harness_for(entry).solve(run)
        run.call.assert_called_once_with(expected_call(entry["type"], entry["args"]))


def test_routes_are_refused(entries):
    routes = [entry for entry in entries if entry["type"] == "route_planning"]
    assert routes
    for entry in routes:
        with pytest.raises(InputError):
            harness_for(entry)
