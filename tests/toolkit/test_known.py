"""A stated length sets the scale, unless it contradicts what is known."""

import pytest
from pytest import approx
from toolkit import stage
from toolkit.stage import refusal, row

from theodolite.scene.state import Scale


@pytest.fixture
def unscaled(tmp_path):
    return stage.scanned(tmp_path, scale=Scale())


@pytest.fixture
def guessed(tmp_path):
    return stage.scanned(tmp_path, scale=Scale("model", 0.1, "model", 0.1))


def test_no_metre_is_given_without_a_scale(unscaled):
    reading = unscaled.run("distance --a sofa --b tv --b plant")
    assert (reading.rows[0]["gap_m"], reading.rows[0]["plus_minus"]["gap_m"]) == (None, None)
    assert " m " not in str(reading)
    assert "--known" in reading.warnings[0]
    assert row(unscaled, "side --view 0 --of lamp")["left_or_right"] == "right"


@pytest.mark.parametrize(
    "statement",
    [
        "distance --a sofa --b plant --known 4",
        "distance --a sofa --b plant --known gap=160cm",
        "depth --view 0 --of sofa --known 8m",
        "size --of sofa --known 4000mm",
        "size --of tv --known width=20cm",
        "elevation --of tv --known '11ft 9.73in'",
        "elevation --of tv --known center=3",
        "distance --a bev:f0:100,100 --b bev:f0:400,100 --known 6",
    ],
)
def test_each_statement_doubles_every_length(unscaled, statement):
    stage.drawn_map(unscaled)
    assert unscaled.run(statement).scale["source"] == "stated"
    assert row(unscaled, "size --of lamp")["height_m"] == approx(3, abs=1e-3)
    assert row(unscaled, "distance --a sofa --b tv")["gap_m"] == approx(5.162, abs=2e-3)
    assert row(unscaled, "depth --view 5 --of f5:50%,50%")["depth_m"] == approx(7.2, abs=2e-3)
    assert row(unscaled, "distance --a camera:f0 --b wall_1")["gap_m"] == approx(18, abs=5e-3)
    assert row(unscaled, "side --view 0 --of bev:f0:600,500")["right_m"] == approx(2, abs=1e-3)


def test_centimetres_given_as_metres_are_refused_by_the_sensor(scene):
    error = refusal(scene, "size --of sofa --known 200")
    assert (error.code, error.exit_code) == ("contradiction", 2)
    assert "depth sensor, which measured 2 m" in error.message
    assert "centimetres" in error.hint
    assert refusal(scene, "size --of sofa --known 2.4").code == "contradiction"


def test_they_are_refused_by_an_earlier_statement(unscaled):
    unscaled.run("size --of sofa --known 2.5")
    error = refusal(unscaled, "distance --a sofa --b plant --known 250")
    assert "earlier 2.5 m for the longest side of sofa_1" in error.message
    assert "centimetres" in error.hint
    unscaled.run("undo")
    assert row(unscaled, "distance --a sofa --b plant --known 250")["centre_m"] == 250


def test_they_are_refused_by_a_model(guessed):
    assert "centimetres" in refusal(guessed, "size --of sofa --known 250").hint


def test_an_exact_length_overrides_a_model(guessed):
    assert row(guessed, "size --of sofa --known 2.5")["length_m"] == 2.5


def test_a_loose_length_is_weighed_against_a_model(guessed):
    reading = guessed.run("size --of sofa --known 2.2 --within 10")
    assert reading.rows[0]["length_m"] == approx((2 * 2.2) ** 0.5, abs=2e-3)
    assert reading.scale["plus_minus_percent"] == approx(10 / 2**0.5, abs=0.1)


def test_saying_it_again_adds_no_evidence(guessed):
    first, second = (guessed.run("size --of sofa --known 2.2 --within 10") for _ in range(2))
    assert (first.rows, first.scale) == (second.rows, second.scale)


def test_the_order_of_statements_does_not_matter(tmp_path):
    statements = ["size --of sofa --known 2.2 --within 5", "elevation --of tv --known 2.1 --within 8"]
    heights = []
    for step in (1, -1):
        scene = stage.scanned(tmp_path / str(step), scale=Scale())
        for statement in statements[::step]:
            scene.run(statement)
        heights.append(row(scene, "size --of lamp")["height_m"])
    assert 1.5 * 1.1 < heights[0] == approx(heights[1], abs=2e-4)


@pytest.mark.parametrize(
    ("call", "code"),
    [
        ("size --of sofa --known gap=2", "bad_arguments"),
        ("size --of sofa --known 0", "bad_arguments"),
        ("size --of sofa --known 2,500", "bad_arguments"),
        ("size --of sofa --within 5", "bad_arguments"),
        ("depth --view 0 --step forward:1 --of sofa --known 2", "bad_arguments"),
        ("elevation --of sofa --known bottom=1", "weak_length"),
    ],
)
def test_unusable_statements(unscaled, call, code):
    assert refusal(unscaled, call).code == code
