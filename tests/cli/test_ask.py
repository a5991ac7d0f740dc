import json
import shlex
from pathlib import Path

import pytest
from agents.fakes import calls, model_server
from cli.rooms import write_boxes

from theodolite.cli.link import Link
from theodolite.cli.toolkit import toolkit_over
from theodolite.errors import InputError
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.scan import write_scan

QUESTION = "How tall is the sofa?"
ANSWER = calls(("answer", {"value": "blue"}))


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scan")
    write_scan(random_room(0, frames=4), folder, width=160)
    return folder


def test_json_is_one_object_about_the_usual_scene(either):
    either.json("import", write_boxes(either.folder).name)
    outcome = either.json("ask", QUESTION)
    assert outcome["answer"] == pytest.approx(0.8)
    assert outcome["scene"] == str(either.folder / ".theo")
    assert Path(outcome["report"]).is_file()
    assert Path(outcome["trajectory"]).is_relative_to(either.cache)


def test_the_printed_calls_can_be_pasted(theo):
    theo.json("import", write_boxes(theo.folder), "--scene", "my room")
    lines = theo("ask", QUESTION, "--scene", "my room").stdout.splitlines()
    pasted = [shlex.split(line)[2:] for line in lines if line.startswith("$ theo ")]
    assert len(pasted) >= 3
    assert [theo(*argv).returncode for argv in pasted] == [0] * len(pasted)
    assert "Answer: 0.8" in lines
    assert Path(lines[-1].removeprefix("Report: ")).is_file()


def test_input_gets_a_fresh_scene_unless_one_is_named(theo, scan):
    with model_server(ANSWER) as (url, requests):
        theo.environment |= {"THEO_MODEL": "m", "THEO_BASE_URL": url, "THEO_API_KEY": "secret", "no_proxy": "127.0.0.1"}
        fresh = theo.json("ask", "What colour is the wall?", "--max-frames", 3, scan)
        named = theo.json("ask", "What colour is the wall?", scan, "--model", "other", env={"THEO_SCENE": "kept"})
    assert Path(fresh["scene"]).parent == Path(fresh["report"]).parent
    assert not (theo.folder / ".theo").exists()
    assert named["scene"] == str(theo.folder / "kept")
    assert all(Path(outcome["scene"], "scene.json").exists() for outcome in (fresh, named))
    assert "--max-frames" in Path(fresh["trajectory"]).read_text()
    assert [(sent["model"], sent["authorization"]) for sent in requests] == [
        ("m", "Bearer secret"),
        ("other", "Bearer secret"),
    ]


@pytest.mark.parametrize(
    ("argv", "named"),
    [
        ([QUESTION], "no scene"),
        ([QUESTION, "missing-scan"], "missing-scan"),
        ([QUESTION, "--intrinsics", "1,1,1,1"], "INPUT"),
        ([QUESTION, "--harness", "nonesuch"], "nonesuch"),
    ],
)
def test_a_wrong_call_is_one_error_object(theo, argv, named):
    done = theo("ask", *argv, "--json")
    assert (done.returncode, done.stderr) == (2, "")
    assert named in json.loads(done.stdout)["error"]["message"]


def test_an_episodes_call_cannot_choose_another_scene(tmp_path):
    with Link() as link, pytest.raises(InputError, match="already chosen"):
        toolkit_over(link, tmp_path)(["list-instance", "--scene", "elsewhere"])
