"""`distance`, `size`, `elevation`, `count`, `order` and regions, worked by hand on the plan in `stage.py`."""

from dataclasses import replace
from math import hypot

import numpy as np
from pytest import approx
from toolkit import stage
from toolkit.stage import refusal, row

from theodolite.scene.doubt import TOP, Doubt
from theodolite.scene.state import Ground


def test_every_sense_of_a_distance(scene):
    found = row(scene, "distance --a sofa --b tv")
    expected = {"gap_m": hypot(2.55, 0.4), "centre_m": hypot(3, 1.1), "horizontal_m": 3, "vertical_m": 1.1}
    assert {field: found[field] for field in expected} == approx(expected, abs=1e-3)
    assert all(0.01 < found["plus_minus"][field] < 0.06 for field in expected.keys() - {"gap_m"})
    assert 0.06 < found["plus_minus"]["gap_m"] < 0.09  # it also allows for a lost corner at each end


def test_a_label_gives_its_nearest_or_each(scene):
    assert [found["of"] for found in scene.run("distance --a lamp --b chair").rows] == ["chair_2"]
    assert [found["of"] for found in scene.run("distance --a lamp --b chair --each").rows] == ["chair_1", "chair_2"]
    assert row(scene, "distance --a chair_1 --b chair")["gap_m"] == approx(hypot(3.5, 0.5), abs=1e-3)
    assert refusal(scene, "distance --a sofa --b couch").code == "same_instance"


def test_rows_keep_the_order_asked_and_the_conclusion_ranks(scene):
    reading = scene.run("distance --a sofa --b tv --b plant")
    assert [found["of"] for found in reading.rows] == ["tv_1", "plant_1"]
    assert reading.conclusion.index("plant_1") < reading.conclusion.index("tv_1")


def test_between_two_pixels(scene):
    assert row(scene, "distance --a f5:70,60 --b f5:95,60")["gap_m"] == approx(0.25 * 3.6, abs=2e-3)


def test_a_pixel_on_an_edge_says_so(scene):
    reading = scene.run("depth --view 0 --of f0:87,60")
    assert "on an edge" in reading.warnings[0]
    assert reading.rows[0]["plus_minus"]["depth_m"] > 2


def test_size(scene):
    sofa, tv, lamp = scene.run("size --of sofa tv lamp").rows
    assert (sofa["length_m"], sofa["width_m"], sofa["height_m"], sofa["longest_m"]) == (2, 0.8, 0.8, 2)
    assert (tv["length_m"], tv["width_m"], lamp["length_m"], lamp["longest_m"]) == (1, 0.1, 0.2, 1.5)
    assert refusal(scene, "size --of camera:f0").code == "no_extent"


def test_own_height_and_height_above_the_floor(scene):
    reading = scene.run("elevation --of sofa plant tv")
    tv = reading.rows[2]
    assert [tv[field] for field in ("top_m", "centre_m", "bottom_m", "height_m", "up_m")] == [1.8, 1.5, 1.2, 0.6, 1.1]
    assert reading.conclusion.endswith("tv_1 reaches highest.")
    assert row(scene, "elevation --of camera:f4")["top_m"] == 2


def test_a_thing_cut_off_by_every_frame_has_only_a_least_height(scene):
    cut = replace(stage.state_of(scene).find("lamp_1"), doubt=Doubt(cut=(TOP,)))
    stage.change(scene.folder, lambda draft: draft.state.with_instance(cut))
    reading = scene.run("elevation --of tv lamp")
    assert reading.rows[1]["at_least"] == ["top_m", "height_m"]
    assert "lamp_1 may be the highest" in reading.conclusion
    assert refusal(scene, "size --of lamp --known 1.5").code == "weak_length"


def test_without_a_floor_heights_only_compare(tmp_path):
    scene = stage.scanned(tmp_path, ground=Ground(np.eye(4), "unknown", 1.0))
    assert refusal(scene, "elevation --of tv").code == "unknown_floor"
    tv = scene.run("elevation --of sofa tv").rows[1]
    assert (tv["top_m"], tv["up_m"]) == (None, 1.1)


def test_without_up_only_what_needs_none_answers(tmp_path):
    scene = stage.scanned(tmp_path, ground=Ground(np.eye(4), "unknown", 90.0))
    for line in ("side --view 0 --of tv", "size --of tv", "motion --of camera:f0 camera:f1"):
        assert refusal(scene, line).code == "unknown_up"
    assert row(scene, "distance --a sofa --b tv")["vertical_m"] is None
    assert row(scene, "depth --view 0 --of tv")["depth_m"] == 7


def test_count(scene):
    reading = scene.run("count --of chairs --of couch --of sofa --of bed")
    assert [found["count"] for found in reading.rows] == [2, 1, 1, 0]
    assert reading.rows[0]["frames"] == {"chair_1": [4], "chair_2": [0, 5]}
    assert reading.about["total"] == 3
    assert refusal(scene, "count --of armchair").code == "too_narrow"


def test_order(scene):
    reading = scene.run("order --of tv chair lamp")
    assert [(found["first_frame"], found["first_time_s"]) for found in reading.rows] == [(2, 1), (0, 0), (1, 0.5)]
    assert reading.about["order"] == ["chair", "lamp", "tv"]
    assert "tied" in scene.run("order --of sofa chair").conclusion
    assert refusal(scene, "order --of sofa bed").code == "none_found"


def test_a_region_round_objects(scene):
    scene.run("add-instance --name nook --region sofa plant")
    found = row(scene, "size --of nook")
    assert (found["area_m2"], found["length_m"], found["width_m"]) == approx((1.6 + 1.2 * 0.6, 3.2, 0.8))
    assert row(scene, "distance --a chair_1 --b nook")["gap_m"] == approx(1.35, abs=5e-3)
    assert row(scene, "distance --a sofa --b nook")["gap_m"] < 5e-3
    assert row(scene, "side --view 0 --of nook")["right_m"] == approx(-0.6)


def test_a_region_between_map_points(scene):
    stage.drawn_map(scene)
    scene.run("add-instance --name hall --region bev:f0:100,100 bev:f0:400,100 bev:f0:400,300 bev:f0:100,300")
    assert row(scene, "size --of hall")["area_m2"] == approx(6)
    assert row(scene, "side --at sofa --facing tv --of hall")["quadrant"] == "front-left"
    assert refusal(scene, "add-instance --name line --region camera:f0 camera:f1").code == "no_extent"
    assert refusal(scene, "add-instance --name sofa_1 --region chair").code == "name_taken"
