"""Samples of what `benchmarks/intervals.py` and `benchmarks/captures.py` measure in full."""

import captures
import intervals
import numpy as np
import pytest

from theodolite import Scene


def test_the_intervals_hold_the_truth_in_random_rooms(tmp_path):
    trials = []
    for seed in range(4):
        scan = tmp_path / f"scan{seed}"
        trials += intervals.trials(intervals.scanned_room(seed, scan, width=400), scan, tmp_path / f"scene{seed}")
    assert 0.85 <= np.mean([trial.holds for trial in trials]) <= 0.97
    assert np.median([trial.plus_minus for trial in trials if trial.field == "top_m"]) <= 0.06


@pytest.mark.models
def test_real_captures_are_measured_from_one_box_an_object(test_data, tmp_path):
    results = captures.Results()
    for truth in test_data.glob("captures/*/truth.json"):
        captures.compare(truth.parent, tmp_path / truth.parent.name, results)
    summary = captures.summary(results)
    assert summary["up within tolerance"] == 1
    assert summary["tops within 5 cm"] >= 0.9
    assert summary["distances within tolerance"] >= 0.9
    assert summary["in the interval plus tolerance"] >= 0.85


@pytest.mark.models
def test_a_question_about_a_real_kitchen_is_answered(test_data, tmp_path):
    scene = Scene(tmp_path)
    scene.recon(str(test_data / "captures/7scenes_redkitchen"))
    assert float(scene.ask("How high is the top of the dining table?").answer) == pytest.approx(0.722, abs=0.03)


def test_a_chair_whose_back_is_outside_the_picture_has_no_sure_top(tmp_path):
    oracle, scene = intervals.scanned_room(129, tmp_path / "scan"), Scene(tmp_path / "scene")
    scene.recon(str(tmp_path / "scan"))
    with oracle.installed():
        scene.segment(name="chair_6", box=oracle.box(6))
    assert "top_m" in scene.elevation(of="chair_6").rows[0]["at_least"]
