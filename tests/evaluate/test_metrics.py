import numpy as np
import pytest

from theodolite.evaluate.averages import average, estimate
from theodolite.evaluate.metrics import METRICS, relative_accuracy, view_change_by_truth
from theodolite.toolkit.checking.question import Question

SIX = "Is point A. left of point B. or not?\nOptions:\nA. up\nB. a chair\nC. c\nD. d\nE. e\nF. f"
METRES, COUNT = "How far is it (in meters)?", "How many chair(s) are in this room?"
MOVED = "move_right:1.6,move_down:0,move_backward:0,rotate_up:15,rotate_left:75"


@pytest.mark.parametrize(
    ("given", "truth", "score"),
    [
        (2, 2, 1),
        (107, 100, 0.9),
        (88, 100, 0.8),
        (3, 2, 0.1),
        (3.1, 2, 0),
        (-2, 2, 0),
        (0.12, 0, 0.8),
        (6, 5, 0.6),
        (145, 100, 0.1),
    ],
)
def test_mean_relative_accuracy(given, truth, score):
    """Errors of exactly 20% and 45% miss their own tolerance, as in the official code."""
    assert relative_accuracy(given, truth) == pytest.approx(score)


@pytest.mark.parametrize(
    ("metric", "question", "given", "key", "score"),
    [
        ("choice", SIX, "Answer: **F**", "F", 1),
        ("choice", SIX, "B, because a chair is there", "B", 1),
        ("choice", SIX, "a chair", "A", 0),
        ("choice", SIX, "A or B", "A", None),
        ("choice", SIX, "", "A", None),
        ("mra", METRES, "150 cm", "1.5", 1),
        ("mra", METRES, "0", "0", 1),
        ("mra", METRES, "between 1 and 2", "1.5", None),
        ("mra", METRES, "nan", "1.5", None),
        ("mra", COUNT, "three chairs", "3", 1),
        ("mra", COUNT, "3 or more", "3", None),
        ("words", "Where is it?", "The Front-Left.", "front left", 1),
        ("words", "Where is it?", "left", "front left", 0),
    ],
)
def test_answers_are_read_tolerantly_and_never_guessed(metric, question, given, key, score):
    assert METRICS[metric](Question.read(question), given, key) == score


@pytest.mark.parametrize(
    ("given", "official", "by_truth"),
    [
        (MOVED, 1, 1),
        ("move_right:1.6,move_down:0.03,move_back:0.03,rotate_up:15,rotate_left:75", 0.6, 1),
        ("move_right:1.6, move_up:0, move_forward:0, rotate_down:15, turn_right:75", 0.6, 0.6),
        ("move_right:1.1,rotate_up:15,rotate_left:75", 0.82, 0.88),  # 0.5 is 45.5% of 1.1, and 31% of 1.6
        ("move_right:1.6,move_right:2", None, 0),
        ("move_sideways:1.6,rotate_up:15", None, 0),
        ("it moved right", None, 0),
    ],
)
def test_view_change(given, official, by_truth):
    assert METRICS["view-change"](Question.read("?"), given, MOVED) == pytest.approx(official)
    assert view_change_by_truth(given, MOVED) == pytest.approx(by_truth)


def items(*cells, scenes=None):
    return [{"task": t, "category": c, "scene": str(n % (scenes or 10**6))} for n, (t, c) in enumerate(cells)]


def test_levels_are_averaged_into_tasks_and_tasks_into_the_score():
    cells = [("direction", "easy")] * 3 + [("direction", "hard"), ("count", "count"), ("count", "count")]
    scores = [100, 100, 100, 0, 40, 20]
    assert average(items(*cells), scores) == pytest.approx((50 + 30) / 2)
    assert average(items(*[("", category) for _, category in cells]), scores) == pytest.approx(60)


def test_the_interval_is_the_binomial_one_and_widens_when_scenes_decide():
    scores = np.arange(400) % 2 * 100.0
    alone = estimate(items(*[("", "")] * 400), scores)
    assert alone.interval == pytest.approx((50 - 4.9, 50 + 4.9), abs=0.4)
    together = estimate(items(*[("", "")] * 400, scenes=40), scores)
    assert together.interval == pytest.approx((50 - 15.5, 50 + 15.5), abs=1.5)
    assert estimate(items(("", "")), [100]).interval is None
