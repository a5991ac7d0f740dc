import json
import os
import pty
import signal
from importlib.metadata import version

import pytest

from theodolite.cli.client import JOB_NAMES, main
from theodolite.cli.jobs import JOBS
from theodolite.toolkit.table import COMMANDS

HEAVY = {"numpy", "torch", "openai"}


def imported(theo, *argv):
    done = theo(*argv, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_the_client_knows_every_job():
    assert set(JOB_NAMES) == set(JOBS)
    assert not set(JOBS) & set(COMMANDS)


@pytest.mark.parametrize("argv", [[], ["--help"], ["-h"], ["help"]])
def test_the_overview_lists_every_command(argv, capsys):
    assert main(argv) == 0
    first_words = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line}
    assert first_words >= {*COMMANDS, *JOBS}


@pytest.mark.parametrize("command", (COMMANDS | JOBS).values(), ids=lambda command: command.name)
def test_each_command_has_help_with_every_flag(command, capsys):
    assert main([command.name.replace("-", "_"), "--help"]) == 0
    text = capsys.readouterr().out
    assert text.startswith(f"usage: theo {command.name}")
    assert all(arg.flag in text for arg in command.args if not arg.positional)
    assert main(["help", command.name, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"help": text.rstrip()}


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out.strip() == version("theodolite")


def test_help_loads_nothing_heavy_and_starts_nothing(theo):
    modules = imported(theo, "--help")
    assert "theodolite.toolkit.table" in modules
    assert not modules & HEAVY
    assert not theo.sockets()


def test_a_warm_call_imports_next_to_nothing(theo):
    theo.where()
    modules = imported(theo, "where", "--json")
    assert "theodolite.cli.link" in modules
    assert not modules & {*HEAVY, "argparse", "dataclasses", "json", "socket", "subprocess", "theodolite.toolkit"}


def test_the_scene_is_the_flag_then_the_variable_then_the_default(either):
    folder, variable = either.folder, {"THEO_SCENE": "usual"}
    assert either.where()["scene"] == str(folder / ".theo")
    assert either.where(env=variable)["scene"] == str(folder / "usual")
    assert either.where("--scene", "chosen", env=variable)["scene"] == str(folder / "chosen")
    assert either.json("--scene", "before", "where")["about"]["scene"] == str(folder / "before")
    assert either("where", "--scene", "").returncode == 2


@pytest.mark.parametrize(
    ("argv", "status", "code"),
    [
        (["wher"], 2, "unknown_command"),
        (["where", "--bogus"], 2, "bad_arguments"),
        (["ask"], 2, "bad_arguments"),
        (["fail", "evidence"], 3, "unseen"),
        (["fail", "bug"], 1, "internal"),
    ],
)
def test_failures_have_a_status_and_a_form(either, argv, status, code):
    plain, as_json = either(*argv), either(*argv, "--json")
    error = json.loads(as_json.stdout)["error"]
    assert (plain.returncode, as_json.returncode, error["code"]) == (status, status, code)
    assert set(error) == {"code", "message", "hint"}
    assert (plain.stdout, as_json.stderr) == ("", "")
    assert plain.stderr.startswith(f"Error: {error['message']}\n")


def test_a_bug_is_one_line_unless_debugging(either):
    assert len(either("fail", "bug").stderr.splitlines()) == 1
    assert "probes.py" in either("fail", "bug", env={"THEO_DEBUG": "1"}).stderr


def test_words_after_the_separator_are_not_flags(theo):
    assert theo("where", "--", "--json", "--help").stdout == "--json | --help [r1]\n"


def test_an_ascii_terminal_still_gets_the_reply(theo):
    done = theo("where", "2 ±1", env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout) == (0, "2 \\xb11 [r1]\n")


def test_progress_goes_only_to_a_terminal(either):
    assert either("where").stderr == ""
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb"):
        assert either("where", stderr=terminal).stdout == "Here. [r2]\n"
        assert b"Looking round" in shown.read(1000)


def test_ctrl_c_is_quiet(either):
    client, _ = either.start_slow_write(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    client.send_signal(signal.SIGINT)
    assert client.communicate() == ("", "Error: Interrupted.\n")
    assert client.returncode == 130


def test_a_closed_pipe_is_quiet(theo):
    reader, writer = os.pipe()
    os.close(reader)
    done = theo("--help", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line(theo):
    with open("/dev/full", "w") as full:
        done = theo("--help", stdout=full)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
