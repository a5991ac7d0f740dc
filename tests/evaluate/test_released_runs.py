"""Each archive is a run of a scripted model as a released version stored it, less its links into the cache."""

import json
import shutil
from pathlib import Path

import pytest

from theodolite.evaluate.store import FORMAT

ARCHIVES = sorted(Path(__file__).parent.glob("format*.zip"))


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_a_released_run_scores_the_same(archive, theo, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    stored = json.loads((tmp_path / "summary.json").read_text())
    (found,) = theo("compare", tmp_path)["runs"]
    for field in ("score", "interval", "n", "unreadable", "usage"):
        assert found[field] == stored[field]
    assert found["categories"]["odd"]["score"] == stored["categories"]["odd"]["score"] == 50
    assert "episodes/q0/report.html" in (tmp_path / "compare.html").read_text()


def test_a_newer_run_is_refused(theo, tmp_path):
    shutil.unpack_archive(ARCHIVES[-1], tmp_path)
    (tmp_path / "run.json").write_text(json.dumps({"theodolite_run": FORMAT + 1, "settings": {}}))
    assert theo("compare", tmp_path)["error"]["code"] == "newer_format"
