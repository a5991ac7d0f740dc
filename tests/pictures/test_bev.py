from dataclasses import replace

import numpy as np
import pytest

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry.poses import rigid
from theodolite.scene.store import load, transact
from theodolite.toolkit.pictures.map_marks import ROUTE_ORANGE

LOUNGE = [
    ("sofa", (0, 0, 0.4), (2, 1, 0.8)),
    ("tv", (0, 3, 0.4), (1, 0.1, 0.8)),
    ("lamp", (2, 2, 0.7), (0.3, 0.3, 1.4)),
]


def pixel_of(reading, point):
    matrix = np.array(reading.about["map"]["floor_from_pixel"])
    return np.linalg.solve(matrix[:, :2], point[:2] - matrix[:, 2])


def colour_at(picture, reading, point):
    x, y = pixel_of(reading, point).astype(int)
    return np.median(picture(reading)[y - 6 : y + 7, x - 6 : x + 7], axis=(0, 1))


def spots(reading):
    return {row["of"]: np.array(row["pixel_percent"]) * reading.about["map"]["size"] / 100 for row in reading.rows}


def change(scene, new_state):
    transact(scene.folder, lambda draft: setattr(draft, "state", new_state(draft)), lambda *_: None)


@pytest.mark.parametrize("frame", [None, 0, 7])
def test_a_point_read_off_the_picture_comes_back_as_that_place(room, picture, frame):
    (spot,) = room.world((4.3, 1.9, 0))

    def stained(scene):
        cloud = scene.blobs.array(scene.state.cloud).copy()
        cloud["rgb"][np.linalg.norm(cloud["xyz"] - spot, axis=1) < 0.15] = (0, 255, 0)
        return replace(scene.state, cloud=scene.blobs.add_array(cloud))

    change(room, stained)
    reading = room.bev(frame=frame)
    pixels = picture(reading)
    assert reading.about["map"]["size"] == [pixels.shape[1], pixels.shape[0]]
    rows, columns = np.nonzero(pixels[..., 1] > pixels[..., 0] + 150)
    x, y = 100 * columns.mean() / pixels.shape[1], 100 * rows.mean() / len(pixels)
    room.add_instance(name="read", at_map=f"f{frame or 0}:{x}%,{y}%")
    assert load(room.folder).state.find("read").box.centre[:2] == pytest.approx(spot[:2], abs=0.02)
    for row in reading.rows[:6]:
        name = "bev:f{}:{}%,{}%".format(frame or 0, *row["pixel_percent"])
        assert room.distance(a=name, b=[row["of"]]).rows[0]["horizontal_m"] < 0.01


def test_shows_true_colours_and_cuts_the_ceiling_away(room, picture):
    def roofed(scene):
        cloud = scene.blobs.array(scene.state.cloud)
        ceiling = cloud.copy()
        ceiling["xyz"][:, 2], ceiling["rgb"] = 2.6, (0, 255, 0)
        return replace(scene.state, cloud=scene.blobs.add_array(np.concatenate([cloud, ceiling])))

    change(room, roofed)
    reading = room.bev()
    table, sofa, floor = (
        colour_at(picture, reading, p) for p in room.world((2.6, 2.15, 0), (4.4, 4.25, 0), (4.3, 2.4, 0))
    )
    assert table[0] > table[1] + 30 > table[2] + 45
    assert sofa[2] > sofa[0] + 25
    assert floor == pytest.approx((196, 166, 128), abs=35)


def test_is_square_to_the_room_with_or_without_walls(room):
    for _ in range(2):
        reading = room.bev()
        start, end = (pixel_of(reading, point) for point in room.world((0, 0, 0), (6, 0, 0)))
        assert min(abs(end - start)) < 0.02 * max(abs(end - start))
        change(room, lambda scene: replace(scene.state, plan=replace(scene.state.plan, walls=())))


def test_the_chosen_camera_faces_up_and_its_right_is_right(room):
    found = spots(room.bev(frame=4))
    for row in room.side(view=4, of=["sofa_1", "tv_1", "chair_3"]).rows:
        right, down = found[row["of"]] - found["camera:f4"]
        assert np.degrees(np.arctan2(right, -down)) == pytest.approx(row["angle_deg"], abs=0.5)


def test_the_scale_bar_is_as_long_as_it_says(boxes, picture, written):
    reading = boxes(LOUNGE).bev()
    text, (left, top, _, bottom) = next(entry for entry in written if entry[0].endswith(" m"))
    dark = np.flatnonzero(picture(reading)[(top + bottom) // 2, 40:left].sum(axis=1) < 400)
    metres = np.ptp(dark) * np.linalg.norm(np.array(reading.about["map"]["floor_from_pixel"])[:, 0])
    assert metres == pytest.approx(float(text[:-2]), rel=0.02)


def test_prints_no_metre_without_a_scale(boxes, written):
    scene = boxes(LOUNGE, units="none")
    said = [str(scene.bev()), str(scene.look(at="sofa", facing="tv")), *(text for text, _ in written)]
    assert "unit" in said[0]
    assert not {"m", "m.", "m,"} & set(" ".join(said).split())


def test_the_rose_points_north(boxes, written):
    scene = boxes(LOUNGE)
    scene.bev()
    assert "N" not in dict(written)
    scene.compass(start="sofa", end="lamp", orientation="east")
    found, letters = spots(scene.bev()), {text: np.array(box[:2]) + box[2:] for text, box in written}
    east, drawn = found["lamp_1"] - found["sofa_1"], letters["E"] - letters["W"]
    assert east @ drawn > 0.99 * np.linalg.norm(east) * np.linalg.norm(drawn)
    assert (letters["N"] - letters["S"]) @ (east[1], -east[0]) > 0


def test_erases_a_thing_from_one_map_only(room, picture):
    erased, whole = room.bev(erase=["f3:sofa_1"]), room.bev()
    (seat,) = room.world((4.4, 4.25, 0))
    assert set(spots(whole)) - set(spots(erased)) == {"sofa_1"}
    assert erased.about == whole.about
    blueness = [np.diff(colour_at(picture, reading, seat)[::2])[0] for reading in (erased, whole)]
    assert blueness[0] < 12 < 25 < blueness[1]
    with pytest.raises(InputError, match="is a point"):
        room.bev(erase=["f0:50%,80%"])


def test_draws_the_newest_route_until_the_world_moves(boxes, picture):
    scene = boxes(LOUNGE)
    scene.route(at="sofa", facing="tv", via=["tv"])
    route = scene.route(at="sofa", facing="tv", via=["lamp"])
    reading = scene.bev()
    x, y = pixel_of(reading, np.array([1.0, 1.0])).astype(int)
    assert f"the route of {route.id}" in reading.conclusion
    assert tuple(picture(reading)[y, x]) == ROUTE_ORANGE
    moved = rigid(np.eye(3), [0, 0, 1])
    change(scene, lambda draft: replace(draft.state, ground=replace(draft.state.ground, world_from_capture=moved)))
    assert "route" not in scene.bev().conclusion


def test_photos_have_a_map_once_their_cameras_are_stated(photos, written):
    scene = photos(3)
    with pytest.raises(EvidenceError, match="no map"):
        scene.bev()
    scene.place_camera(1, from_=0, turn=90)
    reading, texts = scene.bev(), dict(written)
    assert texts["f1"][0] > texts["f0"][0] + 30 and texts["f1"][1] > texts["f0"][1] + 30
    assert reading.details[-1].endswith("f2.")


@pytest.mark.parametrize("size", [1e-3, 1, 1e6])
def test_draws_boxes_of_any_size(boxes, size):
    scene = boxes([("near", (0, 0, size), (size,) * 3), ("far", (3 * size, 0, size), (size,) * 3)])
    assert all(row["labelled"] for row in scene.bev().rows)
    assert scene.look(at="near", facing="far").rows[0]["where"] == "in view"
