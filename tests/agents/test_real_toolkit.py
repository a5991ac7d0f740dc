"""Both harnesses against the toolkit itself. The scene is drawn in toolkit/stage.py."""

import pytest
from agents.fakes import HOW_HIGH, calls, model_server

MEASURE = calls(("elevation", {"of": ["tv"]}))
OWN_HEIGHT = calls(("answer", {"value": "60"}))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (HOW_HIGH, 180),
        ("How tall is the TV (cm)?", 60),
        ("How wide is the TV?", 1),
        ("How big is the sofa?", "2 x 0.8 x 0.8 m"),
        ("How far is the sofa from the lamp, centre to centre?", 2.85),
        ("How far is the sofa from the nearest chair?", 1.35),
        ("How many chairs are there?", 2),
        ("Which is nearest to the sofa? A. lamp B. plant C. tv", "B"),
        ("Which chair is farthest from the lamp?", "chair_1"),
        ("Is the lamp taller than the TV?", "yes"),
        ("Standing at the sofa facing the TV, where is the lamp?", "front-right"),
        ("From camera:f1, is the lamp on the left or the right?", "right"),
        ("How big is the room in square feet?", 1550),
        ("In what order do the tv, the sofa and the lamp appear?", "sofa, lamp, tv"),
    ],
)
def test_the_offline_harness(scene, question, answer):
    assert scene.ask(question).answer == answer


def test_a_model_is_told_of_an_objection_and_corrects_itself(scene):
    with model_server(MEASURE, OWN_HEIGHT, calls(("answer", {"value": "1.8 m"}))) as (url, requests):
        outcome = scene.ask(HOW_HIGH, model="scripted", base_url=url)
    assert any(part["type"] == "image_url" for part in requests[0]["messages"][1]["content"])
    assert "Error (objection)" in requests[2]["messages"][-1]["content"]
    assert (outcome.answer, outcome.warnings) == (180, [])
    assert outcome.conclusion.startswith("The answer is 180 cm. The top of tv_1 is 1.80 m")


def test_an_objection_at_the_last_step_keeps_the_answer_with_a_warning(scene):
    with model_server(MEASURE, OWN_HEIGHT) as (url, _):
        outcome = scene.ask(HOW_HIGH, model="scripted", base_url=url, max_steps=2)
    assert outcome.answer == 60
    assert "supports 180" in outcome.warnings[0]
