import shlex
from pathlib import Path

import pytest

from theodolite.cli.demo import table
from theodolite.cli.demo_checks import checks
from theodolite.cli.demo_files import is_finished, making
from theodolite.synthetic.rooms import demo_room
from theodolite.toolkit.calls import parse
from theodolite.toolkit.table import COMMANDS


def test_the_true_values_are_those_worked_out_by_hand():
    true = {check.field: check.true for check in checks(demo_room())}
    assert (true["top_m"], true["length_m"]) == pytest.approx((0.75, 2.1), abs=0.01)
    assert (true["count"], true["left_or_right"]) == (4, "right")
    assert true["angle_deg"] == pytest.approx(81.0, abs=0.5)  # the TV bears -54.5° from the sofa, the table -135.5°


def test_its_calls_are_ordinary_commands():
    assert all(parse(check.call, COMMANDS).argv == check.call for check in checks(demo_room()))


def test_the_table_puts_measured_beside_true():
    rows = [
        {"what": "Top", "field": "top_m", "measured": 0.761, "plus_minus": 0.02, "true": 0.75},
        {"what": "Chairs", "field": "count", "measured": 3, "plus_minus": None, "true": 4},
    ]
    assert table(rows).splitlines() == [
        "         Measured        True",
        "Top      0.76 ± 0.02 m   0.75 m",
        "Chairs   3               4",
    ]


def test_only_a_finished_and_unchanged_folder_is_used_again(tmp_path):
    folder = tmp_path / "scan"
    with pytest.raises(KeyboardInterrupt), making(folder):
        folder.mkdir()
        (folder / "half").touch()
        raise KeyboardInterrupt
    assert not is_finished(folder)
    with making(folder):
        folder.mkdir()
        (folder / "whole").write_text("frame")
    (folder / "journal.jsonl").touch()
    assert is_finished(folder)
    (folder / "whole").write_text("fr")
    assert not is_finished(folder)


@pytest.mark.models
def test_the_demo_measures_the_room_and_repeats_itself(theo):
    found = theo.json("demo")
    for row in found["rows"]:
        tolerance = 3 if row["field"].endswith("_deg") else 0.1
        assert row["measured"] == pytest.approx(row["true"], abs=tolerance), row["what"]
    assert Path(found["map"]).read_bytes().startswith(b"\x89PNG")
    again = theo("demo").stdout
    assert "Rendering" not in again
    assert table(found["rows"]) in again
    assert theo(*shlex.split(found["next"])[1:]).returncode == 0
