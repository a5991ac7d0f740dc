"""Each archive is a scene of a rendered room as a released version stored it, with readings that it gave."""

import json
import shutil
from pathlib import Path

import pytest
from toolkit.stage import refusal

from theodolite import Scene
from theodolite.scene import manifest, store
from theodolite.scene.blobs import NAME, Blobs
from theodolite.scene.journal import Journal

ARCHIVES = sorted(Path(__file__).parent.glob("format*.zip"))
released = pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)


def holds(new, old):
    """A later format may add fields."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@released
def test_a_released_scene_opens_whole(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    for path in (tmp_path / "scene.json", *tmp_path.glob("history/*")):
        text = path.read_text()
        assert holds(json.loads(manifest.dumps(manifest.load(path)))["state"], json.loads(text)["state"])
        assert Blobs(tmp_path / "blobs").intact(NAME.findall(text))
    assert list(Journal(tmp_path).newest_first())[-1]["call"][0] == "recon"


def test_format_2_is_kept_with_what_it_added(tmp_path):
    shutil.unpack_archive(ARCHIVES[1], tmp_path)
    state = store.load(tmp_path).state
    assert {frame.group for frame in state.frames} == {0, 1} and state.other_worlds[0].cloud
    assert len(state.find("chair_2").stays) == 2 and state.frames[0].moving
    assert state.scale.statements and state.north and state.plan.footing and state.dropped
    assert state.find("me").axes is not None


@released
def test_a_released_scene_reads_the_same_and_can_be_changed(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    scene, readings = Scene(tmp_path), json.loads((tmp_path / "readings.json").read_text())

    def assert_same():
        for call, rows in readings.items():
            for old, new in zip(rows, scene.run(call.split()).rows, strict=True):
                assert holds(new, old), call

    assert_same()
    scene.drop(instance="me")
    scene.undo()
    assert_same()
    scene.undo()
    assert scene.bev().images


@pytest.mark.parametrize("line", ["list-instance", "undo", "drop --instance me", "recon"])
def test_a_newer_format_is_refused_and_left_alone(line, tmp_path):
    shutil.unpack_archive(ARCHIVES[-1], tmp_path)
    path, newer = tmp_path / "scene.json", manifest.FORMAT + 1
    path.write_text(json.dumps(json.loads(path.read_text()) | {"theodolite_format": newer}))
    error = refusal(Scene(tmp_path), line)
    assert (error.code, error.hint) == ("newer_format", "Upgrade Theodolite.")
    assert f"has format {newer}" in error.message
