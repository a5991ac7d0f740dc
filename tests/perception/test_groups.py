"""What follows the network, with distorted rendered depth standing in for it: the check, groups and scale."""

import shutil
from dataclasses import replace
from unittest.mock import Mock, patch

import pytest
from oracle import Oracle
from stand_in import Errors, StandIn

from theodolite import EvidenceError, InputError, Scene
from theodolite.perception.reconstruct import assembly
from theodolite.perception.segment import models
from theodolite.scene.store import load
from theodolite.synthetic.rooms import demo_room, random_room
from theodolite.synthetic.scan import write_scan

ROOMS = (
    replace(demo_room(), cameras=demo_room().cameras[:5]),
    replace(random_room(2, 24), cameras=random_room(2, 24).cameras[:3]),
)


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("scan") for _ in ROOMS]
    views = [write_scan(room, folder, width=400) for room, folder in zip(ROOMS, folders, strict=True)]
    return folders, views


def photos(*folders):
    return [str(path) for folder in folders for path in sorted(folder.glob("*.color.png"))]


@pytest.fixture(scope="module")
def built(scans, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    with StandIn(*scans[0]).installed():
        return folder, Scene(folder).recon(photos(*scans[0]), backend="da3")


@pytest.fixture
def scene(built, scans, tmp_path):
    first, second = (
        Oracle(room, folder, [view.ids for view in views]) for room, folder, views in zip(ROOMS, *scans, strict=True)
    )
    both = Mock(detect=lambda picture, kinds: knowing(picture).detect(picture, kinds))
    both.mask = lambda picture, *cue: knowing(picture).mask(picture, *cue)

    def knowing(picture):
        return first if getattr(picture, "source", picture).key in first.by_key else second

    with patch.object(models, "chosen_models", lambda: models.Models(both, both)):
        yield Scene(shutil.copytree(built[0], tmp_path / "scene"))


def depth_at(scene, frame, **flags):
    return scene.depth(view=frame, of=f"f{frame}:200,270", **flags)


def test_two_rooms_fall_apart_and_each_has_a_models_metres(built, scene, scans):
    assert [row["group"] for row in built[1].rows] == [0] * 5 + [1] * 3
    for frame, view in ((0, scans[1][0][0]), (5, scans[1][1][0])):
        reading = depth_at(scene, frame)
        assert reading.scale["source"] == "model"
        assert reading.rows[0]["depth_m"] == pytest.approx(view.depth[270, 200], rel=0.12)
        assert scene.elevation(of=f"camera:f{frame}").rows[0]["top_m"] == pytest.approx(1.47, abs=0.35)
    assert load(scene.folder).revision == 1


@pytest.mark.parametrize(
    "call",
    [
        "distance --a f0:50%,80% --b f5:50%,80%",
        "motion --of camera:f0 --of camera:f5",
        "side --view 5 --of f0:50%,80%",
        "distance --a f5:50%,80% --b scene",
        "segment --name it --point f0:50%,80% --point f5:50%,80%",
        "count --of chair",
    ],
)
def test_a_readout_across_groups_is_refused(scene, call):
    with pytest.raises(EvidenceError) as raised:
        scene.run(call.split())
    assert raised.value.code == "unconnected"


def test_a_stated_length_rescales_only_its_own_group(scene):
    first, second = (depth_at(scene, frame).rows[0]["depth_m"] for frame in (0, 5))
    depth_at(scene, 5, known=f"{1.5 * second}")
    assert (depth_at(scene, 0).rows[0]["depth_m"], depth_at(scene, 0).scale["source"]) == (first, "model")
    assert depth_at(scene, 5).rows[0]["depth_m"] == pytest.approx(1.5 * second, rel=0.01)
    assert depth_at(scene, 6).scale["source"] == "stated"


def test_rough_statements_narrow_the_scale(scene, scans):
    widths = [depth_at(scene, 0).scale["plus_minus_percent"]]
    for frame, off in enumerate((1.08, 0.93, 1.02)):
        told = depth_at(scene, frame, known=f"{off * scans[1][0][frame].depth[270, 200]}", within=10)
        widths.append(told.scale["plus_minus_percent"])
    assert widths == sorted(widths, reverse=True)
    assert widths[-1] < 8
    assert depth_at(scene, 4).rows[0]["depth_m"] == pytest.approx(scans[1][0][4].depth[270, 200], rel=0.06)


@pytest.mark.parametrize(("camera", "base"), [(5, 0), (0, 5)])
def test_a_statement_joins_two_groups_and_keeps_what_each_measured(scene, camera, base):
    depth_at(scene, 5, known="2m")
    scene.add_instance(name="spot", view=5, pixel="200,270")
    own, sure = depth_at(scene, 5).rows[0], scene.elevation(of="f6:200,270").rows[0]
    scene.run(f"place-camera {camera} --from {base} --turn 90".split())
    moved = scene.motion(of=[f"camera:f{base}", f"camera:f{camera}"]).rows[0]
    assert (moved["turn_deg"], moved["distance_m"]) == pytest.approx((90, 0), abs=0.01)
    assert moved["plus_minus"]["turn_deg"] >= 15
    assert depth_at(scene, 5).rows[0]["depth_m"] == pytest.approx(own["depth_m"], abs=0.005)
    assert scene.distance(a="spot", b="f5:200,270").rows[0]["centre_m"] < 0.01
    assert scene.elevation(of="f6:200,270").rows[0]["plus_minus"]["top_m"] > 2 * sure["plus_minus"]["top_m"]
    assert scene.bev().about["map"]["group"] == 0
    assert not load(scene.folder).state.other_worlds
    with pytest.raises(InputError, match="earlier statement"):
        scene.run(f"place-camera {camera} --from {base} --turn -90".split())
    with pytest.raises(EvidenceError, match="may be the same"):
        scene.count(of="chair")


def test_each_group_has_its_own_map(scene):
    scene.segment(prompt="chair")
    shown = [{row["of"] for row in scene.bev(frame=frame).rows} for frame in (0, 5)]
    assert all(any(name.startswith("chair") for name in names) for names in shown)
    assert shown[0].isdisjoint(shown[1])


def test_a_misplaced_frame_is_set_apart(scans, tmp_path):
    with StandIn(scans[0][0], wrong=[4]).installed():
        rows = Scene(tmp_path).recon(photos(scans[0][0]), backend="da3").rows
    assert [row["group"] for row in rows] == [0, 0, 0, 0, 1]


@pytest.mark.parametrize("bias", [-0.9, 0.0, 30.0])
def test_one_photo_of_a_place_of_any_size_is_measured(scans, tmp_path, bias):
    scene = Scene(tmp_path)
    with StandIn(scans[0][0], errors=Errors(metric_bias=bias, metric_frame=0)).installed():
        scene.recon(photos(scans[0][0])[:1], backend="da3")
    true = (1 + bias) * scans[1][0][0].depth[270, 200]
    assert depth_at(scene, 0).rows[0]["depth_m"] == pytest.approx(true, rel=0.08)
    assert depth_at(scene, 0, known=f"{true}", within=20).rows[0]["depth_m"] == pytest.approx(true, rel=0.08)


def test_a_short_stated_length_says_why_the_scale_stays_wide(scene):
    reading = scene.distance(a="f0:200,270", b="f0:250,270", known="0.3m", within=10)
    assert "was itself measured to only" in reading.warnings[0]
    assert not depth_at(scene, 5, known="2m", within=10).warnings


def test_a_lesser_group_that_alone_seems_upside_down_has_no_up(scans, tmp_path):
    def find_up(views, *rest, **named):
        return real(views, *rest, **named)._replace(turn=2 * (len(views) == 3))

    real, scene = assembly.find_up, Scene(tmp_path)
    with StandIn(*scans[0]).installed(), patch.object(assembly, "find_up", find_up):
        scene.recon(photos(*scans[0]), backend="da3")
    assert scene.elevation(of="camera:f0").rows[0]["top_m"] > 1
    with pytest.raises(EvidenceError):
        scene.elevation(of="camera:f5")
