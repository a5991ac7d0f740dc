"""Box files, as people write them."""

import json

import numpy as np
import pytest
from pytest import approx
from toolkit.stage import box_file, refusal, row

from theodolite import Scene
from theodolite.errors import InputError


@pytest.fixture
def imported(tmp_path):
    def imported(content, encoding="utf-8"):
        (tmp_path / "boxes.json").write_text(json.dumps(content), encoding=encoding)
        scene = Scene(tmp_path / "imported")
        scene.import_(tmp_path / "boxes.json")
        return scene

    return imported


def with_boxes(change, **top):
    return {"objects": [box | change(box) for box in box_file()["objects"]], **top}


def assert_is_the_stage(scene):
    assert row(scene, "side --at sofa --facing tv --of lamp")["angle_deg"] == 45
    assert row(scene, "distance --a sofa --b plant")["gap_m"] == 0.8
    assert row(scene, "elevation --of tv")["top_m"] == 1.8


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings(imported, encoding):
    assert_is_the_stage(imported(box_file(), encoding))


def test_centimetres_above_another_origin(imported):
    def change(box):
        return {"center": [100 * x + 70 for x in box["center"]], "size": [100 * x for x in box["size"]]}

    assert_is_the_stage(imported(with_boxes(change, units="cm", floor_z=70)))


@pytest.mark.parametrize(("up", "sign"), [("+y", 1), ("-y", -1)])
def test_another_axis_is_up(imported, up, sign):
    turn = np.array([[1, 0, 0], [0, 0, sign], [0, -sign, 0]])
    content = with_boxes(lambda box: {"center": (turn @ box["center"]).tolist(), "rotation": turn.tolist()}, up=up)
    assert_is_the_stage(imported(content))


def test_the_columns_of_a_rotation_are_the_axes(imported):
    half = 0.5**0.5
    plank = {"center": [0, 0, 0], "size": [4, 0, 0], "rotation": [[half, -half, 0], [half, half, 0], [0, 0, 1]]}
    scene = imported(
        {"objects": [{"label": "plank", **plank}, {"label": "nail", "center": [1, 1, 0], "size": [0] * 3}]}
    )
    assert row(scene, "distance --a plank --b nail")["gap_m"] == approx(0)


def test_the_same_file_again_adds_nothing_and_numbers_are_not_reused(imported):
    imported(box_file())
    scene = imported(box_file())
    assert row(scene, "count --of chair")["count"] == 2
    scene.run("drop --instance chair_2")
    assert row(imported(box_file()), "count --of chair")["instances"] == ["chair_1", "chair_3"]


def test_labels_that_look_the_same_are_the_same(imported):
    scene = imported(with_boxes(lambda box: {"label": "cafe\u0301\u00a0seat"} if box["label"] == "chair" else {}))
    assert [found["count"] for found in scene.count(of=["caf\u00e9 seat", "cafe\u0301 seat"]).rows] == [2, 2]


def test_units_are_never_assumed_against_the_file(imported):
    with pytest.raises(InputError, match='"unit", which is not read'):
        imported(box_file() | {"unit": "cm"})
    imported(box_file())
    with pytest.raises(InputError, match="boxes that have none"):
        imported(box_file() | {"units": "none"})


def test_a_count_names_the_kindred_labels_that_it_leaves_out(imported):
    scene = imported(with_boxes(lambda box: {"label": "floor lamp"} if box["label"] == "plant" else {}))
    reading = scene.run("count --of lamp --of bed")
    assert [found["count"] for found in reading.rows] == [1, 0]
    assert "not counted as lamp: floor_lamp_1" in str(reading)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"label": None}, 'object 0 has no "label"'),
        ({"label": "a:b"}, "label of object 0"),
        ({"center": [1, 2]}, '"center" of object 0 (sofa)'),
        ({"center": [1, 2, float("nan")]}, '"center" of object 0 (sofa)'),
        ({"size": [1, -1, 1]}, "negative"),
        ({"yaw": 0.5}, '"yaw", which is not read'),
        ({"rotation": [[1, 0, 0]] * 3}, "right angles"),
    ],
)
def test_a_bad_box_is_named(scene, tmp_path, change, words):
    (tmp_path / "bad.json").write_text(json.dumps(with_boxes(lambda _: change)))
    error = refusal(scene, ["import", str(tmp_path / "bad.json")])
    assert error.code == "bad_boxes"
    assert words in error.message


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{}\n{}", b"\xff\xd8\xff", b'{"objects": [1]}', pytest.param(b"[" * 10**5, id="deep")]
)
def test_a_file_that_holds_no_boxes(scene, tmp_path, content):
    (tmp_path / "bad.json").write_bytes(content)
    assert "bad.json" in refusal(scene, ["import", str(tmp_path / "bad.json")]).message
