from itertools import combinations

import numpy as np
import pytest

from theodolite.toolkit.pictures.lettering import captions


def assert_apart(written):
    for (a_text, a), (b_text, b) in combinations(written, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1], (a_text, b_text)


@pytest.mark.parametrize(("count", "spread"), [(40, 3), (200, 3), (200, 0.01)])
@pytest.mark.parametrize("call", ["bev", "look --at door --facing thing_1"])
def test_no_text_covers_another_and_what_is_left_out_is_told(boxes, written, count, spread, call):
    rng = np.random.default_rng(count)
    heap = [("thing", (*rng.uniform(-spread, spread, 2), 0.3), rng.uniform(0.05, 0.6, 3)) for _ in range(count)]
    scene = boxes([*heap, ("door", (0, -5, 1), (1, 0.1, 2))])
    scene.compass(start="door", end="thing_1", orientation="west")
    reading = scene.run(call)
    assert_apart(written)
    wanted = {row["of"] for row in reading.rows if row["pixel_percent"]}
    missing = wanted - set(dict(written))
    assert bool(missing) == ("no room to label" in str(reading))
    assert len(missing) <= (0 if count == 40 else count / 2 if spread > 1 else count - 5)


@pytest.mark.parametrize("call", ["bev", "bev --frame 5", "look --view 1", "frames --of chair --view 1"])
def test_no_text_covers_another_in_a_scanned_room(room, written, call):
    room.add_instance(name="me", at="dining_table_1", facing="tv_1")
    room.add_instance(name="lounge", region=["sofa_1", "tv_1"])
    room.run(call)
    assert_apart(written)
    assert {"chair_1", "chair_4"} <= set(dict(written))


def test_names_outside_the_typeface_get_a_stand_in_that_is_explained(boxes, written):
    assert captions(["café", "cafe", "é", "椅子", "#1"]) == {
        "café": "#2",
        "cafe": "cafe",
        "é": "e",
        "椅子": "#3",
        "#1": "#1",
    }
    reading = boxes([("椅子", (0, 0, 0), (1, 1, 1)), ("W" * 62, (2, 0, 0), (1, 1, 1))]).bev()
    assert "#1" in dict(written) and "In the picture, #1 is 椅子_1." in reading.details
