"""Writers that are killed, run out of space or crowd one scene. `benchmarks/faults.py` is the long version."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from mishaps import processes
from mishaps.cases import LINES, Cases, litter, state_in
from mishaps.steps import NEED_SPACE, followed
from toolkit import stage

from theodolite import TheoError
from theodolite.files import PARTIAL, scratch_folder
from theodolite.scene import store
from theodolite.toolkit.table import COMMANDS

READ_ONLY = {"list-instance", "distance", "side", "depth", "size", "room", "order", "route", "motion", "project"}
EACH_STEP = ["first recon", "a stated length", "undo", "export"]
BENCHMARK = Path(processes.__file__).parents[1] / "faults.py"


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return Cases(tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="module")
def theo(cases):
    with processes.installed(cases) as installed:
        yield installed


def test_no_command_that_writes_is_left_out():
    assert set(COMMANDS) - {line.split()[0] for line in LINES.values()} == READ_ONLY | {"look", "frames"}


@pytest.mark.parametrize("name", EACH_STEP)
def test_the_scene_is_whole_between_any_two_changes_to_the_disk(cases, name, tmp_path):
    """A copy of the folder is what a kill at that moment leaves."""
    case, place, copies = cases.named(name), tmp_path / "place", {}

    def copy(kind, where):
        if kind == "disk" and (where.startswith("scene.json") or where not in copies.values()):
            copies[shutil.copytree(place, tmp_path / str(len(copies)))] = where

    scene = case.copy(place)
    with chdir(place), followed(copy):
        scene.run(case.line)
    assert set(map(case.check, copies)) == ({"same"} if name == "export" else {"before", "after"})


@pytest.mark.parametrize("name", EACH_STEP[1:])
def test_a_disk_that_fills_at_any_step_changes_nothing_and_gets_its_space_back(cases, name, tmp_path):
    case, place = cases.named(name), tmp_path / "place"
    for failing in count():
        steps, scene = count(), case.copy(place)

        def fail(kind, where, steps=steps, failing=failing):
            if kind == "disk" and where.endswith(NEED_SPACE) and not where.endswith("mkdir") and next(steps) == failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        try:
            with chdir(place), followed(fail):
                scene.run(case.line)
            break
        except TheoError as error:
            assert "No space left" in error.message
        assert state_in(scene.folder) == case.before
        assert not litter(scene.folder) and not list(place.rglob(PARTIAL))
    assert failing >= 3 and state_in(scene.folder) == case.after


@pytest.mark.parametrize("victim", processes.VICTIMS)
def test_a_process_is_killed_in_the_work_and_among_the_blobs(cases, theo, victim, tmp_path):
    case = cases.named("segment by box")
    kind, _, state = theo.kill(case, tmp_path / "place", victim, "work", case.steps["work"] // 2)
    assert (kind, state) == ("work", "before")
    _, where, state = theo.kill(case, tmp_path / "place", victim, "disk", case.steps["disk"] // 2)
    assert where.startswith("blobs") and state == "before"


@pytest.mark.parametrize("resident", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_eight_clients_lose_no_write(cases, theo, resident, tmp_path):
    assert theo.crowd(cases.named("drop"), tmp_path / "place", resident, clients=8, rounds=2) == 56


@pytest.mark.slow
@pytest.mark.parametrize("what", ["kills", "disks", "crowds"])
def test_the_long_version(what):
    subprocess.run([sys.executable, BENCHMARK, what], check=True)


def test_a_reader_whose_blobs_were_removed_under_it_starts_again(tmp_path):
    def new_cloud(number):
        stage.change(tmp_path, lambda draft: replace(draft.state, cloud=draft.blobs.add_array(np.array([number]))))

    def read(draft):
        if draft.base.revision == 1:
            for number in range(1, store.KEPT_REVISIONS + 2):
                new_cloud(number)
        return draft.blobs.array(draft.state.cloud)[0]

    new_cloud(0)
    assert store.transact(tmp_path, read, lambda *_: None) == store.KEPT_REVISIONS + 1
    assert store.load(tmp_path).revision == store.KEPT_REVISIONS + 2


def test_a_change_is_seen_though_the_file_has_its_old_inode_size_and_time(tmp_path):
    scene, path = stage.scanned(tmp_path), tmp_path / "scene.json"
    assert stage.state_of(scene).find("tv_1")
    old = path.stat()
    path.write_text(path.read_text().replace("tv_1", "tv_2"))
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert stage.state_of(scene).find("tv_2")


def test_a_killed_process_loses_its_scratch_folder_and_a_live_one_keeps_it(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    script = "import theodolite.files\nwith theodolite.files.scratch_folder() as it: print(it, flush=True), input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        theirs = Path(os.fsdecode(other.stdout.readline().strip()))
        with scratch_folder() as first, scratch_folder():
            assert theirs.exists() and first.exists()
        other.kill()
    with scratch_folder():
        assert not theirs.exists()
    assert not list(tmp_path.iterdir())
