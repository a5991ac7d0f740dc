import re
import sys
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from up import Place, Shot, captured, rendered, trial, turned

from theodolite.geometry.camera import Camera
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import UP, angle_between_deg, unit
from theodolite.perception.reconstruct.surfels import Surfels, surfels
from theodolite.perception.reconstruct.up import learned
from theodolite.perception.reconstruct.up.combine import View, find_up
from theodolite.synthetic.render import render
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.walk import held, scan_camera

CAMERA = scan_camera(320)


@pytest.fixture(autouse=True)
def without_geocalib(monkeypatch):
    monkeypatch.setattr(learned, "installed", lambda: False)
    learned._network.cache_clear()
    yield
    learned._network.cache_clear()


@pytest.fixture(scope="module")
def place():
    return rendered(200, count=4, width=320)


@pytest.fixture(scope="module")
def shot():
    return shoot(held((0.45, 0.5, 1.6), 36, 22, 1))


def shoot(pose):
    seen = render(demo_room(), pose, CAMERA)
    return Shot(View(seen.colour, CAMERA, pose), seen.depth)


def surface_of(shot):
    return surfels([DepthMap(shot.depth, shot.view.camera, shot.view.world_from_camera)])


def from_colour(*views, hint=None):
    return find_up(views, None, hint=hint, exact=False, metric=False)


def blank(pose):
    return View(np.full((CAMERA.height, CAMERA.width, 3), 128, np.uint8), CAMERA, pose)


def assert_found(up, within_deg, true=UP):
    assert angle_between_deg(up.direction, true) <= up.tilt_deg <= within_deg


@pytest.mark.parametrize(("depth", "within_deg"), [("sensor", 2), ("estimated", 6), ("none", 6)])
@pytest.mark.parametrize("count", [1, 4])
def test_up_is_within_its_interval(place, depth, count, within_deg):
    one = trial(place, count, depth, 0, np.random.default_rng(0))
    assert_found(one.run(), within_deg, one.up)


@pytest.mark.parametrize("depth", ["sensor", "estimated", "none"])
@pytest.mark.parametrize(("quarters", "side"), [(1, "left"), (2, "bottom"), (3, "right")])
def test_a_turned_photo_is_corrected_or_flagged(shot, depth, quarters, side):
    one = trial(Place([shot], UP), 1, depth, quarters, np.random.default_rng(0))
    up = one.run()
    assert f"top at the {side}" in up.notes[0]
    if depth != "none" or up.tilt_deg < 90:
        assert_found(up, 6, one.up)


def test_a_camera_that_dips_40_degrees_and_rolls_20():
    shot = shoot(held((2.1, 0.6, 1.6), 75, 40, 20))
    assert_found(find_up([shot.view], surface_of(shot), hint=None, exact=True, metric=True), 2)


@pytest.mark.parametrize("scale", [0.3, 3])
def test_a_nominal_unit_does_not_mislead(shot, scale):
    pose = shot.view.world_from_camera * np.where(np.arange(4) == 3, [[scale], [scale], [scale], [1]], 1)
    scaled = Shot(shot.view._replace(world_from_camera=pose), shot.depth * scale)
    assert_found(find_up([scaled.view], surface_of(scaled), hint=None, exact=False, metric=False), 5)


def test_a_bare_wall_is_not_taken_for_the_floor():
    shot = Shot(blank(held((0, 0, 1.5), 0, 0, 0)), np.full((CAMERA.height, CAMERA.width), 1.5, np.float32))
    up = find_up([shot.view], surface_of(shot), hint=None, exact=True, metric=True)
    assert angle_between_deg(up.direction, UP) < 3 < up.tilt_deg


def test_a_blank_picture_gives_only_what_the_hold_of_the_camera_does():
    nothing = Surfels(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0))
    up = find_up([blank(held((0, 0, 0), 0, 5, 0))], nothing, hint=None, exact=False, metric=False)
    assert_found(up, 45)
    assert up.tilt_deg > 25


def test_a_pan_shows_up_without_any_lines():
    assert_found(from_colour(*(blank(held((0, 0, 0), heading, 35, 0)) for heading in range(0, 200, 25))), 10)


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3)])
def test_odd_sizes(size):
    colour = np.random.default_rng(0).integers(0, 255, (*size, 3), np.uint8)
    assert from_colour(View(colour, CAMERA.resized(*size[::-1]), np.eye(4))).tilt_deg > 20


def test_boxes_drawn_on_a_picture_do_not_make_the_camera_level():
    view = blank(held((0, 0, 0), 0, 30, 0))
    for corner in ((20, 30), (90, 60), (170, 100)):
        cv2.rectangle(view.colour, corner, np.add(corner, 120).tolist(), (255, 0, 0), 4)
    assert_found(from_colour(view), 45)


def test_lines_that_disagree_with_the_surfaces_are_reported(shot):
    tipped = shot.view._replace(colour=shoot(held((0.45, 0.5, 1.6), 36, 22, 13)).view.colour)
    up = find_up([tipped], surface_of(shot), hint=None, exact=True, metric=True)
    assert re.match("The straight edges put up 1[0-3]° from where the surfaces do", up.notes[0])
    assert_found(up, 13)
    assert up.tilt_deg > 10
    assert not find_up([shot.view], surface_of(shot), hint=None, exact=True, metric=True).notes


def test_an_accelerometer_settles_a_doubt_but_does_not_overrule_the_frames(shot):
    assert_found(from_colour(blank(held((0, 0, 0), 0, 20, 90)), hint=UP), 25)
    up = from_colour(shot.view, hint=unit(np.array([0.5, 0, 0.87])))
    assert_found(up, 5)
    assert re.match("The accelerometer puts up (29|30|31)°", up.notes[-1])


def pretend_geocalib(monkeypatch, load):
    monkeypatch.setattr(learned, "installed", lambda: True)
    monkeypatch.setitem(sys.modules, "geocalib", SimpleNamespace(GeoCalib=load))


def saying(gravity, spread):
    import torch

    result = {"gravity": SimpleNamespace(vec3d=torch.tensor([gravity])), "gravity_uncertainty": torch.tensor([spread])}
    network = SimpleNamespace(calibrate=lambda image, priors: result, to=lambda device: network)
    return lambda: network


def test_geocalibs_gravity_points_up(monkeypatch):
    pretend_geocalib(monkeypatch, saying([0, -np.cos(0.7), -np.sin(0.7)], 0.02))
    assert_found(from_colour(blank(held((0, 0, 0), 70, np.degrees(0.7), 0))), 12)


def test_geocalib_is_reported_when_it_disagrees(monkeypatch, shot):
    pretend_geocalib(monkeypatch, saying([0.0, -1.0, 0.0], 0.02))
    up = from_colour(shot.view)
    assert re.match("GeoCalib puts up 2[0-3]°", up.notes[-1])
    assert angle_between_deg(up.direction, UP) < 2


def test_geocalib_without_its_weights_costs_one_note(monkeypatch, shot):
    def offline():
        raise OSError("no route")

    without = from_colour(shot.view)
    pretend_geocalib(monkeypatch, offline)
    up = from_colour(shot.view)
    assert up.notes == ["GeoCalib is installed but could not be loaded (no route), so up was found without it."]
    assert up.tilt_deg == without.tilt_deg


def exact_fields(image):
    """Up and latitude at each pixel, read from a picture whose colours are the world's directions."""
    import torch

    rays = unit(2 * image[0].permute(1, 2, 0).numpy().astype(float) - 1)
    x, y = np.meshgrid(np.arange(rays.shape[1]), np.arange(rays.shape[0]))
    pixels, inner = np.stack([x / 100, y / 100, np.ones_like(x)], axis=-1), np.s_[40:-40:8, 40:-40:8]
    equations = np.cross(np.eye(3), rays[inner][..., None, :])[..., None] * pixels[inner][..., None, None, :]
    ray_from_pixel = np.linalg.svd(equations.reshape(-1, 9), full_matrices=False)[2][-1].reshape(3, 3)
    zenith = np.linalg.solve(ray_from_pixel * np.sign(rays[0, 0] @ ray_from_pixel[:, 2]), UP)
    fields = {
        "up_field": unit(zenith[:2] - zenith[2] * pixels[..., :2]).transpose(2, 0, 1),
        "latitude_field": np.arcsin(rays[None, ..., 2]),
        "up_confidence": np.ones_like(x),
        "latitude_confidence": np.ones_like(x),
    }
    return {name: torch.tensor(field[None]).float() for name, field in fields.items()}


@pytest.mark.parametrize(
    ("down", "roll", "quarters"), [(35, 12, 0), (-20, -25, 0), (25, 8, 1), (10, 0, 2), (40, -9, 3)]
)
def test_the_real_geocalib_gives_back_the_up_of_exact_fields(monkeypatch, down, roll, quarters):
    """All of it runs but the layers with weights, so range, channel order, resizing, focal length and sign count."""
    geocalib = pytest.importorskip("geocalib")
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(torch.hub, "load_state_dict_from_url", lambda *_, **__: {"model": {}})
    monkeypatch.setattr(geocalib.geocalib.GeoCalib, "flexible_load", lambda *_: None)
    model = learned._network().model
    model.backbone.forward = model.ll_enc.forward = lambda data: {"features": data["image"].cpu()}
    model.perspective_decoder.forward = lambda data: exact_fields(data["features"]["hl"])
    pose, camera = held((0, 0, 0), 50, down, roll), Camera(1000, 700, 640, 650, 510, 340)
    camera = replace(camera, distortion=(-0.1, 0, 0, 0, 0) if not quarters else ())
    rays = unit(camera.unproject(np.ones((700, 1000)))) @ pose[:3, :3].T
    view = turned(Shot(View(np.rint(127.5 * (rays + 1)).astype(np.uint8), camera, pose), rays), quarters).view
    opinions, notes = learned.ask([view], unit(np.array([0.1, 0.1, 1])))
    assert not notes
    assert angle_between_deg(opinions.centre(), UP) < 0.3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["7scenes_redkitchen", "redwood_livingroom1", "slambook_dining", "tum_fr1_rpy"])
@pytest.mark.parametrize("depth", ["sensor", "estimated"])
def test_real_captures(test_data, name, depth):
    place = captured(test_data / "captures" / name)
    one = trial(place, None, depth, 0, np.random.default_rng(0))
    up = one.run()
    assert angle_between_deg(up.direction, one.up) <= np.hypot(up.tilt_deg, place.tolerance_deg) < 7
