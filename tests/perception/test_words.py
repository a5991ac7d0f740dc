"""Words that DETR lacks, from the command to the instance, and scenes that outlive their detector."""

import os
import subprocess
import sys

import pytest
from oracle import OpenOracle

from theodolite import EvidenceError, InputError
from theodolite.perception.segment import vocabulary


@pytest.fixture
def any_word(oracle, scan):
    return OpenOracle(oracle.room, scan, oracle.ids).installed


def found(scene, word):
    return scene.count(of=word).rows[0]["instances"]


def test_a_readout_searches_for_any_word_and_the_search_outlives_the_detector(scene, oracle, any_word):
    with pytest.raises(EvidenceError, match="does not know") as raised:
        scene.segment(prompt="cabinet")
    assert "--box" in raised.value.hint
    with any_word():
        assert scene.size(of="cabinet_1").rows[0]["length_m"] == pytest.approx(oracle.room.things[6].size[0], abs=0.06)
        assert found(scene, "radiators") == []
        scene.segment(prompt="guitar@f0")
    assert (found(scene, "the cabinets"), found(scene, "radiator")) == (["cabinet_1"], [])
    with pytest.raises(InputError, match="does not know"):
        scene.count(of="guitar")


def test_a_near_miss_of_a_name_is_an_error_and_can_still_be_asked_for(scene, any_word):
    with any_word():
        scene.add_instance(name="table", at_camera=0)
        with pytest.raises(InputError) as raised:
            scene.count(of="cable")
        assert raised.value.hint == "Did you mean table? If not: theo segment --prompt cable"
        assert "Searched for" not in " ".join(scene.list_instance().details)
        scene.segment(prompt="cable")
        assert found(scene, "cable") == []


@pytest.mark.parametrize("text", ["椅子", "chair. table", "?", "42", "very " * 30 + "long"])
def test_what_no_detector_can_read_is_not_answered_with_none(scene, any_word, text):
    with any_word():
        with pytest.raises(EvidenceError, match="few words of English"):
            scene.segment(prompt=text)
        with pytest.raises(InputError):
            scene.count(of=text)


def test_a_better_detector_looks_again_and_a_lesser_one_does_not(scene, oracle, any_word, monkeypatch):
    monkeypatch.setattr(oracle, "detect", lambda _, kinds: [[]] * len(kinds))
    assert found(scene, "bowl") == []
    with any_word():
        assert found(scene, "bowl") == ["bowl_1"]
        assert not any("Searched" in line for line in scene.count(of="bowl").details)
    monkeypatch.setattr(oracle, "detect", pytest.fail)
    assert scene.segment(prompt="bowl").rows[0]["of"] == "bowl_1"


def test_what_detr_found_keeps_its_name_and_what_was_dropped_stays_dropped(scene, any_word):
    scene.segment(prompt=["plant", "mug"])
    scene.drop(instance="mug_1")
    with any_word():
        assert found(scene, "plant") == ["plant_1"]
        assert [row["of"] for row in scene.list_instance().rows] == ["plant_1"]
        assert found(scene, "cup") == found(scene, "mug") == []


def test_a_narrower_word_is_looked_for_itself_and_a_synonym_is_not(scene, any_word):
    with any_word():
        assert found(scene, "television") == found(scene, "tv") == ["television_1"]
        assert found(scene, "cup") == ["cup_1"]
        assert found(scene, "monitor") == found(scene, "teacup") == []


def test_a_thing_pointed_at_is_counted_once_with_those_that_a_search_finds(scene, oracle, any_word):
    scene.segment(name="cabinet", box=oracle.box(6))
    assert found(scene, "cabinet") == ["cabinet"]
    with any_word():
        reading = scene.count(of="cabinet")
    assert reading.rows[0]["count"] == 1 and "Searched the frames for cabinet first." in reading.details


def test_a_label_already_searched_needs_no_torch_and_no_network(scene, any_word, tmp_path):
    assert found(scene, "bed") == []
    with any_word():
        assert found(scene, "radiator") == []
    script = """import socket, sys, theodolite
socket.socket.connect = socket.getaddrinfo = lambda *_, **__: sys.exit("it connected")
theodolite.Scene(sys.argv[1]).count(of=["bed", "radiator"])
sys.exit("torch" in sys.modules)"""
    settings = {"THEO_DETECTOR": "auto", "THEO_DEVICE": "cuda", "THEO_WEIGHTS": "", "HF_HUB_CACHE": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script, scene.folder], env=os.environ | settings, check=True)


def test_everyday_things_are_asked_for_as_they_are_listed():
    assert tuple(map(vocabulary.own_kind, vocabulary.EVERYDAY)) == vocabulary.EVERYDAY
    assert list(map(vocabulary.own_kind, ["Coffee_Tables", "sofas", "jeans"])) == ["coffee table", "couch", "jeans"]
