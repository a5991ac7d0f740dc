import json
import re

import numpy as np
import pytest
import shapely
from rooms import TIMBER

from theodolite import Scene
from theodolite.errors import EvidenceError, InputError
from theodolite.geometry.poses import about_up
from theodolite.synthetic.parts import box

# Seen from above, with +x to the right and +y up. Each is (x, y, length along x, length along y[, bottom, top]).
POSTS = {"start": (0, 0), "door": (0, 3), "bin": (4, 0), "bed": (-2, 0), "fan": (0.1, -3), "corner": (4, 3)}
ENDS = {"sofa": (0, 0, 2, 1), "desk": (0, 6, 1, 1)}


@pytest.fixture
def boxes(tmp_path_factory):
    def make(things, turn=0.0, shift=(0, 0, 0), **more):
        objects, rotation = [], about_up(turn)
        for label, given in things.items():
            x, y, across, along, bottom, top = *given, *(0.2, 0.2, 0, 0.8)[len(given) - 2 :]
            centre, size = rotation @ [x, y, (bottom + top) / 2] + shift, [across, along, top - bottom]
            objects.append({"label": label, "center": centre.tolist(), "size": size, "rotation": rotation.tolist()})
        folder = tmp_path_factory.mktemp("boxes")
        (folder / "boxes.json").write_text(json.dumps({"objects": objects, "floor_z": shift[2]} | more))
        scene = Scene(folder / "scene")
        scene.run(["import", str(folder / "boxes.json")])
        return scene

    return make


def pen(gap):
    """Walls round both ends, and one between them with a gap at x = 2."""
    walls = {"left": (-3, 3, 0.1, 9), "right": (3.5, 3, 0.1, 9), "front": (0, -1.5, 7, 0.1), "rear": (0, 7.5, 7, 0.1)}
    return ENDS | walls | {"screen": (-0.5 - gap / 2, 3, 5, 0.1), "stub": (3 + gap / 2, 3, 2, 0.1)}


def distance_to(reading, x, y, across, along, *_):
    footprint = shapely.box(x - across / 2, y - along / 2, x + across / 2, y + along / 2)
    return shapely.LineString(reading.about["path"]).distance(footprint)


@pytest.mark.parametrize(
    ("via", "turns", "degrees", "lengths"),
    [
        (["bin"], ["right"], [90], [4]),
        (["bed"], ["left"], [-90], [2]),
        (["fan"], ["back"], [178.09], [3.0017]),
        (["door", "corner", "bin"], ["straight", "right", "right"], [0, 90, 90], [3, 4, 3]),
        (["bin", "corner", "start"], ["right", "left", "left"], [90, -90, -126.87], [4, 3, 5]),
    ],
)
def test_turns_through_waypoints(boxes, via, turns, degrees, lengths):
    reading = boxes(POSTS).route(at="start", facing="door", via=via)
    assert [row["turn"] for row in reading.rows] == reading.about["turns"] == turns
    assert [row["turn_deg"] for row in reading.rows] == pytest.approx(degrees, abs=0.01)
    assert [row["length_m"] for row in reading.rows] == pytest.approx(lengths, abs=1e-3)
    assert np.allclose(reading.about["path"], [POSTS[name] for name in ("start", *via)])


def test_a_clear_way_is_one_leg_from_edge_to_edge(boxes):
    overhead = {"rug": (0, 3, 2, 2, 0, 0.02), "lamp": (0, 3, 1, 1, 2, 2.3), "chair": (1.5, 3, 1, 1)}
    (row,) = boxes(ENDS | overhead).route(at="sofa", facing="desk", to="desk").rows
    assert (row["turn"], row["turn_deg"], row["clearance_m"]) == ("straight", 0, 1)
    assert row["length_m"] == pytest.approx(4.5, abs=0.06)


@pytest.mark.parametrize(("x", "first", "second"), [(-1.5, "right", "left"), (1.5, "left", "right")])
def test_a_detour_takes_the_near_end_of_an_obstacle(boxes, x, first, second):
    bench = (x, 3, 6, 0.1)
    reading = boxes(ENDS | {"bench": bench}).route(at="sofa", facing="desk", to="desk")
    assert reading.about["turns"] == [first, second]
    assert distance_to(reading, *bench) == pytest.approx(reading.about["clearance_m"], abs=1e-3)
    assert reading.about["clearance_m"] >= 0.25


def test_a_gap_lets_through_only_those_who_fit(boxes):
    scene = boxes(pen(0.7))
    reading = scene.route(at="sofa", facing="desk", to="desk", width=0.6)
    assert min(distance_to(reading, *thing) for thing in pen(0.7).values()) >= 0.295
    with pytest.raises(EvidenceError) as refusal:
        scene.route(at="sofa", facing="desk", to="desk", width=0.75)
    assert 0.62 <= float(re.search(r"widest way is ([\d.]+) m", refusal.value.message)[1]) <= 0.7
    assert scene.route(
        at="sofa", facing="desk", to="desk", width=re.search(r"--width ([\d.]+)", refusal.value.hint)[1]
    ).rows


def test_nothing_is_reached_through_a_wall(boxes):
    cupboard = {"a": (-0.6, 6, 0.05, 1.2), "b": (0.6, 6, 0.05, 1.2), "c": (0, 5.4, 1.2, 0.05), "d": (0, 6.6, 1.2, 0.05)}
    for things in (pen(0), ENDS | cupboard):
        with pytest.raises(EvidenceError, match="No way"):
            boxes(things).route(at="sofa", facing="desk", to="desk")


def test_a_thing_on_a_table_is_reached_at_the_tables_edge(boxes):
    reading = boxes(ENDS | {"cup": (0, 6, 0.1, 0.1, 0.8, 0.9)}).route(at="sofa", facing="cup", to="cup")
    assert reading.about["path"][-1] == pytest.approx([0, 5.25], abs=0.1)


def test_a_neighbour_is_only_turned_to(boxes):
    (row,) = boxes(ENDS | {"stool": (1.3, 0, 0.4, 0.4)}).route(at="sofa", facing="desk", to="stool").rows
    assert row["turn"] == "right" and row["length_m"] < 0.2


def test_a_planned_route_is_the_same_in_a_moved_world(boxes):
    here, there = (
        scene.route(at="sofa", facing="desk", to="desk")
        for scene in (boxes(pen(0.9)), boxes(pen(0.9), 2.1, (7, -4, 1)))
    )
    assert len(here.rows) > 1
    for field in ("turn_deg", "length_m", "clearance_m"):
        assert [row[field] for row in there.rows] == pytest.approx([row[field] for row in here.rows], abs=0.011)


def test_in_a_scan_the_way_goes_round_what_has_no_name_and_tells_of_unseen_floor(scan):
    counter = box((3, 1.25, 0.45), (0.5, 2.5, 0.9), TIMBER)
    scene = scan([[(0, 0), (6, 0), (6, 4), (0, 4), (0, 0)]], [(1, 1), (5, 1)], [counter], range(0, 360, 30))
    reading = scene.route(view=0, to="camera:f12")
    assert reading.about["turns"][0] == "left" and set(reading.about["turns"][1:]) == {"right"}
    assert 5.3 < sum(row["length_m"] for row in reading.rows) < 6.3
    assert reading.about["unseen_m"] > 0.1 and "never seen" in reading.conclusion
    with pytest.raises(EvidenceError, match=r"widest way is 1\.[345]"):
        scene.route(view=0, to="camera:f12", width=1.6)
    (row,) = scene.route(view=0, via="wall_4").rows
    assert (row["turn_deg"], row["length_m"]) == (pytest.approx(-90, abs=2), pytest.approx(3, abs=0.15))


@pytest.mark.parametrize("words", ["", "--via bin --to bed", "--via bin --width 1", "--to bin --width 80"])
def test_calls_that_mean_nothing_are_refused(boxes, words):
    with pytest.raises(InputError):
        boxes(POSTS).run(f"route --at start --facing door {words}")


def test_what_the_evidence_cannot_support_is_refused(boxes):
    with pytest.raises(EvidenceError, match="same spot"):
        boxes(POSTS).route(at="start", facing="door", via=["bin", "bin"])
    unscaled = boxes(POSTS, units="none")
    assert unscaled.route(at="start", facing="door", via="bin").rows[0]["length_m"] is None
    with pytest.raises(EvidenceError, match="no scale"):
        unscaled.route(at="start", facing="door", to="bin")
