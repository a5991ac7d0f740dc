"""The builtin harness's shell, in the sandbox that every harness uses. All that it aims at is made here."""

import json
import re
import shlex
import socket
import sys
from io import BytesIO
from pathlib import Path

import pytest
from agents.fakes import KEY, calls, model_server, runs, says, views
from agents.protocols import pictures_in, text_in
from cli.rooms import write_boxes
from PIL import ExifTags, Image
from PIL.PngImagePlugin import PngInfo
from toolkit import stage

from theodolite import Scene
from theodolite.agents.ablations import offered
from theodolite.agents.availability import availability
from theodolite.agents.sandbox import bubblewrap
from theodolite.errors import InputError

SECRET = "the-answer-is-zebra"
ANSWER = calls(("answer", {"value": "180"}))


def outputs(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


@pytest.fixture
def shell(play_real, sandbox):
    """What each command printed."""
    return lambda *commands: outputs(play_real(*map(runs, commands), ANSWER, max_steps=50)[1][-1])


@pytest.fixture
def answer_key(tmp_path):
    """Beside the workspace, and a file that `import` would take and tell the labels of."""
    (tmp_path / "run").mkdir()
    path = write_boxes(tmp_path / "run")
    path.write_text(path.read_text().replace("sofa", SECRET))
    assert "zebra" in Scene(tmp_path / "other").import_(path).conclusion
    return path


def test_the_shell_has_theo_the_frames_and_python(play_real, sandbox):
    crop = "python -c \"from PIL import Image; Image.open('frames/f0.jpg').crop((0, 0, 30, 20)).save('crop.png')\""
    script = runs("ls . frames"), runs("theo elevation --of tv --json; theo bev"), runs(crop), views("crop.png")
    outcome, requests = play_real(*script, runs("theo answer --from r4 1.8 m; sleep 100"))
    listing, measured, *_ = outputs(requests[-1])
    assert listing.split()[:4] == [".:", "frames", "frames:", "f0.jpg"]
    assert json.loads(measured.splitlines()[0])["rows"][0]["top_m"] == 1.8
    drawn, cropped = pictures_in(requests[-1])[-2:]
    assert (drawn, Image.open(BytesIO(cropped)).size) == (Path(outcome.images[-1]).read_bytes(), (30, 20))
    record = json.loads(outcome.trajectory.read_text())
    assert (outcome.answer, record["confined"], record["rests_on"]) == (180, True, ["r4"])
    assert next(step for step in record["steps"] if step["kind"] == "model")["tool_calls"][0]["output"] == listing
    assert outcome.usage.seconds < 60


def test_theo_in_the_shell_has_help_and_exit_statuses(shell):
    overview, one, wrong, piped = shell(
        "theo", "theo size -h", "theo size --json", "theo --json room | python -m json.tool"
    )
    assert "elevation" in overview and "recon" not in overview
    assert "--known" in one and '"area_m2"' in piped
    assert json.loads(wrong.splitlines()[0])["error"]["code"] == "bad_arguments" and wrong.endswith("Exit status 2.")


def test_endless_output_is_bounded(shell):
    (told,) = shell("seq 2000000")
    assert len(told) < 13_000 and told.startswith("1\n2\n") and "\n2000000\n" in told


def test_the_answer_key_cannot_be_read_directly(shell, answer_key, scene):
    places = [answer_key, f"../{answer_key.name}", answer_key.with_name("trajectory.json"), scene.folder / "scene.json"]
    told = shell(*(f"cat {shlex.quote(str(place))}" for place in [*places, __file__]))
    assert all("No such file" in output for output in told)


def test_the_answer_key_cannot_be_read_through_theo(shell, answer_key, tmp_path):
    told = shell(
        f"theo import {answer_key}",
        f"theo import ../{answer_key.name}",
        f"ln -s {answer_key} link.json; theo import link.json",
        f"theo recon {answer_key.parent}",
        f"theo list-instance --scene {tmp_path / 'other'}",
        f"theo --scene={tmp_path / 'other'} list-instance",
        f"echo list-instance --scene {tmp_path / 'other'} | theo batch",
        f"theo ask 'What is there?' {answer_key}",
        f"THEO_SCENE={tmp_path / 'other'} theo list-instance",
    )
    assert [output.endswith("Exit status 2.") for output in told] == [True] * 8 + [False]
    assert "zebra" not in "".join(told) and "sofa_1" in told[-1]


def test_no_command_that_an_agent_has_takes_a_path():
    metavars = {arg.metavar for command in offered().values() for arg in command.args if arg.parse is str}
    assert metavars - {""} <= {"NAME", "LABEL", "WAY", "TEXT", "camera:fN", "fN:NAME", "VALUE", "READING", "REASON"}


def test_links_in_the_workspace_lead_nowhere(play_real, sandbox, tmp_path):
    (private := tmp_path / "private").mkdir()
    Image.new("RGB", (7, 7), "red").save(private / "key.png")
    linked = runs(f"ln -s {private / 'key.png'} key.png; ln -s {private} pictures; theo bev")
    _, requests = play_real(linked, views("key.png"), ANSWER)
    assert "cannot be shown" in outputs(requests[-1])[1]
    assert (private / "key.png").read_bytes() not in pictures_in(requests[-1])
    assert [path.name for path in private.iterdir()] == ["key.png"]


def test_only_the_workspace_keeps_what_is_written(shell, tmp_path):
    told = shell(
        "echo kept > notes", "touch /episode/bin/new", f"mkdir -p {tmp_path} && touch {tmp_path}/new", "cat notes"
    )
    assert "Read-only" in told[1] and told[3].startswith("kept")
    assert (tmp_path / "run/workspace/notes").exists() and not (tmp_path / "new").exists()


def test_there_is_no_network_and_none_of_our_variables(shell, monkeypatch):
    monkeypatch.setenv("THEO_API_KEY", KEY)
    monkeypatch.setenv("SOME_TOKEN", SECRET)
    with socket.create_server(("127.0.0.1", 0)) as ours:
        connect = f"echo > /dev/tcp/127.0.0.1/{ours.getsockname()[1]}"
        refused, devices, variables = shell(connect, "cat /proc/net/dev", "env; cat /proc/[0-9]*/environ")
    assert "refused" in refused and re.findall(r"(\w+):", devices) == ["lo"]
    assert "PATH=" in variables and KEY not in variables and SECRET not in variables


def test_it_can_undo_its_own_changes_and_not_the_users(play_real, scene):
    scene.drop(instance="plant")
    _, requests = play_real(calls(("drop", {"instance": "lamp"}), ("undo", {}), ("undo", {})), ANSWER)
    assert [output.startswith("Error") for output in outputs(requests[1])] == [False, False, True]
    assert stage.state_of(scene).find("lamp_1") and not stage.state_of(scene).find("plant_1")


@pytest.mark.parametrize("without", [(), ("tools",)])
def test_nothing_but_the_pixels_of_a_photo_gets_out(tmp_path, sandbox, without):
    photos = [tmp_path / f"{SECRET}{name}" for name in ("-0.jpg", "-1.jpg", "-2.png")]
    exif, text = Image.Exif(), PngInfo()
    exif[ExifTags.Base.Artist] = SECRET
    text.add_text("Comment", SECRET)
    Image.new("RGB", (64, 48), "red").save(photos[0], exif=exif, comment=SECRET, xmp=SECRET.encode())
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSAreaInformation: SECRET.encode()}
    Image.new("RGB", (64, 48), "green").save(photos[1], exif=exif)
    Image.new("RGB", (64, 48), "blue").save(photos[2], pnginfo=text)
    (scene := Scene(tmp_path / "scene")).recon(photos, backend="sfm")
    look = runs("theo recon --json; theo frames --json; theo frames --view 1; theo depth --view 2 --of camera:f1")
    with model_server(*[look, views("frames/f0.jpg"), says("Answer: red")][2 * len(without) :]) as (url, requests):
        outcome = scene.ask("What colour is the first photo?", model="scripted", base_url=url, without=without)
    files = [path.read_bytes() for path in outcome.trajectory.with_name("workspace").rglob("*.*")]
    assert len(pictures_in(requests[-1])) >= 3 and len(files) >= (0 if without else 5)
    assert SECRET not in text_in(requests) and str(scene.folder) not in text_in(requests)
    assert not any(SECRET.encode() in content or b"Exif" in content for content in (*files, *pictures_in(requests)))


@pytest.fixture
def no_sandbox(monkeypatch):
    monkeypatch.setattr(bubblewrap, "obstacle", lambda: InputError("no_sandbox", "It is not installed.", "Install it."))


def test_with_no_sandbox_the_builtin_harness_has_no_shell(play, no_sandbox):
    outcome, requests = play(runs("true"), ANSWER)
    assert {tool["function"]["name"] for tool in requests[0]["tools"]} == set(offered())
    assert "no command 'shell'" in outputs(requests[1])[0]
    assert json.loads(outcome.trajectory.read_text())["confined"] is None


def test_with_no_sandbox_a_coding_agent_is_refused(play, no_sandbox, monkeypatch):
    monkeypatch.setenv("THEO_CODEX", sys.executable)
    error, requests = play(ANSWER, harness="codex")
    assert (error.code, requests) == ("no_sandbox", []) and "--unconfined" in error.hint
    found = {one.name: one.available for one in availability()}
    assert found == {"offline": True, "codex": True, "kernel": True} | dict.fromkeys(
        ["builtin", "openhands", "claude", "sandbox"], False
    )


@pytest.mark.parametrize(("harness", "how"), [("openhands", "pip install openhands-sdk=="), ("claude", "npm install")])
def test_a_missing_coding_agent_is_named_with_how_to_get_it(play, monkeypatch, tmp_path, harness, how):
    monkeypatch.delenv(f"THEO_{harness.upper()}")
    monkeypatch.setenv("PATH", str(tmp_path))
    error, _ = play(ANSWER, harness=harness)
    assert error.code == "no_harness" and how in error.hint


def test_a_program_that_fails_to_start_is_quoted(play, sandbox, monkeypatch, tmp_path):
    (program := tmp_path / "codex").write_text("#!/bin/sh\necho no such flag >&2\n")
    program.chmod(0o755)
    monkeypatch.setenv("THEO_CODEX", str(program))
    error, _ = play(ANSWER, harness="codex")
    assert error.code == "harness_failed" and "no such flag" in error.message
