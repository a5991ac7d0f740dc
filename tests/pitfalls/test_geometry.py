"""The usual mistakes of shape, convention, up and scale, on the demo's room, from `recon` to a reading."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from stand_in import EXACT, StandIn
from toolkit.stage import refusal, row

from theodolite import Scene
from theodolite.geometry.poses import invert, transform
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import scan_camera, write_scan
from theodolite.synthetic.walk import held

WIDTH = 400
WALK = [held((0.5 + k / 3, 0.3, 1.6), 90 - 10 * k, 20, 0) for k in range(4)]  # ends 1 m right, turned 30° right


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk")
    return folder, write_scan(replace(demo_room(), cameras=WALK), folder, width=WIDTH)


def from_photos(folder, scan, photos=(), errors=EXACT):
    with StandIn(scan, errors=errors).installed():
        Scene(folder).recon(list(photos or sorted(scan.glob("*.color.png"))), backend="da3")
    return Scene(folder)


def table_top(pose, frame=0):
    x, y = scan_camera(WIDTH).project(transform(invert(pose), np.array([[2.1, 2.0, 0.75]])))[0]
    return f"f{frame}:{x:.0f},{y:.0f}"


@pytest.mark.parametrize("backend", ["sensor", "da3"])
def test_a_step_and_a_turn_to_the_right_are_called_so(walk, tmp_path, backend):
    with StandIn(walk[0], errors=EXACT).installed():
        (scene := Scene(tmp_path)).recon(walk[0], backend=backend)
    reading = scene.run("motion --of camera:f0 camera:f3")
    (moved,) = reading.rows
    assert (moved["right_m"], moved["forward_m"], moved["up_m"]) == approx((1, 0, 0), abs=0.04)
    assert (moved["turn_deg"], moved["direction"]) == (approx(30, abs=1), "right")
    assert "turned 30°" in reading.conclusion and "left" not in reading.conclusion


def test_a_tall_photo_joins_a_wide_one_and_each_keeps_its_own_pixels(walk, tmp_path):
    folder, views = walk
    wide, tall = map(Image.open, sorted(folder.glob("*.color.png"))[:2])
    wide.resize((641, 479)).save(tmp_path / "wide.png")
    tall.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "tall.png")
    scene = from_photos(tmp_path / "scene", folder, [tmp_path / "wide.png", tmp_path / "tall.png"])
    assert [(one["width"], one["height"], one["group"]) for one in scene.recon().rows] == [(641, 479, 0), (300, 400, 0)]
    assert row(scene, "depth --view 1 --of f1:200,9")["depth_m"] == approx(views[1].depth[200, WIDTH - 10], rel=0.02)
    assert row(scene, "project --view 0 --of f0:600,450")["pixel"] == approx([600, 450], abs=1)


def test_a_table_is_as_high_from_a_camera_that_dips_40_degrees_and_rolls_20(tmp_path):
    pose = held((2.1, 0.6, 1.6), 75, 40, 20)
    write_scan(replace(demo_room(), cameras=[pose]), tmp_path / "scan", width=WIDTH)
    (scene := Scene(tmp_path / "scene")).recon(tmp_path / "scan")
    assert row(scene, f"elevation --of {table_top(pose)}")["top_m"] == approx(0.75, abs=0.015)


def test_a_sideways_view_that_could_pass_for_upright_gives_no_heights(tmp_path):
    write_scan(replace(demo_room(), cameras=[held((2.4, 2.0, 1.5), 340, 0, -90)]), tmp_path / "scan", width=320)
    assert "perhaps stored with the top at the" in str((scene := Scene(tmp_path / "scene")).recon(tmp_path / "scan"))
    assert refusal(scene, "elevation --of f0:50%,50%").code == "unknown_up"


def test_a_scale_three_times_too_large_is_called_an_estimate_and_one_length_mends_it(walk, tmp_path):
    scene = from_photos(tmp_path, walk[0], errors=replace(EXACT, metric_bias=2))
    reading = scene.run("distance --a camera:f0 --b camera:f3")
    assert (reading.rows[0]["centre_m"], reading.scale["source"]) == (approx(3, rel=0.03), "model")
    assert "a model's estimate" in str(reading)
    scene.run("distance --a camera:f0 --b camera:f3 --known 1m")
    reading = scene.run(f"elevation --of {table_top(WALK[3], 3)}")
    assert (reading.rows[0]["top_m"], reading.scale["source"]) == (approx(0.75, abs=0.03), "stated")
    assert "estimate" not in str(reading)
