import json
import shutil
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from rooms import TIMBER, make_case, readings, scanned

from theodolite import Scene
from theodolite.errors import EvidenceError
from theodolite.geometry.poses import about_up, rigid, transform
from theodolite.perception.plan.survey import survey
from theodolite.scene import store
from theodolite.scene.moving import move_world
from theodolite.synthetic.parts import box

FIVE_BY_FOUR = [(0, 0), (5, 0), (5, 4), (0, 4), (0, 0)]
TWO_ROOMS = [[(0, 0), (8.1, 0), (8.1, 4), (0, 4), (0, 0)], [(4, 0), (4, 1.5)], [(4, 2.4), (4, 4)]]


@pytest.fixture(scope="module")
def plain(scan):
    return scan([FIVE_BY_FOUR], [(2.2, 1.8)], [box((0.3, 2, 0.45), (0.6, 2, 0.9), TIMBER)], range(0, 360, 20), (25, -5))


def holds(row, field, truth, widest):
    return abs(row[field] - truth) <= row["plus_minus"][field] <= widest and field not in row.get("at_least", ())


def test_a_whole_room_is_measured_with_its_furniture_included(plain):
    (row,) = plain.room().rows
    assert holds(row, "area_m2", 20, 0.8)
    assert holds(row, "length_m", 5, 0.1) and holds(row, "width_m", 4, 0.1) and holds(row, "ceiling_m", 2.5, 0.07)
    assert 0.5 < row["seen_share"] < 0.95  # the floor under the camera is out of view


def test_walls_are_numbered_clockwise_from_the_one_ahead_and_can_be_measured(plain):
    rows = plain.side(view=0, of=[f"wall_{n}" for n in range(1, 5)]).rows
    assert [row["direction"] for row in rows] == ["front", "right", "back", "left"]
    assert holds(plain.distance(a="wall_1", b="wall_3").rows[0], "gap_m", 5, 0.1)
    assert holds(plain.size(of="wall_2").rows[0], "length_m", 5, 0.1)


@pytest.mark.parametrize(("shape", "walls"), [("L", 6), ("slanted", 4), ("cupboards", 4), ("kitchen", 4)])
def test_furnished_rooms_of_other_shapes(tmp_path, shape, walls):
    case = make_case(shape, 2)
    found = readings(case, scanned(case.room, tmp_path, 2, width=200))
    ((truth, value, half_width, bound),) = found["area_m2"]
    assert not bound and abs(value - truth) <= half_width < 0.1 * truth
    assert len(found["a wall's length_m"]) == walls


def test_another_room_counts_only_if_it_was_walked_through(scan):
    glimpsed = scan(TWO_ROOMS, [(2, 2)]).room()
    assert holds(glimpsed.rows[0], "area_m2", 16, 0.8) and "doorway" in glimpsed.conclusion
    assert holds(scan(TWO_ROOMS, [(2, 2), (6, 2)]).room().rows[0], "area_m2", 32.4, 1.5)


def test_shelves_along_a_whole_wall_do_not_give_a_confident_smaller_room(scan):
    spots = product(np.arange(0.2, 5, 0.33), np.arange(0.2, 2.1, 0.38))
    shelves = [box((x, 3.85, z), (0.3, 0.24, 0.24), TIMBER) for x, z in spots]
    assert holds(scan([FIVE_BY_FOUR], [(2.5, 2)], shelves).room().rows[0], "area_m2", 20, 3)


def test_a_partial_scan_gives_lower_bounds_and_cut_walls(scan):
    scene = scan([FIVE_BY_FOUR], [(2, 1.5)], headings=range(20, 80, 15))
    reading = scene.room()
    (row,) = reading.rows
    assert row["at_least"] == ["area_m2", "length_m", "width_m"] and "do not close" in reading.conclusion
    assert 4 < row["area_m2"] < 20 and row["ceiling_m"] is None
    assert reading.about["walls"] == ["wall_1", "wall_2"]
    assert "length_m" in scene.size(of="wall_1").rows[0]["at_least"]


def test_one_view_of_bare_floor_has_no_walls(scan):
    reading = scan([], [(0, 0)], headings=[0], dips=[45]).room()
    assert not reading.about["closed"] and not reading.about["walls"]


def test_the_plan_follows_a_rigid_motion_of_the_world(plain):
    draft, motion = store.Draft(plain.folder, store.load(plain.folder)), rigid(about_up(0.7), np.array([3.3, -8.1, 0]))
    before = draft.state.plan
    move_world(draft, motion)
    after = survey(draft)
    assert after.area_m2 == pytest.approx(before.area_m2, abs=0.01)
    assert after.outline.sides_m == pytest.approx(before.outline.sides_m, abs=0.002)
    assert after.outline.seen_share == pytest.approx(before.outline.seen_share, abs=0.005)
    for old, new in zip(before.walls, after.walls, strict=True):
        assert new.box.centre == pytest.approx(transform(motion, old.box.centre), abs=0.002)


def test_readings_scale_with_the_scale(plain, tmp_path):
    scaled = Scene(shutil.copytree(plain.folder, tmp_path / "scene"))
    store.transact(scaled.folder, lambda draft: move_world(draft, np.eye(4), 2.0), lambda *_: None)
    old, new = plain.room().rows[0], scaled.room().rows[0]
    for field, power in {"area_m2": 2, "length_m": 1, "width_m": 1, "ceiling_m": 1, "seen_share": 0}.items():
        assert new[field] == pytest.approx(old[field] * 2**power, abs=1e-3)
        assert new["plus_minus"][field] == pytest.approx(old["plus_minus"][field] * 2**power, abs=1e-3)
    (old,), (new,) = plain.route(view=0, to="wall_1").rows, scaled.route(view=0, to="wall_1", width=1).rows
    assert new["length_m"] == pytest.approx(2 * old["length_m"], abs=0.06)


def test_with_up_unknown_there_is_no_outline(plain):
    draft = store.Draft(plain.folder, store.load(plain.folder))
    draft.state = replace(draft.state, ground=replace(draft.state.ground, floor="unknown", tilt_deg=90.0))
    assert survey(draft).outline is None


def test_boxes_give_only_a_stated_area(tmp_path):
    objects = [{"label": "bed", "center": [0, 0, 0.3], "size": [2, 1, 0.6]}]
    for name, more in (("bare", {}), ("stated", {"room_area_m2": 17.5})):
        (tmp_path / "boxes.json").write_text(json.dumps({"objects": objects} | more))
        Scene(tmp_path / name).run(["import", str(tmp_path / "boxes.json")])
    (row,) = Scene(tmp_path / "stated").room().rows
    assert (row["area_m2"], row["length_m"]) == (17.5, None)
    with pytest.raises(EvidenceError, match="room_area_m2"):
        Scene(tmp_path / "bare").room()


@pytest.mark.parametrize("capture", ["redwood_livingroom1", "slambook_dining", "tum_fr1_rpy"])
def test_captures_of_part_of_a_room_are_not_closed(test_data, tmp_path, capture):
    scene = Scene(tmp_path)
    scene.recon(str(test_data / "captures" / capture))
    reading = scene.room()
    assert "area_m2" in reading.rows[0]["at_least"] and len(reading.about["walls"]) >= 2
