import numpy as np
import pytest

from theodolite.errors import InputError

AROUND = [
    ("wardrobe", (0, 0, 1.1), (1.5, 1.5, 2.2)),
    ("tv", (0, 4, 0.9), (1.6, 0.2, 1.8)),
    ("safe", (0.1, 5, 0.3), (0.4, 0.4, 0.6)),
    ("plant", (2, 4, 0.5), (0.5, 0.5, 1)),
    ("door", (-3, 0, 1), (0.1, 1, 2)),
    ("desk", (3, -1, 0.4), (1, 1, 0.8)),
    ("bed", (0, -4, 0.3), (2, 2, 0.6)),
    ("lamp", (0.1, 1, 3), (0.2, 0.2, 0.2)),
]


def places(reading):
    return {row["of"]: row["where"] for row in reading.rows}


@pytest.mark.parametrize("stored", [False, True])
def test_says_where_each_thing_is_from_inside_a_wardrobe(boxes, written, stored):
    scene = boxes(AROUND)
    if stored:
        scene.add_instance(name="me", at="wardrobe", facing="tv")
    reading = scene.look(observer="me") if stored else scene.look(at="wardrobe", facing="tv")
    assert places(reading) == {
        "tv_1": "in view",
        "plant_1": "in view",
        "safe_1": "hidden",
        "door_1": "left",
        "desk_1": "right",
        "bed_1": "back",
        "lamp_1": "above",
    }
    assert "from left to right: tv_1 and plant_1." in reading.conclusion
    assert {"tv_1", "plant_1", "< Left: door_1", "Right: desk_1 >", "Behind: bed_1"} <= set(dict(written))
    assert dict(written)["plant_1"][0] > 700


def test_agrees_with_side(room):
    reading = room.look(at="chair_1", facing="tv_1", turn=40)
    rows = [row for row in reading.rows if not row["of"].startswith("wall")]
    sides = room.side(at="chair_1", facing="tv_1", turn=40, of=[row["of"] for row in rows]).rows
    assert len(rows) == 10
    for row, side in zip(rows, sides, strict=True):
        assert row["angle_deg"] == side["angle_deg"]
        assert row["where"] in ("in view", "hidden", side["three_way"])


def test_from_a_camera_it_is_that_frame(room, picture):
    frame, drawn = room.views[2].colour.astype(int), picture(room.look(view=2))
    zoom = 600 / np.tan(np.radians(50)) / room.views[2].colour.shape[1] * 640 / 525
    rows, columns = np.mgrid[20:160:4, 20:220:4]
    sampled = drawn[((rows - 89.5) * zoom + 400).astype(int), ((columns - 119.5) * zoom + 600).astype(int)]
    assert np.median(np.abs(sampled - frame[rows, columns])) < 6


def test_the_cloud_of_what_one_stands_in_does_not_block_the_view(room, picture):
    reading = room.look(at="sofa_1", facing="chair_4", step=["up:0.3"])
    below = picture(reading)[600:730, 100:1100]
    assert places(reading)["chair_4"] == "in view"
    assert (below[..., 2] > below[..., 0] + 25).mean() < 0.05


def test_someone_on_the_floor_stands_and_a_camera_keeps_its_height(room):
    def height(**observer):
        return room.look(**observer).about["world_from_eye"][2][3]

    room.bev()
    assert height(at_map="f0:30%,50%", facing="tv_1") == 1.5
    assert height(at="sofa_1", facing="tv_1") == 1.5
    assert height(at_camera=0, facing="tv_1") == pytest.approx(1.6, abs=0.02)
    assert height(at="sofa_1", facing="tv_1", step=["down:0.2"]) == pytest.approx(0.24, abs=0.02)


def test_what_is_faced_is_in_view_however_low_or_high(boxes):
    scene = boxes([("stool", (0, 0, 0.2), (0.3,) * 3), ("shoe", (0.4, 0, 0.05), (0.1,) * 3), AROUND[-1]])
    assert places(scene.look(at="stool", facing="shoe"))["shoe_1"] == "in view"
    assert places(scene.look(at="stool", facing="lamp"))["lamp_1"] == "in view"


def test_stated_cameras_see_each_other(photos):
    scene = photos(3)
    scene.place_camera(1, from_=0, orbit="table", by=180)
    scene.place_camera(2, from_=0, turn=90)
    assert places(scene.look(view=0)) == {"table": "in view", "camera:f1": "in view", "camera:f2": "here"}
    assert places(scene.look(view=2)) == {"table": "left", "camera:f1": "left", "camera:f0": "here"}


def test_needs_a_facing(boxes):
    with pytest.raises(InputError, match="no facing"):
        boxes(AROUND).look(at="tv")
