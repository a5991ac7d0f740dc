"""Everything round the network, with measured geometry standing in for it."""

import copy
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest
from da3 import accuracy, misses
from stand_in import EXACT, StandIn, measured, quarter_turned

from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import about_up, invert, rigid, transform
from theodolite.perception.reconstruct.da3 import backend, metric, passes, stitch, surfaces
from theodolite.perception.reconstruct.estimate import Source
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import write_scan

CAPTURES = ["7scenes_redkitchen", "redwood_livingroom1", "slambook_dining", "tum_fr1_rpy"]
COUNT = 12


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    room, folder = demo_room(), tmp_path_factory.mktemp("scan")
    write_scan(replace(room, cameras=room.cameras[:COUNT]), folder, width=320)
    return StandIn(folder)


@pytest.fixture
def stand_in(rendered):
    own = copy.copy(rendered)
    own.calls = []
    with own.installed():
        yield own


@pytest.fixture
def short_chunks(monkeypatch):
    monkeypatch.setattr(stitch, "MOST_FRAMES", 7)
    monkeypatch.setattr(stitch, "OVERLAP", 3)


def plain(stand_in):
    return [Source(truth.colour) for truth in stand_in.truths]


def maps(stand_in):
    return [truth.depth_map for truth in stand_in.truths]


def estimate(sources, preset="fast"):
    return backend.estimate(sources, preset, lambda _: None)


def geometry_calls(stand_in):
    return [call[1:] for call in stand_in.calls if "METRIC" not in call[0]]


@pytest.mark.parametrize("preset", ["fast", "default"])
def test_metres_come_out_at_either_working_size(stand_in, preset):
    stand_in.errors = EXACT
    missed, scale_error, _ = accuracy(stand_in.truths[:3], preset)
    assert missed.depth < 0.002 and missed.covered > 0.85
    assert missed.turn_deg < 0.01 and missed.shift_m < 0.002
    assert abs(scale_error) < 0.003


def test_mixed_shapes_lose_no_pixels_and_keep_their_mapping(stand_in):
    stand_in.errors = EXACT
    first, second, third = stand_in.truths[:3]
    colours = [cv2.resize(first.colour, (641, 479)), np.rot90(second.colour), cv2.resize(third.colour, (640, 640))]
    truths = [first.depth_map, quarter_turned(second.depth_map), third.depth_map]
    (group,) = estimate([Source(colour) for colour in colours]).groups
    assert [placed.depth.shape for placed in group.values()] == [(252, 336), (336, 252), (336, 336)]
    scale = misses(group, truths).metres_to_the_unit
    for frame, placed in group.items():
        assert all(edge.any() for edge in (placed.depth[0], placed.depth[-1], placed.depth[:, 0], placed.depth[:, -1]))
        rows, columns = np.nonzero(placed.depth)
        points = DepthMap(placed.depth, placed.camera, placed.world_from_camera).lift(rows, columns)
        points = transform(truths[0].world_from_camera, scale * transform(invert(group[0].world_from_camera), points))
        size, truth = colours[frame].shape[1::-1], truths[frame]
        landed = truth.camera.resized(*size).project(transform(invert(truth.world_from_camera), points))
        expected = (np.column_stack([columns, rows]) + 0.5) * size / placed.depth.shape[::-1] - 0.5
        assert np.abs(landed - expected).max() < 0.5


@pytest.mark.parametrize("count", [1, 8, 9, 48, 49, 88, 89, 10_000])
def test_chunks_are_bounded_overlap_and_cover_everything(count):
    chunks = stitch.chunks(count)
    assert (chunks[0][0], chunks[-1][-1]) == (0, count - 1)
    assert max(map(len, chunks)) <= stitch.MOST_FRAMES
    assert all(a.stop - b.start == stitch.OVERLAP for a, b in pairwise(chunks))


@pytest.mark.parametrize("wrong", [(), (5,)], ids=["sound", "one shared frame astray"])
def test_chunks_are_stitched_into_one_world(stand_in, short_chunks, wrong):
    stand_in.wrong = wrong
    (group,) = estimate(plain(stand_in)).groups
    assert sorted(group) == list(range(COUNT)) and len(geometry_calls(stand_in)) == 3
    missed = misses({frame: group[frame] for frame in group if frame not in wrong}, maps(stand_in))
    assert missed.depth < 0.02 and missed.turn_deg < 2 and missed.shift_m < 0.12
    assert group[COUNT - 1].trust.turn_deg > group[0].trust.turn_deg


def test_chunks_that_disagree_stay_apart(stand_in, short_chunks):
    stand_in.wrong = (3, 4, 5)
    found = estimate(plain(stand_in))
    assert [sorted(group) for group in found.groups] == [list(range(6)), list(range(6, COUNT))]
    assert "2 separate parts" in found.notes[0]
    for group in found.groups:
        scale, _ = metric.model_scale(found.gauge, group)
        assert scale == pytest.approx(misses(group, maps(stand_in)).metres_to_the_unit, rel=0.1)


@pytest.mark.parametrize("every", [1, 2], ids=["all posed", "half posed"])
def test_known_cameras_give_the_world_and_the_unit(stand_in, short_chunks, every):
    sources, world = plain(stand_in), rigid(about_up(1), np.array([5.0, 6, 7]))
    poses = [world @ truth.world_from_camera for truth in maps(stand_in)]
    for pose in poses:
        pose[:3, 3] *= 100
    for i in range(0, COUNT, every):
        sources[i] = replace(sources[i], camera=maps(stand_in)[i].camera, world_from_camera=poses[i])
    found = estimate(sources)
    (group,) = found.groups
    assert {conditioned for _, conditioned in geometry_calls(stand_in)} == {every == 1}
    assert np.array_equal(group[2].world_from_camera, poses[2])
    assert group[2].camera == maps(stand_in)[2].camera.resized(336, 252)
    assert np.abs(group[3].world_from_camera - poses[3]).max() < 10
    assert misses(group, maps(stand_in)).metres_to_the_unit == pytest.approx(0.01, rel=0.03)
    assert found.gauge(3) == pytest.approx(0.01, rel=0.15)


def test_a_pose_that_cannot_give_the_unit_leaves_it_to_the_metric_model(stand_in):
    truth, *others = maps(stand_in)[:3]
    sources = [Source(stand_in.truths[0].colour, truth.camera, truth.world_from_camera), *plain(stand_in)[1:3]]
    found = estimate(sources)
    (group,) = found.groups
    assert group[0].world_from_camera == pytest.approx(truth.world_from_camera)
    assert misses(group, [truth, *others]).metres_to_the_unit == pytest.approx(1, rel=0.1)
    assert "metric model" in found.notes[0] and group[0].trust.stretch > 0.15


def test_one_lens_has_one_focal_length(stand_in):
    sources = [replace(source, lens=lens) for source, lens in zip(plain(stand_in), "aaab", strict=False)]
    (group,) = estimate(sources).groups
    assert group[0].camera == group[1].camera == group[2].camera != group[3].camera


def test_results_are_remembered_and_the_gauge_is_lazy(stand_in, monkeypatch):
    monkeypatch.setattr(backend, "LEAST_SKY", 2)
    for _ in range(2):
        found = estimate(plain(stand_in)[:3])
        assert found.gauge(1) and found.gauge(99) is None
    assert stand_in.calls == [("DA3-SMALL", 3, False), ("DA3METRIC-LARGE", 1, False)]


def test_only_non_commercial_weights_get_a_note(stand_in):
    assert not estimate(plain(stand_in)[:1], "default").notes
    assert "non-commercial" in estimate(plain(stand_in)[:1], "paper").notes[0]


def test_smeared_edges_and_unsure_pixels_go_and_a_grazing_floor_stays():
    depth = np.repeat(1.4 * 400 / np.arange(70, 270, dtype=np.float32)[:, None], 200, axis=1)  # 8 m to 2 m
    depth[60:120, 60:120] = 1.5
    soft, confidence = cv2.GaussianBlur(depth, (0, 0), 1.5), np.full(depth.shape, 6, np.float32)
    confidence[180:] = 1.1
    kept = surfaces.trusted(soft, confidence, 400)
    assert np.abs(soft / depth - 1).max() > 0.5 and np.abs(kept / depth - 1)[kept > 0].max() < 0.02
    assert kept[:50].all() and kept[68:112, 68:112].all() and not kept[180:].any()


def test_sky_that_the_network_is_sure_of_is_removed(stand_in):
    def sky_of(picture):
        return np.indices(picture.shape[:2])[0] < 0.2 * len(picture)

    def geometry(*given):
        views = stand_in.run_geometry(*given)
        return [view._replace(depth=np.where(sky_of(view.depth), 5 * view.depth.max(), view.depth)) for view in views]

    passes.run_geometry = geometry  # until the stand-in is taken out
    passes.run_metric = lambda *given: stand_in.run_metric(*given)._replace(sky=sky_of(given[1]))
    colours = [np.where(sky_of(t.colour)[..., None], np.uint8([150, 190, 250]), t.colour) for t in stand_in.truths[:4]]
    (group,) = estimate([Source(colour) for colour in colours]).groups
    assert all(not placed.depth[:50].any() and placed.depth[60:].any() for placed in group.values())


def test_a_frame_with_an_impossible_lens_is_not_placed(stand_in):
    def geometry(*given):
        first, *others = stand_in.run_geometry(*given)
        return [first._replace(focal=np.array([1e8, 1e8])), *others]

    passes.run_geometry = geometry  # until the stand-in is taken out
    (group,) = estimate([replace(source, lens="a") for source in plain(stand_in)[:2]]).groups
    assert list(group) == [1] and group[1].camera.fx < 500


def test_the_scale_outvotes_a_stray_frame_and_says_how_sure_it_is():
    asked = []
    steady, narrow = metric.model_scale(lambda frame: asked.append(frame) or 2.0, range(30))
    assert steady == pytest.approx(2) and sorted(asked) == [5, 15, 25] and metric.SHARED_ERROR < narrow < 0.2
    scale, wide = metric.model_scale({5: 6.0, 15: 2.0, 25: None, 10: 2.1, 20: 1.9, 0: 2.0}.get, range(30))
    assert scale == pytest.approx(2) and wide > 1.5 * narrow
    assert metric.model_scale(lambda _: 2.0, [7])[1] > narrow
    assert metric.model_scale(lambda _: None, range(30)) is metric.model_scale(lambda _: 2.0, []) is None


@pytest.mark.parametrize("name", CAPTURES)
def test_real_captures_with_the_sensor_standing_in(test_data, name, short_chunks):
    stand_in = StandIn(test_data / "captures" / name)
    with stand_in.installed():
        missed, scale_error, half_width = accuracy(
            stand_in.truths[::3] if name != CAPTURES[2] else stand_in.truths, "fast"
        )
    assert missed.depth < 0.02 and missed.covered > 0.6
    assert missed.turn_deg < 2 and missed.shift_m < 0.15
    assert abs(scale_error) < min(0.1, half_width)


@pytest.mark.slow
@pytest.mark.models
@pytest.mark.parametrize("name", CAPTURES)
def test_the_released_weights_against_the_sensor(test_data, name):
    """The bounds are what the product needs."""
    if reason := backend.unavailable("default", print):
        pytest.skip(reason)
    missed, scale_error, half_width = accuracy(measured(test_data / "captures" / name), "default")
    print(missed, scale_error, half_width)
    assert missed.depth < 0.1 and missed.covered > 0.6 and missed.turn_deg < 8
    assert abs(scale_error) < 1.5 * half_width
