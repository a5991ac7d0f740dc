"""SAM 3 and Grounding DINO through the library's own classes, small and with random weights.

The library's post-processing is the reference for what scores, boxes and masks mean.
"""

import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from random_networks import save_grounding_dino, save_sam3
from safetensors.torch import save_file

from theodolite import Scene
from theodolite.errors import TheoError
from theodolite.perception import networks
from theodolite.perception.segment import grounding_dino, sam3, sam3_network, vocabulary
from theodolite.perception.segment.models import Picture, fine_mask
from theodolite.perception.segment.scores import LEAST_SCORE, SURE_SCORE, Marks

IMAGE = Image.fromarray(np.random.default_rng(0).integers(0, 255, (6, 9, 3), np.uint8)).resize((90, 60))
PICTURE, SIZE = Picture("key", lambda: IMAGE), np.array(IMAGE.size * 2)
EVERYTHING = Marks(0, 1e-9, 0.8, 0.9, 1)


@pytest.fixture(scope="module", autouse=True)
def weights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    torch.manual_seed(0)
    save_sam3(folder / "sam3")
    save_grounding_dino(folder / "grounding-dino-tiny")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THEO_WEIGHTS", str(folder))
        patch.setattr(networks, "device", lambda: torch.device("cpu"))
        yield folder
    for cached in (sam3_network._network, sam3_network._text, grounding_dino._network):
        cached.cache_clear()


@pytest.fixture(autouse=True)
def everything_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("THEO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(networks, "fast_type", lambda: torch.float32)
    monkeypatch.setattr(sam3, "MARKS", EVERYTHING)
    monkeypatch.setattr(grounding_dino, "MARKS", EVERYTHING)


@pytest.fixture
def calls():
    """Gives the list to which each call of a module will add its keyword arguments."""
    hooks = []

    def watch(module):
        seen = []
        hooks.append(module.register_forward_pre_hook(lambda _, __, named: seen.append(named), with_kwargs=True))
        return seen

    yield watch
    for hook in hooks:
        hook.remove()


def assert_same(ours, theirs):
    assert len(ours) == len(theirs["scores"]) > 1
    np.testing.assert_allclose([one.score for one in ours], EVERYTHING.common(theirs["scores"]), atol=1e-3)
    boxes = theirs["boxes"].numpy().clip(0, SIZE)
    np.testing.assert_allclose([one.box * SIZE for one in ours], boxes, atol=0.1)


def test_sam3_in_batches_gives_what_the_library_gives_for_each_phrase_alone(request):
    def spread_about_zero(_, __, found):
        """Random weights give masks that are all on or all off, which would agree however they were turned."""
        spread, middle = torch.std_mean(found.pred_masks, dim=(2, 3), keepdim=True)
        found.pred_masks = 2 * (found.pred_masks - middle) / spread

    network, processor = sam3_network._network()
    request.addfinalizer(network.mask_decoder.register_forward_hook(spread_about_zero).remove)
    phrases = ["chair", "red coffee machine", "tv", "door", "shoe"]
    for phrase, ours in zip(phrases, sam3.Sam3().detect(PICTURE, phrases), strict=True):
        found = network(**processor(images=IMAGE, text=phrase, return_tensors="pt"))
        (theirs,) = processor.post_process_instance_segmentation(found, threshold=0, target_sizes=[(60, 90)])
        assert_same(ours, theirs)
        masks = np.array([fine_mask(one.coarse_mask, (60, 90)) for one in ours])
        assert 0.2 < masks.mean() < 0.8
        assert (masks == theirs["masks"].numpy()).mean() > 0.92  # it enlarges chances, and SAM 3's makers logits
        (coarse,) = processor.post_process_instance_segmentation(found, threshold=0)
        assert np.mean([one.coarse_mask > 0 for one in ours] == coarse["masks"].numpy()) > 0.97


def test_sam3_encodes_a_picture_once_and_decodes_a_phrase_once(calls):
    network = sam3_network._network()[0]
    encoded, decoded = calls(network.vision_encoder.backbone), calls(network)
    for phrases in (["chair", "door"], ["door", "shoe", "long " * 15], ["chair"]):
        sam3.Sam3().detect(PICTURE, phrases)
    assert len(encoded) == 1
    assert [len(call["attention_mask"]) for call in decoded] == [2, 2]


def test_sam3_runs_in_bfloat16_and_may_find_nothing(monkeypatch, request):
    monkeypatch.setattr(networks, "fast_type", lambda: torch.bfloat16)
    for loaded in (sam3_network._network, sam3_network._text):  # the weights are converted as they are loaded
        loaded.cache_clear()
        request.addfinalizer(loaded.cache_clear)
    assert len(sam3.Sam3().detect(PICTURE, ["oven"])[0]) == 6
    monkeypatch.setattr(sam3, "MARKS", Marks(1, 2, 3, 4, 5))
    assert sam3.Sam3().detect(Picture("key", lambda: IMAGE, 1), ["oven"]) == [[]]


@pytest.mark.parametrize(("kind", "tokens"), [("door", "door"), ("red armchair", "red arm ##chair")])
def test_grounding_dino_scores_a_phrase_by_its_own_tokens(kind, tokens):
    network, processor = grounding_dino._network()
    inputs = processor(images=IMAGE, text=[list(grounding_dino.caption(kind))], return_tensors="pt")
    found = network(**inputs)
    own = np.isin(processor.tokenizer.convert_ids_to_tokens(inputs.input_ids[0]), tokens.split())
    found.logits = found.logits[..., np.flatnonzero(own)].sigmoid().mean(-1, keepdim=True).logit()
    (theirs,) = processor.post_process_grounded_object_detection(found, threshold=0, target_sizes=[(60, 90)])
    assert theirs["scores"].std() > 0.01
    (ours,) = grounding_dino.GroundingDino().detect(PICTURE, [kind])
    assert_same([one for one in ours if one.kind == kind], theirs)


def test_grounding_dino_finds_all_everyday_things_in_one_pass_and_only_they_are_rivals(calls):
    passes = calls(grounding_dino._network()[0])
    (chair, _), (door, armchair) = (
        grounding_dino.GroundingDino().detect(PICTURE, kinds) for kinds in (["chair", "tv"], ["door", "armchair"])
    )
    assert len(passes) == 2
    assert {one.kind for one in chair} == {one.kind for one in door} == set(vocabulary.EVERYDAY)
    assert {one.kind for one in armchair} == {"armchair"}


@pytest.mark.parametrize(("word", "akin"), [("desk", "table"), ("bookshelf", "shelf"), ("leather sofa", "couch")])
def test_a_caption_leaves_out_what_the_word_may_be_a_sort_of(word, akin):
    assert {*vocabulary.EVERYDAY} - {*grounding_dino.caption(word)} == {akin}


def test_scores_are_brought_to_one_scale(monkeypatch):
    monkeypatch.undo()
    assert sam3.MARKS.common([0.5, 0.75]) == pytest.approx([LEAST_SCORE, SURE_SCORE])
    assert grounding_dino.MARKS.common([0.35, 0.55]) == pytest.approx([LEAST_SCORE, SURE_SCORE])


@pytest.mark.parametrize(
    ("name", "damage", "fault"),
    [
        ("tokenizer.json", lambda path: path.unlink(), "tokenizer"),
        ("config.json", lambda path: path.write_text("{"), "cannot be used"),
        ("model.safetensors", lambda path: path.write_bytes(path.read_bytes()[:999]), "cannot be used"),
        ("model.safetensors", lambda path: save_file({"other": torch.ones(1)}, path), "another network's"),
    ],
)
def test_a_broken_download_is_an_error_and_not_a_blind_detector(weights, tmp_path, monkeypatch, name, damage, fault):
    damage(shutil.copytree(weights / "grounding-dino-tiny", tmp_path / "grounding-dino-tiny") / name)
    monkeypatch.setenv("THEO_WEIGHTS", str(tmp_path))
    with pytest.raises(TheoError, match=fault) as raised:
        grounding_dino._network.__wrapped__()
    assert raised.value.code == "bad_weights" and "hf download" in raised.value.hint


@pytest.mark.parametrize(("name", "module"), [("sam3", sam3), ("grounding-dino", grounding_dino)])
def test_segment_reaches_the_chosen_network(built, tmp_path, monkeypatch, calls, name, module):
    monkeypatch.setenv("THEO_DETECTOR", name)
    monkeypatch.setattr(module, "MARKS", Marks(1, 2, 3, 4, 5))
    passes = calls((sam3_network if module is sam3 else module)._network()[0])
    reading = Scene(shutil.copytree(built, tmp_path / "scene")).segment(prompt="guitars@f0-1")
    assert (reading.conclusion, len(passes)) == ("Looked for guitar and found none.", 2)
