"""A search that was made in an equal scene is not made again."""

import shutil

import pytest

from theodolite import Scene
from theodolite.perception.objects.frames import Frames
from theodolite.perception.segment import choice
from theodolite.toolkit.commands import recall


@pytest.fixture
def fresh(built, oracle, tmp_path, monkeypatch):
    """Makes copies of the room, whose stand-ins for the models pass for the real ones."""
    monkeypatch.setenv("THEO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(type(oracle), "__module__", "theodolite.perception.segment")
    with oracle.installed():
        yield lambda name: Scene(shutil.copytree(built, tmp_path / name))


class Searched(Exception):
    pass


def forbid_searching(monkeypatch):
    def look(*_):
        raise Searched

    monkeypatch.setattr(Frames, "look", look)


def files(scene):
    return {path.name: path.read_bytes() for path in (scene.folder / "scene.json", *scene.folder.glob("blobs/*"))}


def test_the_same_search_gives_the_same_scene_and_reading(fresh, monkeypatch):
    first, second = fresh("first"), fresh("second")
    found = first.segment(prompt="tv")
    forbid_searching(monkeypatch)
    assert second.segment(prompt="tv") == found
    assert [row["of"] for row in found.rows] == ["tv_1"]
    assert files(second) == files(first)
    # Asking once more changes nothing, whether it is recalled or not, so `undo` takes back the search itself.
    for scene in (first, second):
        scene.segment(prompt="tv")
        scene.undo()
        assert not scene.run("list-instance").rows


def test_anything_that_could_change_the_result_makes_it_search(fresh, oracle, monkeypatch):
    fresh("first").segment(prompt="tv")
    forbid_searching(monkeypatch)
    (changed := fresh("changed")).run("add-instance --name me --at-camera 0")
    for scene, prompt in ((changed, "tv"), (fresh("word"), "bowl"), (fresh("frames"), "tv@f0-5")):
        with pytest.raises(Searched):
            scene.segment(prompt=prompt)

    scene = fresh("same")
    changes = (
        lambda patch: patch.setattr(recall, "_CODE", "a later version"),
        lambda patch: patch.setenv("THEO_WEIGHTS", "elsewhere"),
        lambda patch: patch.setenv("THEO_PI3_MOS", "weights.safetensors"),
        lambda patch: patch.setattr(type(oracle), "__module__", "theirs"),
        lambda patch: patch.setattr(choice, "fetch_best", lambda _: patch.setenv("THEO_DETECTOR", "sam3") or {}),
    )
    for change in changes:
        with monkeypatch.context() as patch, pytest.raises(Searched):
            change(patch)
            scene.segment(prompt="tv")
    assert scene.segment(prompt="tv").rows
