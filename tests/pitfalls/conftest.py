import json
import os
import resource
import subprocess
import sys
from dataclasses import replace

import pytest
from toolkit import stage

from theodolite import Scene


@pytest.fixture
def scene(tmp_path):
    """The hand-worked stage, with a dining table for its plant, and north up the page."""
    state = stage.state_of(stage.scanned(tmp_path / "scene"))
    table = replace(state.find("plant_1"), name="dining_table_1", label="dining table")
    scene = stage.change(tmp_path / "scene", lambda _: state.without_instance("plant_1").with_instance(table))
    scene.run("compass --start sofa --end tv --orientation north")
    return scene


@pytest.fixture
def boxes(tmp_path):
    (tmp_path / "boxes.json").write_text(json.dumps(stage.box_file()))
    Scene(tmp_path / "boxes").import_(tmp_path / "boxes.json")
    return Scene(tmp_path / "boxes")


@pytest.fixture
def batch(tmp_path):
    """Gives lines to `theo batch` in a process of its own, with at most so much memory and CPU time."""

    def run(lines, *, gigabytes=2, seconds=20, **settings):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (gigabytes << 30,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

        # Each thread reserves address space, so the cap would otherwise depend on the number of cores.
        quiet = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"), "1")
        done = subprocess.run(
            [sys.executable, "-m", "theodolite", "batch", "--json"],
            input="\n".join(lines),
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | quiet | {"THEO_RESIDENT": "0"} | settings,
            preexec_fn=cap,
        )
        assert (done.stderr, done.returncode in (0, 2, 3)) == ("", True)
        return list(map(json.loads, done.stdout.splitlines()))

    return run
