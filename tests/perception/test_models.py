import numpy as np
import pytest
from PIL import Image

from theodolite import InputError
from theodolite.perception import cache
from theodolite.perception.segment import detr
from theodolite.perception.segment.models import Cue, Picture
from theodolite.perception.segment.sam2 import Sam2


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


def test_the_cache_stays_within_its_size(stored, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 5 << 20)
    for number in range(5):
        cache.remembered((number,), lambda: [np.zeros(2 << 20, np.uint8)])
    assert len(list(stored.iterdir())) == 2


def test_each_picture_is_encoded_once(monkeypatch):
    from theodolite.perception.segment import sam2_network

    encoded = []
    monkeypatch.setattr(sam2_network, "encode", lambda _, image: encoded.append(image) or [np.zeros(1)])
    monkeypatch.setattr(sam2_network, "decode", lambda *_: [np.ones((1, 4, 4)), np.ones(1)])
    for x, key in enumerate("abab"):
        Sam2().mask(Picture(key, lambda key=key: key), Cue(points=((x / 10, 0.5),)), (8, 8))
    assert encoded == ["a", "b"]


@pytest.mark.parametrize("turns", range(4))
def test_boxes_found_in_a_turned_picture_are_turned_back(turns, monkeypatch):
    image = Image.new("L", (100, 50))
    image.paste(255, (10, 10, 30, 40))
    turned = image.rotate(90 * turns, expand=True)
    found = [np.array(["cup"]), np.ones(1), np.array([turned.getbbox()]) / (turned.size * 2)]
    monkeypatch.setattr(detr, "_run", lambda _: found)
    (detection,) = detr.Detr().detect(Picture("key", lambda: image, turns))
    assert detection.box == pytest.approx((0.1, 0.2, 0.3, 0.8))


@pytest.mark.parametrize("name", ["gpu", "cuda:99"])
def test_a_device_that_cannot_be_used_is_named(name, monkeypatch):
    from theodolite.perception.networks import device

    monkeypatch.setenv("THEO_DEVICE", name)
    with pytest.raises(InputError, match=name):
        device.__wrapped__()
