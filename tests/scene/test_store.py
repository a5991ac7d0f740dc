"""A scene's folder under several writers, failures and damage."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from toolkit import stage
from toolkit.stage import refusal, row

from theodolite import Scene
from theodolite.scene import manifest, store
from theodolite.scene.journal import Journal


@pytest.fixture
def scene(tmp_path):
    return stage.scanned(tmp_path / "scene")


def names(scene):
    return {instance.name for instance in stage.state_of(scene).instances}


def test_a_scene_reads_back_as_it_was_written(scene):
    for line in ("add-instance --name é --region sofa tv", "compass --heading camera:f0=n", "size --of tv --known 1"):
        scene.run(line)
    path = scene.folder / "scene.json"
    assert manifest.dumps(manifest.load(path)) == path.read_bytes()


def test_a_scene_can_be_moved(scene, tmp_path):
    before = row(scene, "distance --a sofa --b f0:80,90")
    assert row(Scene(scene.folder.rename(tmp_path / "elsewhere")), "distance --a sofa --b f0:80,90") == before


def test_a_writer_that_is_overtaken_starts_again(scene):
    def work(draft):
        if not seen:
            scene.run("add-instance --name quick --at tv")
        seen.append(draft.base.revision)
        return draft.state.with_instance(replace(draft.state.instances[0], name="slow"))

    seen = []
    stage.change(scene.folder, work)
    assert seen == [1, 2]
    assert {"quick", "slow"} <= names(scene)


def test_processes_writing_at_once_lose_nothing(scene):
    script = """if True:
        import sys, theodolite
        scene = theodolite.Scene(sys.argv[1])
        print(scene.run("size --of tv").id, flush=True)
        sys.stdin.read()
        for n in range(15):
            scene.add_instance(name=f"{sys.argv[2]}{n}", at="tv")
            scene.size(of="tv")
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, scene.folder, who], **pipes) for who in "ab"]
    assert all(writer.stdout.readline() for writer in writers)
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0]
    assert names(scene) == {*stage.THINGS, *(f"{who}{n}" for who in "ab" for n in range(15))}
    assert [entry["id"] for entry in Journal(scene.folder).newest_first()] == [f"r{n}" for n in range(62, 0, -1)]


def test_a_failure_at_the_last_step_changes_nothing(scene):
    def fail(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.transact(scene.folder, lambda draft: setattr(draft, "state", replace(draft.state, instances=())), fail)
    assert names(scene) == set(stage.THINGS)
    assert not list(scene.folder.rglob("*.partial"))


def test_blobs_last_as_long_as_undo_can_reach_them(scene):
    def with_cloud(number):
        stage.change(scene.folder, lambda draft: replace(draft.state, cloud=draft.blobs.add_array(np.array([number]))))
        return scene.folder / "blobs" / stage.state_of(scene).cloud

    clouds = [with_cloud(number) for number in range(store.KEPT_REVISIONS + 3)]
    assert [path.exists() for path in clouds] == [False] * 2 + [True] * (store.KEPT_REVISIONS + 1)
    scene.run("undo")
    assert stage.state_of(scene).cloud == clouds[-2].name


def test_a_newer_format_is_refused(scene):
    path = scene.folder / "scene.json"
    path.write_text(json.dumps({"theodolite_format": manifest.FORMAT + 1, "anything": []}))
    assert refusal(scene, "add-instance --name me --at tv").code == "newer_format"


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: "[]",
        lambda text: "[" * 10**5,
        lambda text: text.replace('"label"', '"lable"'),
        lambda text: text.replace('"name": "tv_1"', '"name": 1'),
        lambda text: text.replace('"revision": 1', '"revision": "1"'),
        lambda text: text.replace('"size": [2.0, 0.8, 0.8]', '"size": [2.0, 0.8]'),
        lambda text: text.replace('"size": [2.0, 0.8, 0.8]', '"size": [2.0, 0.8, null]'),
    ],
)
def test_a_broken_scene_file_is_named_and_the_hint_mends_it(scene, damage):
    path = scene.folder / "scene.json"
    path.write_text(damage(path.read_text()))
    error = refusal(scene, "size --of sofa")
    assert error.code == "broken_scene"
    assert str(path) in error.message
    path.write_bytes(max((scene.folder / "history").iterdir()).read_bytes())
    assert row(scene, "size --of sofa")["length_m"] == 2


def test_a_damaged_blob_is_named(scene):
    path = scene.folder / "blobs" / stage.state_of(scene).find("tv_1").points
    path.write_bytes(path.read_bytes()[:-4] + b"\0\0\0\0")
    assert str(path) in refusal(scene, "distance --a sofa --b tv").message


def test_half_a_journal_line_is_dropped(scene):
    scene.run("size --of tv")
    with (scene.folder / "journal.jsonl").open("a") as file:
        file.write('{"id": "r2", "ti')
    assert scene.run("size --of tv").id == "r2"
    assert len(list(Journal(scene.folder).newest_first())) == 2


@pytest.mark.parametrize("line", ["oops", "[]", '{"id": "x"}'])
def test_a_damaged_journal_is_named(scene, line):
    (scene.folder / "journal.jsonl").write_text(f"{line}\n")
    assert "journal.jsonl" in refusal(scene, "add-instance --name me --at tv").message


def test_a_readout_makes_no_scene(tmp_path):
    assert refusal(Scene(tmp_path / "none"), "size --of tv").code == "no_scene"
    assert not list(tmp_path.iterdir())
