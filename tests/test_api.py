import inspect
import subprocess
import sys

import pytest
from cli.rooms import write_boxes

import theodolite
from theodolite import InputError, Reading, Scene
from theodolite.toolkit.methods import python_name
from theodolite.toolkit.table import COMMANDS


@pytest.fixture
def scene(tmp_path):
    made = Scene(tmp_path / "scene")
    made.import_(write_boxes(tmp_path))
    return made


def test_importing_the_package_loads_nothing_else():
    code = "import sys; known = set(sys.modules); import theodolite; print(*sorted(set(sys.modules) - known))"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == ["theodolite", "theodolite.errors"]


def test_the_exports_exist():
    assert all(getattr(theodolite, name).__name__ == name for name in theodolite.__all__)
    assert not hasattr(theodolite, "nonesuch")


@pytest.mark.parametrize("command", COMMANDS.values(), ids=lambda command: command.name)
def test_each_command_is_a_documented_method(command):
    method = getattr(Scene("unused"), python_name(command.name))
    assert set(inspect.signature(method).parameters) == {python_name(arg.name) for arg in command.args}
    assert method.__doc__.startswith(command.help)
    assert all(arg.help in method.__doc__ for arg in command.args)


def test_methods_and_lines_give_the_same_reading(scene):
    reading = scene.distance(a="sofa", b=["tv"])
    assert isinstance(reading, Reading)
    assert reading.rows[0]["centre_m"] == pytest.approx(3)
    assert scene.distance(a="sofa", b="tv").rows == reading.rows
    assert scene.run("theo distance --a 'sofa' --b tv").rows == reading.rows
    assert scene.run(["distance", "--a", "sofa", "--b", "tv"]).rows == reading.rows
    assert len(scene.distance(a="sofa", b="chair", each=True).rows) == 2


def test_positionals_are_spread_or_listed(monkeypatch, tmp_path):
    monkeypatch.setattr(Scene, "run", lambda _, argv: argv)
    scene = Scene(tmp_path)
    argv = ["recon", "--intrinsics", "5,5,3,2", "a", str(tmp_path)]
    assert scene.recon("a", tmp_path, intrinsics=(5, 5, 3, 2)) == argv
    assert scene.recon(["a", tmp_path], intrinsics="5,5,3,2") == argv


@pytest.mark.parametrize(
    "call",
    [
        lambda scene: scene.distance(a="sofa"),
        lambda scene: scene.distance("sofa", "tv"),
        lambda scene: scene.distance(a="sofa", b="tv", c="chair"),
        lambda scene: scene.distance(a="sofa_9", b="tv"),
        lambda scene: scene.run("distance --a 'sofa"),
        lambda scene: scene.run("list-instance --scene elsewhere"),
        lambda scene: scene.run(""),
    ],
)
def test_a_wrong_call_raises_with_a_hint(scene, call):
    with pytest.raises(InputError) as raised:
        call(scene)
    assert raised.value.hint


def test_the_folder_is_fixed_when_the_scene_is_made(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("THEO_SCENE", raising=False)
    default, relative = Scene(), Scene("here")
    monkeypatch.setenv("THEO_SCENE", "usual")
    usual = Scene()
    monkeypatch.chdir("/")
    assert [one.folder for one in (default, relative, usual)] == [tmp_path / end for end in (".theo", "here", "usual")]


def test_ask(scene, monkeypatch, tmp_path):
    monkeypatch.setenv("THEO_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("THEO_MODEL", raising=False)
    outcome = scene.ask("How many chairs are there?")
    assert outcome.answer == 2
    assert outcome.report.is_relative_to(tmp_path / "cache")
