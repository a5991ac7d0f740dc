import json
import os

import pytest
import yaml

from theodolite.agents import skill
from theodolite.cli.client import main


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def done(capsys):
    def run(*argv):
        status, told = main(["skill", *argv, "--json"]), json.loads(capsys.readouterr().out)
        return told["error"]["code"] if status else [row["done"] for row in told["rows"]]

    return run


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_it_is_installed_where_all_three_look_and_printed_alike(home, done, capsys):
    assert main(["skill", "--print"]) == 0
    printed = capsys.readouterr().out
    assert not home.exists()
    assert (done(), done()) == (["installed"] * 2, ["unchanged"] * 2)
    assert files(home) == [".agents/skills/theodolite/SKILL.md", ".claude/skills/theodolite/SKILL.md"]
    assert {(home / name).read_text() for name in files(home)} == {printed}
    head = yaml.safe_load(printed.split("---\n")[1])
    assert head["name"] == "theodolite" and 0 < len(head["description"]) <= 1024
    assert "theo recon" in printed and "theo distance" in printed


def test_one_agent_a_project_and_a_moved_folder(tmp_path, done, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "moved"))
    assert done("cursor", "codex") == "bad_arguments"
    assert done("claude") == done("Claude", "--project") == ["installed"]
    assert files(tmp_path) == [".claude/skills/theodolite/SKILL.md", "moved/skills/theodolite/SKILL.md"]


def test_another_versions_copy_is_updated(done, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(skill, "skill_instruction", lambda: "An older instruction.")
        done("codex")
    assert done("openhands") == ["updated"]


@pytest.mark.parametrize("own", [b"Mine.", b"", b"\xff\xfe", "edited", "added to", "link"])
def test_the_users_own_file_is_kept_and_the_others_are_installed(home, done, own):
    (path := home / ".claude/skills/theodolite/SKILL.md").parent.mkdir(parents=True)
    text = skill.skill_text().encode()
    content = {"edited": text.replace(b"sofa", b"couch"), "added to": text + b"Use feet."}.get(own, own)
    path.symlink_to("elsewhere") if own == "link" else path.write_bytes(content)
    assert done() == "file_exists"
    assert os.readlink(path) == "elsewhere" if own == "link" else path.read_bytes() == content
    assert (home / ".agents/skills/theodolite/SKILL.md").read_bytes() == text
