"""Each archive is a scene of the demo room as a released version stored it, with readings that it gave."""

import json
import shutil
from pathlib import Path

import pytest

from theodolite import Scene


@pytest.mark.parametrize("archive", sorted(Path(__file__).parent.glob("format*.zip")), ids=lambda path: path.stem)
def test_a_released_scene_reads_the_same_and_can_be_changed(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    scene, readings = Scene(tmp_path), json.loads((tmp_path / "readings.json").read_text())

    def assert_same():
        for call, rows in readings.items():
            for old, new in zip(rows, scene.run(call.split()).rows, strict=True):
                assert {field: new[field] for field in old} == old

    assert_same()
    scene.drop(instance="me")
    scene.undo()
    assert_same()
    scene.undo()
    assert scene.bev().images
