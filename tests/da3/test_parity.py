"""Our networks against the makers', on checkpoints of random weights that their code saved."""

import gc
import shutil
from functools import cache

import cv2
import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert, rigid
from theodolite.perception import networks
from theodolite.perception.reconstruct.da3 import backbone, backend, metric, network, passes
from theodolite.perception.reconstruct.da3.encoding import encode_cameras, fitted
from theodolite.perception.reconstruct.da3.presets import PRESETS
from theodolite.perception.reconstruct.estimate import Source

TOLERANCE = 1e-4
SIDE = 84  # above 100,000 pixels in all, the makers fit the scale to a random sample
SMALL, METRIC = PRESETS["fast"].geometry, PRESETS["fast"].metric
RELEASED_BYTES = {"DA3-SMALL": 137_248_940, "DA3-BASE": 541_518_028, "DA3METRIC-LARGE": 1_336_734_448}


def colours(count, width=161, height=100):
    rng = np.random.default_rng(count)
    blotches = (rng.integers(0, 256, (3 + 2 * i, 4 + i, 3), np.uint8) for i in range(count))
    return [
        cv2.resize(blotch, (width, height)) ^ rng.integers(0, 32, (height, width, 3), np.uint8) for blotch in blotches
    ]


def difference(ours, theirs):
    """The largest, as a share of the largest value."""
    return np.abs(np.subtract(ours, theirs)).max() / np.abs(theirs).max()


def assert_same_views(views, theirs, scale=1.0):
    poses, known = np.array([view.camera_from_world for view in views]), theirs.extrinsics
    assert difference(poses[:, :3, :3], known[:, :3, :3]) < TOLERANCE
    assert difference(poses[:, :3, 3] * scale, known[:, :3, 3]) < TOLERANCE
    np.testing.assert_allclose([view.focal for view in views], theirs.intrinsics[:, [0, 1], [0, 1]], TOLERANCE)
    assert (2 * theirs.intrinsics[:, [1, 0], 2] == views[0].depth.shape).all()


def assert_same_geometry(views, theirs):
    assert_same_views(views, theirs)
    assert np.log(theirs.depth).std() > 0.02, "so flat a depth would prove little"
    np.testing.assert_allclose([view.depth for view in views], theirs.depth, TOLERANCE)
    np.testing.assert_allclose([view.confidence for view in views], theirs.conf, TOLERANCE)


def check_geometry(reference, theirs, model, count, side=SIDE):
    views = passes.views(model, [fitted(colour, side) for colour in colours(count)])
    assert_same_geometry(views, reference.infer(theirs, colours(count), side))


def check_conditioning(reference, theirs, model, count):
    turns, places = Rotation.random(count, 1).as_matrix(), np.random.default_rng(2).normal(size=(count, 3))
    poses = list(map(rigid, turns, places))
    cameras = [Camera(161, 100, 140 + 9 * i, 150, 80, 49.5) for i in range(count)]
    matrices = np.array([[[c.fx, 0, c.cx], [0, c.fy, c.cy], [0, 0, 1]] for c in cameras])
    pictures = [fitted(colour, SIDE) for colour in colours(count)]
    views = passes.views(model, pictures, encode_cameras(cameras, poses))
    assert_same_geometry(
        views, reference.infer(theirs, colours(count), SIDE, np.array([*map(invert, poses)]), matrices)
    )
    assert difference(views[0].depth, passes.views(model, pictures)[0].depth) > 100 * TOLERANCE


def check_scale(reference, theirs, preset, count):
    expected = reference.infer(theirs, colours(count), SIDE)
    pictures = [fitted(colour, SIDE) for colour in colours(count)]
    views, looks = passes.views(preset.geometry, pictures), [passes.look(preset.metric, each) for each in pictures]
    depth, confidence = np.array([view.depth for view in views]), np.array([view.confidence for view in views])
    metres = np.array(
        [metric.in_metres(look.depth, view.focal.mean()) for look, view in zip(looks, views, strict=True)]
    )
    sky = np.array([look.sky for look in looks])
    assert 0.02 < sky.mean() < 0.98
    scale = metric.fit_scale(depth, confidence, metres, sky)
    assert scale == pytest.approx(expected.scale_factor, rel=TOLERANCE)
    assert_same_views(views, expected, scale)
    np.testing.assert_allclose(depth[~sky] * scale, expected.depth[~sky], TOLERANCE)
    np.testing.assert_allclose(confidence[~sky], expected.conf[~sky], TOLERANCE)


@pytest.fixture(scope="module")
def theirs(reference, weights_folder):
    saved = cache(lambda model: reference.saved(model.checkpoint, weights_folder))
    yield saved
    saved.cache_clear()
    gc.collect()


@pytest.mark.parametrize("model", [SMALL, PRESETS["default"].geometry, METRIC], ids=lambda model: model.checkpoint)
def test_the_checkpoints_are_like_the_released_ones(theirs, weights_folder, model):
    """A file's length depends on every key's name and shape. An epsilon is too small to show on random weights."""
    known = theirs(model).model
    assert (weights_folder / model.checkpoint / "model.safetensors").stat().st_size == RELEASED_BYTES[model.checkpoint]
    with torch.device("meta"):
        ours = network.Network(model.shape)
    norms = {name: layer.eps for name, layer in ours.named_modules() if isinstance(layer, torch.nn.LayerNorm)}
    assert norms == {name: known.get_submodule(name).eps for name in norms}


@pytest.mark.parametrize("size", [(640, 640), (641, 479), (300, 533), (504, 371), (800, 441), (97, 40)])
def test_pictures_are_prepared_alike(reference, weights_folder, size):
    (colour,) = colours(1, *size)
    expected, _, _ = reference.api().InputProcessor()([colour])
    assert torch.equal(networks.normalised(fitted(colour, 504)[None]), expected)


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("preset", ["fast", "default"])
def test_geometry(reference, theirs, preset, count):
    check_geometry(reference, theirs(PRESETS[preset].geometry), PRESETS[preset].geometry, count)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_known_cameras(reference, theirs, count):
    check_conditioning(reference, theirs(SMALL), SMALL, count)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_metric_scale(reference, theirs, count):
    preset = PRESETS["default"]
    check_scale(reference, reference.nested(theirs(preset.geometry), theirs(METRIC)), preset, count)


def test_metric_depth_and_sky(reference, theirs):
    expected = reference.infer(theirs(METRIC), colours(1), SIDE)
    look = passes.look(METRIC, picture := fitted(colours(1)[0], SIDE))
    np.testing.assert_allclose(look.depth[~look.sky], expected.depth[0][~look.sky], TOLERANCE)
    ((_, score),), _ = network.run(METRIC, [picture], None)
    assert np.array_equal(score >= 0.5, expected.sky[0])  # their reported mask is stricter than the one that they use


def test_views_in_batches_as_on_a_gpu(reference, theirs, monkeypatch):
    monkeypatch.setattr(network, "VIEWS_AT_ONCE_ON_CPU", network.VIEWS_AT_ONCE_ON_GPU)
    check_geometry(reference, theirs(SMALL), SMALL, 5)


def test_the_reference_view_is_chosen_alike(reference):
    reference.api()
    from depth_anything_3.model.reference_view_selector import select_reference_view

    for tokens in torch.randn(20, 7, 64, generator=torch.Generator().manual_seed(0)) + 0.3:
        assert backbone._reference(tokens) == select_reference_view(tokens[None, :, None])


def test_mixed_shapes_see_each_other_whatever_their_order(theirs):
    theirs(SMALL)
    pictures = [fitted(colour, SIDE) for colour in colours(3) + colours(2, 100, 161)]
    order = [3, 0, 4, 2, 1]
    views, shuffled = passes.views(SMALL, pictures), passes.views(SMALL, [pictures[i] for i in order])
    assert [view.depth.shape for view in views] == [(56, 84)] * 3 + [(84, 56)] * 2
    for i, view in zip(order, shuffled, strict=True):
        assert all(difference(*parts) < TOLERANCE for parts in zip(view, views[i], strict=True))
    assert difference(passes.views(SMALL, pictures[:3])[1].depth, views[1].depth) > 10 * TOLERANCE


def test_bfloat16_stays_near_float32(theirs, monkeypatch):
    theirs(SMALL)
    pictures = [fitted(colour, 56) for colour in colours(2)]
    exact = passes.run_geometry(SMALL, pictures, None)
    monkeypatch.setattr(networks, "fast_type", lambda: torch.bfloat16)
    for view, expected in zip(passes.run_geometry(SMALL, pictures, None), exact, strict=True):
        assert 0 < np.abs(view.depth / expected.depth - 1).mean() < 0.01
        assert difference(view.camera_from_world, expected.camera_from_world) < 0.05


def test_from_sources_to_placements_with_nothing_stood_in(theirs, monkeypatch):
    theirs(SMALL), theirs(METRIC)
    monkeypatch.setattr(backend, "TRAINED_SIDE", SIDE)
    found = backend.estimate([Source(colour) for colour in colours(1) + colours(1, 100, 161)], "fast", print)
    assert [[placed.depth.shape for placed in group.values()] for group in found.groups] == [[(210, 336), (336, 210)]]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in PRESETS if name.startswith("DA3")])
def test_every_checkpoint(reference, weights_folder, name, monkeypatch):
    """The nested one is held twice over: allow 20 GB."""
    gc.collect()
    monkeypatch.setenv("THEO_WEIGHTS", str(folder := weights_folder / "one"))
    preset = PRESETS[name]
    whole = reference.saved(name, folder)
    for count in (1, 2, 5):
        if preset.metric.checkpoint == name:
            check_scale(reference, whole, preset, count)
        else:
            check_geometry(reference, whole, preset.geometry, count)
            check_conditioning(reference, whole, preset.geometry, count)
    if preset.metric.checkpoint != name:
        check_geometry(reference, whole, preset.geometry, 2, side=504)
    network.load.cache_clear()
    shutil.rmtree(folder)
