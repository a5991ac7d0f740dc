import subprocess
import sys

import cv2
import numpy as np
import pytest

from theodolite.errors import EvidenceError, InputError
from theodolite.scene.store import load


def changed_by_marks(room, picture, name, number):
    plain, marked = (picture(room.frames(of=of, view=[number])) for of in (None, name))
    return np.abs(marked - plain).sum(axis=2) > 10


def test_the_sheet_numbers_each_frame_in_order(photos, picture, written):
    scene = photos(7)
    reading = scene.frames()
    pixels = picture(reading)
    assert [text for text, _ in written] == [f"f{number}" for number in range(7)]
    assert reading.about["key_frames"] == list(load(scene.folder).state.key_frames)
    others = pixels[(pixels[..., 0] == 0) & (pixels[..., 2] == 200)][:, 1]
    greens, first = np.unique(others, return_index=True)
    assert greens.tolist() == [3 * number for number in range(7)] and (np.diff(first) > 0).all()


def test_a_long_walk_is_thinned_and_says_so(photos):
    reading = photos(80, (16, 12)).frames()
    assert "64 of the 80 frames" in reading.conclusion
    assert [reading.rows[0]["of"], reading.rows[-1]["of"]] == ["camera:f0", "camera:f79"]


@pytest.mark.parametrize("size", [(120, 90), (90, 160), (2000, 1500)])
def test_a_large_frame_fills_its_picture_so_shares_carry_over(photos, picture, written, size):
    reading = photos(2, size).frames(view=[1, 0])
    pixels = picture(reading)
    rows, columns = np.nonzero((pixels[..., 0] > 200) & (pixels[..., 1:] < 40).all(axis=2))
    assert len(reading.images) == 2 and pixels[-60, -100, 1] == 3
    assert (columns.max() / pixels.shape[1], rows.max() / len(pixels)) == pytest.approx((0.5, 0.5), abs=0.01)
    top, side = [box for text, box in written if text == "30%"][:2]
    assert (top[0] + top[2]) / 2 == pytest.approx(0.3 * pixels.shape[1], abs=1.5)
    assert (side[1] + side[3]) / 2 == pytest.approx(0.3 * len(pixels), abs=1.5)


def test_outlines_the_mask_where_it_is(room, picture):
    changed = changed_by_marks(room, picture, "sofa_1", 3)
    truth = cv2.resize((room.views[3].ids == 5).view(np.uint8), changed.shape[::-1]) > 0
    assert (changed & truth).sum() > 0.75 * (changed | truth).sum()


def test_a_thing_without_masks_gets_its_box(room, picture):
    rows, columns = np.nonzero(changed_by_marks(room, picture, "tv_1", 0))
    zoom, (true_rows, true_columns) = 1120 / 240, np.nonzero(room.views[0].ids == 7)
    assert (columns.min(), columns.max(), rows.max()) == pytest.approx(
        zoom * np.array([true_columns.min(), true_columns.max(), true_rows.max()]), abs=25
    )


def test_a_label_shows_all_its_instances(room, written):
    reading = room.frames(of="chair")
    assert [row["of"] for row in reading.rows] == ["chair_1", "chair_2", "chair_3", "chair_4"]
    assert all(row["drawn_in"] and row["of"] in dict(written) for row in reading.rows)
    assert room.frames(of="f3:sofa_1").rows[0]["drawn_in"] == [3]


def test_a_stated_point_is_shown_only_where_it_could_be_seen(room):
    room.add_instance(name="spot", view=0, pixel="50%,90%")
    room.add_instance(name="outside", at="camera:f0", step=["up:30"])
    assert 0 in room.frames(of="spot").rows[0]["frames"]
    assert "Not shown: outside." in room.frames(of="outside", view=[0]).conclusion
    with pytest.raises(EvidenceError, match="No frame shows outside"):
        room.frames(of="outside")


def test_refuses_frames_that_are_not_there(room, boxes):
    with pytest.raises(InputError, match="no frame f12"):
        room.frames(view=[0, 12])
    with pytest.raises(InputError, match="no frames"):
        boxes([("sofa", (0, 0, 0), (1, 1, 1))]).frames()


def test_pictures_import_no_model_or_plotting_library(room):
    script = (
        "import sys; from theodolite.api import Scene; scene = Scene(sys.argv[1]); scene.bev(); scene.look(view=0);"
        "scene.frames(of='chair'); print(sorted({'torch', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, room.folder], text=True).strip() == "[]"
