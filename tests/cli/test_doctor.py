import json
import socket

import pytest

from theodolite import extras
from theodolite.cli.client import main


@pytest.fixture
def bare(theo):
    """An empty home, with nothing on PATH."""
    theo.environment = {name: theo.environment[name] for name in ("THEO_CACHE", "PYTHONPATH", "XDG_RUNTIME_DIR")}
    theo.environment |= {"HOME": str(theo.folder / "home"), "PATH": ""}
    return theo


def rows(theo, **env):
    return {row["name"]: row for row in theo.json("doctor", env=env)["rows"]}


def test_a_bare_machine_is_told_how_to_get_each_part_and_left_as_it_was(bare):
    found = rows(bare)
    assert all(found[name]["available"] for name in ("video", "sfm", "offline"))
    for name in ("da3 default", "detector", "masker", "builtin", "codex", "claude", "sandbox", "claude skill"):
        assert not found[name]["available"] and found[name]["hint"]
    done = bare("doctor", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Next: hf download depth-anything/DA3-BASE" in done.stdout
    assert " torch\n" not in done.stderr
    assert not list(bare.folder.iterdir())


def test_it_finds_what_is_there_and_never_prints_the_key(bare):
    for checkpoint in ("DA3-BASE", "DA3METRIC-LARGE"):
        (bare.folder / checkpoint).mkdir()
        (bare.folder / checkpoint / "model.safetensors").touch()
    assert "PATH" in bare.json("skill", "codex")["warnings"][0]
    model = {"THEO_MODEL": "m", "THEO_BASE_URL": "http://127.0.0.1/v1", "THEO_API_KEY": "hunter2"}
    found = rows(bare, THEO_WEIGHTS=str(bare.folder), **model)
    assert all(found[name]["available"] for name in ("da3 default", "builtin", "codex skill", "openhands skill"))
    assert found["da3 fast"]["hint"] == "hf download depth-anything/DA3-SMALL"
    assert "hunter2" not in json.dumps(found)


@pytest.mark.parametrize("extra", ["mcp", "view"])
def test_a_missing_extra_is_one_hint_and_doctor_opens_no_socket(extra, monkeypatch, capsys, tmp_path):
    monkeypatch.setitem(extras.PACKAGES, extra, "not_installed")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it connected"))
    assert main([extra]) == 1
    assert capsys.readouterr().err.endswith(f'pip install ".[{extra}]"\n')
    assert main(["doctor"]) == 0
    assert f'pip install ".[{extra}]"' in capsys.readouterr().out
