"""What the commands say of a chair that was moved, beside a like one that was not."""

import numpy as np
import pytest
from pytest import approx

from theodolite import InputError
from theodolite.scene import store


def test_it_is_counted_once_and_the_like_one_stands_still(scene):
    assert {row["of"]: row["motion"] for row in scene.run("list-instance").rows} == {
        "moving": "moving",
        "static": "static",
    }
    assert scene.count(of="chair").rows[0]["count"] == 2
    assert {row["of"] for row in scene.segment(prompt="chair@f0-5").rows} == {"moving", "static"}


def test_the_shift_and_the_turn_have_their_signs(scene):
    reading = scene.motion(of=["f0:moving", "f5:moving"])
    row = reading.rows[0]
    assert [row["right_m"], row["forward_m"], row["up_m"]] == approx([0.9, -0.3, 0], abs=0.06)
    assert [row["turn_deg"], row["pitch_deg"], row["roll_deg"]] == approx([-40, 0, 0], abs=5)
    assert row["image_rotation_deg"] < -5  # from above, a turn to the left is anticlockwise
    assert row["fit_m"] < 0.04 and "° (±" in reading.conclusion and "left" in reading.conclusion
    assert scene.motion(of=["f5:moving", "f0:moving"]).rows[0]["turn_deg"] == approx(40, abs=5)


def test_the_track_says_when(scene):
    row = scene.motion(of="moving").rows[0]
    assert row["path_m"] == approx(0.95, abs=0.06) and row["speed_mps"] is None
    assert [(span["from_frame"], span["to_frame"]) for span in row["moved"]] == [(2, 3)]


@pytest.mark.parametrize("of", [["static"], ["f0:static", "f5:static"], ["f0:moving", "f2:moving"]])
def test_what_stood_still_did_not_move(scene, of):
    reading = scene.motion(of=of)
    assert "did not move" in reading.conclusion and reading.rows[0]["distance_m"] == 0


@pytest.mark.parametrize("of", [["f0:moving", "f5:static"], ["moving", "static"], ["camera:f0"], ["static"] * 3])
def test_other_calls_are_refused(scene, of):
    with pytest.raises(InputError):
        scene.motion(of=of)


def test_readouts_name_their_moment(scene):
    last, first = scene.distance(a="static", b="moving"), scene.distance(a="static", b="f0:moving")
    assert "as it was in f3-5" in last.conclusion and "as it was" not in first.conclusion
    assert [first.rows[0]["centre_m"], last.rows[0]["centre_m"]] == approx([0.99, 1.89], abs=0.08)
    assert [scene.side(view=view, of="moving").rows[0]["left_or_right"] for view in (0, 3)] == ["left", "right"]
    assert scene.size(of="moving").rows[0]["length_m"] == approx(0.48, abs=0.06)


def test_it_stays_out_of_the_cloud_the_plan_and_the_map(scene, jumped):
    def in_its_places(folder):
        draft = store.Draft(folder, store.load(folder))
        cloud, footing = draft.blobs.array(draft.state.cloud)["xyz"], draft.state.plan.footing
        obstacles = draft.blobs.array(footing.obstacles)[:, :2] @ footing.world_from_cell[:, :2].T
        obstacles += footing.world_from_cell[:, 2]
        places = [stay.box.centre[:2] for stay in store.load(scene.folder).state.find("moving").stays]
        layers = cloud[cloud[:, 2] > 0.1, :2], obstacles
        return [int((np.linalg.norm(points - at, axis=1) < 0.3).sum()) for at in places for points in layers]

    before, after = in_its_places(jumped[0].folder), in_its_places(scene.folder)
    assert min(before[::2]) > 300 and max(before[1::2]) > 20 and max(after) < 15
    assert "moving" not in {row["of"] for row in scene.bev().rows}
    assert "moving" in {row["of"] for row in scene.bev(frame=0).rows}


def test_a_stated_length_scales_every_moment(scene):
    before = scene.motion(of="moving").rows[0]
    scene.size(of="static", known=f"height={1.05 * scene.size(of='static').rows[0]['height_m']}")
    after = scene.motion(of="moving").rows[0]
    assert [after["path_m"], after["turn_deg"]] == approx([1.05 * before["path_m"], before["turn_deg"]], abs=0.01)


def test_the_answer_is_not_judged_as_if_the_camera_had_moved(scene):
    scene.motion(of=["f0:moving", "f5:moving"])
    assert scene.run("answer 'turned right'").rows[0]["check"] == "unchecked"


def test_one_box_finds_it_at_both_places(fresh, jumped):
    assert fresh.segment(name="seat", box=jumped[1].box(0, 4)).rows[0]["motion"] == "moving"
    assert fresh.motion(of="seat").rows[0]["right_m"] == approx(0.9, abs=0.06)
