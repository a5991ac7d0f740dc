import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from theodolite import InputError, Scene
from theodolite.geometry.poses import rigid
from theodolite.scene.frames import depth_map
from theodolite.scene.moving import move_world
from theodolite.scene.store import Draft, load, transact

TABLE, CHAIR, SOFA, CABINET = 0, 1, 5, 6
FLOOR = "f0:85%,90%"


def click(oracle, thing):
    """Well inside the thing, in the frame that shows most of it."""
    frame = int(np.argmax([(ids == thing).sum() for ids in oracle.ids]))
    inward = distance_transform_edt(np.pad(oracle.ids[frame] == thing, 1))[1:-1, 1:-1]
    row, column = np.unravel_index(np.argmax(inward), inward.shape)
    return f"f{frame}:{column},{row}"


def size_of(scene, name):
    row = scene.size(of=name).rows[0]
    return [row["length_m"], row["width_m"], row["height_m"]]


def assert_holds(scene, name, thing):
    row = scene.size(of=name).rows[0]
    for field, true in zip(["length_m", "width_m", "height_m"], thing.size, strict=True):
        assert abs(row[field] - true) <= 1.5 * row["plus_minus"][field] < 0.45


def names_in(scene):
    return [row["of"] for row in scene.list_instance().rows]


def masked_frames(scene, name):
    return [view.frame for view in load(scene.folder).state.find(name).views]


def test_each_chair_is_counted_once(scene):
    assert scene.count(of="chairs").rows[0]["count"] == 4
    scene.segment(prompt="chair")
    assert names_in(scene) == ["chair_1", "chair_2", "chair_3", "chair_4"]


def test_a_second_search_in_other_frames_adds_no_twins(scene):
    scene.segment(prompt="chair@f0-2")
    scene.segment(prompt="chair@f3-11")
    assert scene.count(of="chair").rows[0]["count"] == 4


def test_a_synonym_names_the_same_instance(scene):
    assert scene.size(of="sofa").rows[0]["of"] == scene.size(of="couch").rows[0]["of"] == "sofa_1"


def test_the_top_of_a_table_is_not_that_of_what_stands_on_it(scene):
    assert scene.elevation(of="dining table").rows[0]["top_m"] == pytest.approx(0.75, abs=0.02)


def test_a_tv_on_a_cabinet_has_its_own_height(scene, oracle):
    tv, row = oracle.room.things[7], scene.elevation(of="tv").rows[0]
    assert [row["top_m"], row["height_m"]] == pytest.approx([tv.top, tv.size[2]], abs=0.05)


def test_none_means_looked_and_found_none(scene):
    assert scene.count(of="bed").rows[0]["count"] == 0


def test_a_word_that_the_detector_lacks_is_not_answered_with_none(scene):
    with pytest.raises(InputError) as caught:
        scene.count(of="radiator")
    assert "--box" in caught.value.hint


@pytest.mark.parametrize("thing", [TABLE, SOFA, CABINET])
@pytest.mark.parametrize("how", ["box", "point"])
def test_a_thing_pointed_at_once_is_measured_from_several_views(scene, oracle, thing, how):
    scene.segment(name="it", **{how: oracle.box(thing) if how == "box" else click(oracle, thing)})
    assert len(masked_frames(scene, "it")) > 1
    assert_holds(scene, "it", oracle.room.things[thing])


def test_a_box_serves_as_a_name_and_is_not_stored(scene, oracle):
    assert_holds(scene, oracle.box(TABLE), oracle.room.things[TABLE])
    assert names_in(scene) == []


def test_pointing_again_adds_a_view_or_moves_the_name(scene, oracle):
    scene.segment(name="it", box=oracle.box(TABLE, 1))
    scene.segment(name="it", box=oracle.box(TABLE, 7))
    assert {1, 7} <= set(masked_frames(scene, "it"))
    assert "replaces" in scene.segment(name="it", box=oracle.box(SOFA)).conclusion
    assert size_of(scene, "it")[0] == pytest.approx(2.1, abs=0.09)


@pytest.mark.parametrize("name", ["chair", "my_chair", "favourite"])
def test_a_thing_found_and_pointed_at_is_counted_once(scene, oracle, name):
    scene.segment(name=name, box=oracle.box(CHAIR))
    assert scene.count(of="chairs").rows[0]["count"] == 4


def test_what_was_dropped_is_not_found_again(scene):
    scene.segment(prompt="chair@f0-5")
    scene.drop(instance="chair_2")
    scene.segment(prompt="chair@f6-11")
    assert scene.count(of="chair").rows[0]["count"] == 3


def test_dropping_a_view_keeps_the_others(scene):
    scene.segment(prompt="sofa")
    first, *others = masked_frames(scene, "sofa_1")
    scene.drop(instance=f"f{first}:sofa")
    assert masked_frames(scene, "sofa_1") == others


def test_merge_takes_back_a_split(scene):
    scene.segment(prompt="dining table")
    frames, size = masked_frames(scene, "dining_table_1"), size_of(scene, "dining_table_1")
    scene.split(of="dining_table_1", views=f"f{frames[0]}")
    assert masked_frames(scene, "dining_table_2") == frames[:1]
    scene.merge(of=["dining_table_1", "dining_table_2"])
    assert names_in(scene) == ["dining_table_1"]
    assert size_of(scene, "dining_table_1") == pytest.approx(size, abs=0.04)


def test_merged_things_are_measured_as_one(scene, oracle):
    scene.segment(name="unit", box=oracle.box(CABINET))
    scene.merge(of=["unit", scene.segment(prompt="tv").rows[0]["of"]])
    assert size_of(scene, "unit")[2] == pytest.approx(oracle.room.things[7].top, abs=0.05)


def test_a_stated_floor_corrects_every_height(scene):
    scene.segment(prompt="chair")
    transact(scene.folder, lambda draft: move_world(draft, rigid(np.eye(3), np.array([0, 0, -0.3]))), lambda *_: None)
    assert scene.elevation(of="chair_1").rows[0]["top_m"] == pytest.approx(0.62, abs=0.03)
    scene.floor(point=FLOOR)
    assert scene.elevation(of="chair_1").rows[0]["top_m"] == pytest.approx(0.92, abs=0.03)


def test_a_table_is_no_floor(scene, oracle):
    with pytest.raises(InputError, match="furniture"):
        scene.floor(point=click(oracle, TABLE))


def test_points_at_two_heights_are_no_floor(scene, oracle):
    with pytest.raises(InputError, match="not on one floor"):
        scene.floor(point=[click(oracle, TABLE), FLOOR])


@pytest.mark.models
def test_hard_things_in_a_real_dining_room_are_not_read_with_false_confidence(test_data, tmp_path):
    scene = Scene(tmp_path)
    scene.recon(str(test_data / "captures/slambook_dining"))
    far_lamp = scene.size(of="f3:70%,8%,77%,34%").rows[0]
    assert far_lamp["length_m"] - far_lamp["plus_minus"]["length_m"] < 0.6
    cabinet_behind_chairs = scene.elevation(of="f0:73%,11%,89%,40%").rows[0]
    assert cabinet_behind_chairs["bottom_m"] - cabinet_behind_chairs["plus_minus"]["bottom_m"] < 0.25
    assert sum(row["top_m"] < 0.8 for row in scene.elevation(of=scene.count(of="table").rows[0]["instances"]).rows) == 1


def test_a_chair_masked_without_its_seat_is_not_sure_to_be_thin(scene, oracle, monkeypatch):
    whole = oracle.mask

    def back_alone(picture, cue, shape):
        frame = next(number for number, one in enumerate(draft.state.frames) if one.image == picture.key)
        high = depth_map(draft, frame).point_map()[..., 2] > 0.55
        return [guess._replace(mask=guess.mask & high) for guess in whole(picture, cue, shape)]

    draft = Draft(scene.folder, load(scene.folder))
    monkeypatch.setattr(oracle, "mask", back_alone)
    scene.segment(name="chair", box=oracle.box(CHAIR))
    row = scene.size(of="chair").rows[0]
    assert row["width_m"] < 0.3 and row["width_m"] + row["plus_minus"]["width_m"] > 0.42
