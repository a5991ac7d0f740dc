import numpy as np
import pytest
from PIL import Image

from theodolite import InputError
from theodolite.perception import cache
from theodolite.perception.segment.choice import DETR
from theodolite.perception.segment.models import Cue, Picture, fine_mask
from theodolite.perception.segment.sam2 import REPOSITORY, Sam2


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.setenv("THEO_CACHE", str(tmp_path))
    return tmp_path / "perception"


def test_a_damaged_entry_is_computed_again(stored):
    assert cache.remembered(("key",), lambda: [np.array(1)]) == [1]
    assert cache.remembered(("key",), lambda: [np.array(2)]) == [1]
    (entry,) = stored.iterdir()
    entry.write_bytes(entry.read_bytes()[:40])
    assert cache.remembered(("key",), lambda: [np.array(3)]) == [3]


@pytest.mark.parametrize(("size", "count"), [(64 << 10, 10), (2 << 10, 400)], ids=["large entries", "small entries"])
def test_the_cache_stays_within_its_size(stored, monkeypatch, size, count):
    monkeypatch.setattr(cache, "MOST_BYTES", 160 << 10)
    monkeypatch.setattr(cache, "SWEPT_EVERY_BYTES", 16 << 10)
    for number in range(count):
        cache.remembered((number,), lambda: [np.zeros(size, np.uint8)])
        assert sum(entry.stat().st_size for entry in stored.iterdir()) < 260 << 10
    assert cache.remembered((count - 1,), pytest.fail)


def test_only_what_is_missing_is_computed_and_that_together():
    batches = []

    def squares(numbers):
        batches.append(numbers)
        return [[np.array(number**2)] for number in numbers]

    cache.each_remembered(("key",), [2], squares)
    assert cache.each_remembered(("key",), [3, 2, 4, 3], squares) == [[9], [4], [16], [9]]
    assert batches == [[2], [3, 4]]


def test_each_picture_is_encoded_once(monkeypatch):
    from theodolite.perception.segment import sam2_network

    encoded = []
    monkeypatch.setattr(sam2_network, "encode", lambda _, image: encoded.append(image) or [np.zeros(1)])
    monkeypatch.setattr(sam2_network, "decode", lambda *_: [np.ones((1, 4, 4)), np.ones(1)])
    for x, key in enumerate("abab"):
        Sam2().mask(Picture(key, lambda key=key: key), Cue(points=((x / 10, 0.5),)), (8, 8))
    assert encoded == ["a", "b"]


@pytest.mark.parametrize("turns", range(4))
def test_what_is_found_in_a_turned_picture_is_turned_back(turns):
    image = Image.new("L", (100, 50))
    image.paste(255, (10, 10, 30, 40))
    picture = Picture("key", lambda: image, turns)
    turned = picture.upright()
    boxes, masks = np.array([turned.getbbox()]) / (turned.size * 2), np.array(turned)[None, ..., 0] - 127.5
    (detection,) = picture.detections(["cup"], np.ones(1), boxes, masks)
    assert detection.box == pytest.approx((0.1, 0.2, 0.3, 0.8))
    assert np.array_equal(fine_mask(detection.coarse_mask, (50, 100)), np.array(image) > 0)


@pytest.mark.models
def test_the_quick_encoder_and_the_folded_detector_give_what_the_library_gives(monkeypatch):
    import torch

    from theodolite.perception import networks
    from theodolite.perception.segment import sam2_network

    monkeypatch.setattr(networks, "fast_type", lambda: torch.float32)
    monkeypatch.setattr(sam2_network, "SIDE", 256)
    monkeypatch.setattr(sam2_network, "_BAND_TOKENS", 1)
    monkeypatch.setattr(sam2_network, "_places", sam2_network._places.__wrapped__)
    monkeypatch.setattr(
        network := sam2_network._network(REPOSITORY), "backbone_feature_sizes", [(64, 64), (32, 32), (16, 16)]
    )
    image = Image.fromarray(np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8))
    pixels = networks.pixels(image, (256, 256))
    for ours, theirs in zip(sam2_network.encode(REPOSITORY, image), network.get_image_embeddings(pixels), strict=True):
        np.testing.assert_allclose(ours, theirs.cpu(), atol=3e-3)
    detector = networks.load("DetrForObjectDetection", DETR.repository)
    before = detector(pixels).logits
    assert "BatchNorm" not in repr(networks.fold_norms(detector))
    torch.testing.assert_close(detector(pixels).logits, before, atol=2e-2, rtol=0)


@pytest.mark.parametrize("name", ["gpu", "cuda:99"])
def test_a_device_that_cannot_be_used_is_named(name, monkeypatch):
    from theodolite.perception.networks import device

    monkeypatch.setenv("THEO_DEVICE", name)
    with pytest.raises(InputError, match=name):
        device.__wrapped__()
