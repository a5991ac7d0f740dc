"""A sample of VSI-Bench, answered from its own boxes. `benchmarks/vsi.py` runs the whole of it."""

import pytest
import vsi


@pytest.mark.parametrize(("prediction", "mark"), [(10, 1.0), (11.2, 0.8), (12, 0.6), (16, 0.0)])
def test_the_metric_is_the_official_one(prediction, mark):
    assert vsi.mean_relative_accuracy(prediction, 10) == pytest.approx(mark)


def test_boxes_reproduce_the_key(test_data):
    scores = vsi.run(test_data / "benchmarks" / "vsi", every=36)
    assert set(scores) == set(vsi.NEEDED)
    for task, score in scores.items():
        assert score["refused"] == 0
        assert score["rounded"] >= (93 if task == "gap" else vsi.NEEDED[task])  # a sample has few gaps
