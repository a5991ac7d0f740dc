"""The two networks for motion. Pi3-MOS's own code is run only if it is on PYTHONPATH."""

from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from theodolite import InputError
from theodolite.perception import motion
from theodolite.perception.motion import pi3_mos, video
from theodolite.perception.segment.models import Picture


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("THEO_CACHE", str(tmp_path / "cache"))


@pytest.mark.models
@pytest.mark.slow
def test_the_video_model_follows_a_chair_and_not_the_like_one(jumped):
    scan, ids = sorted((jumped[0].folder.parent / "scan").glob("*.color.png")), jumped[1].ids
    pictures = [Picture(path.name, lambda path=path: Image.open(path)) for path in scan[:3]]
    for mask, true in zip(video.Sam2Video().track(pictures, ids[0] == 0), ids[1:3], strict=True):
        assert (mask & (true == 0)).sum() > 0.6 * (mask | (true == 0)).sum()


def test_a_track_is_computed_only_as_far_as_it_is_read_and_only_once(monkeypatch):
    computed = []

    def propagate(_, pictures, mask):
        for at in range(1, len(pictures)):
            computed.append(at)
            yield np.where(np.arange(4) < at, 8, -8).astype(np.int8)[None]

    monkeypatch.setattr(motion, "sam2_video_network", SimpleNamespace(propagate=propagate), raising=False)
    pictures, mask = [Picture(key, Image.open) for key in "abcd"], np.ones((1, 4), bool)
    for _ in range(2):
        assert next(video.Sam2Video().track(pictures, mask)).sum() == 1 and computed == [1]
    assert [found.sum() for found in video.Sam2Video().track(pictures, mask)] == [1, 2, 3]


@pytest.mark.parametrize(("frames", "tag"), [({1}, "static"), ({0, 1, 2, 3, 4, 5}, "moving")])
def test_learned_masks_tag_what_moves_on_the_spot(fresh, jumped, tmp_path, monkeypatch, frames, tag):
    (weights := tmp_path / "model.safetensors").touch()
    monkeypatch.setenv(pi3_mos.SETTING, str(weights))
    chances = [np.uint8(255) * ((ids == 1) & (number in frames)) for number, ids in enumerate(jumped[1].ids)]
    monkeypatch.setattr(pi3_mos, "_run", lambda *_: chances)
    assert fresh.segment(name="it", box=jumped[1].box(1, 1)).rows[0]["motion"] == tag


def test_missing_weights_are_named(fresh, jumped, monkeypatch):
    monkeypatch.setenv(pi3_mos.SETTING, "nowhere.safetensors")
    with pytest.raises(InputError, match="nowhere"):
        fresh.segment(name="it", box=jumped[1].box(1, 1))


@pytest.mark.slow
def test_pi3_mos_gives_what_its_own_code_gives(tmp_path, monkeypatch):
    """On random weights, with each stack of blocks cut to two."""
    upstream = pytest.importorskip("pi3.models.pi3")
    for name in ("pi3", "layers.transformer_head", "dinov2.models.vision_transformer"):
        monkeypatch.setattr(f"pi3.models.{name}.range", lambda *limits: range(*limits)[:2], raising=False)
    network = upstream.Pi3().eval()
    import torch
    from pi3.utils.basic import load_images_as_tensor
    from safetensors.torch import save_file

    from theodolite.perception.motion import pi3_mos_network

    paths, rng = [tmp_path / f"{number}.png" for number in range(2)], np.random.default_rng(0)
    for path in paths:
        Image.fromarray(rng.integers(0, 256, (6, 9, 3), np.uint8)).resize((150, 100)).save(path)
    with torch.inference_mode():
        expected = network(load_images_as_tensor(str(tmp_path), PIXEL_LIMIT=3000)[None])["dynamic_masks"].squeeze()
    save_file(network.state_dict(), weights := tmp_path / "model.safetensors")
    monkeypatch.setattr(pi3_mos_network, "MOST_PIXELS", 3000)
    found = np.array(pi3_mos_network.chances(weights, [Image.open(path) for path in paths])) / 255
    weights.unlink()
    assert expected.std() > 0.02 and found == pytest.approx(expected.numpy(), abs=0.003)
