"""Which detector searches, and what it costs when the hub refuses the better ones."""

import shutil
import socket
import time
from types import SimpleNamespace

import pytest
from local_hub import point_at

from theodolite import InputError, Scene
from theodolite.cli import doctor_checks
from theodolite.errors import TheoError
from theodolite.perception.segment import choice, models
from theodolite.perception.segment.choice import DETR, GROUNDING_DINO, SAM3

DINO = "grounding-dino-tiny"


@pytest.fixture(autouse=True)
def automatic(hub, monkeypatch):
    monkeypatch.delenv("THEO_DETECTOR")
    monkeypatch.setenv("THEO_DEVICE", "cpu")


def with_driver(monkeypatch, device="cuda"):
    monkeypatch.setenv("THEO_DEVICE", "cuda")
    monkeypatch.setattr("theodolite.perception.networks.device", lambda: SimpleNamespace(type=device))


def doctor():
    return {row.name: row for row in doctor_checks.perception()}


@pytest.mark.parametrize(
    ("device", "refused", "chosen", "fetched"),
    [
        ("cuda", [], SAM3, ["sam3"]),
        ("cuda", ["sam3"], GROUNDING_DINO, [DINO]),
        ("cuda", ["sam3", DINO], DETR, []),
        ("cpu", [], GROUNDING_DINO, [DINO]),
    ],
)
def test_the_best_that_can_be_had_is_taken(hub, monkeypatch, device, refused, chosen, fetched):
    with_driver(monkeypatch, device)
    hub.statuses |= dict.fromkeys(refused, 403)
    assert choice.at_hand() == DETR and not hub.asked
    assert len(choice.fetch_best(print)) == len(refused)
    assert [name for method, name in hub.asked if method == "GET"] == fetched
    hub.asked.clear()
    choice.fetch_best(print)
    assert choice.at_hand() == chosen and not hub.asked
    assert doctor()["detector"].detail.startswith(chosen.repository)


def test_sam3_is_passed_over_if_pytorch_cannot_use_the_driver(monkeypatch):
    for device, chosen in [("cuda", SAM3), ("cpu", GROUNDING_DINO), ("cuda", SAM3)]:
        with_driver(monkeypatch, device)
        choice.fetch_best(print)
        assert choice.at_hand() == chosen


def test_a_download_that_fails_falls_back_and_is_not_tried_again_at_once(hub):
    hub.statuses["GET"] = 403
    for _ in range(2):
        assert "download failed" in choice.fetch_best(print)[GROUNDING_DINO]
    assert choice.at_hand() == DETR and hub.asked.count(("GET", DINO)) == 1


def test_a_silent_hub_is_waited_for_once(monkeypatch):
    with_driver(monkeypatch)
    monkeypatch.setattr("theodolite.perception.hub.PATIENCE_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as port:
        point_at(port.getsockname()[1], monkeypatch)
        causes = choice.fetch_best(print)
    assert causes[SAM3] == "the hub could not be reached" and "minutes ago" in causes[GROUNDING_DINO]


def test_a_named_detector_is_used_or_is_an_error(hub, monkeypatch):
    hub.statuses["HEAD"] = 401
    monkeypatch.setenv("THEO_DETECTOR", "DETR")
    assert not choice.fetch_best(print) and not hub.asked
    monkeypatch.setenv("THEO_DETECTOR", "sam3")
    with pytest.raises(TheoError, match=r"HTTP 401.*\n.*Grounding DINO or DETR"):
        choice.fetch_best(print)
    monkeypatch.setenv("THEO_DETECTOR", "yolo")
    with pytest.raises(InputError, match="auto, sam3, grounding-dino, detr"):
        choice.at_hand()
    assert not doctor()["detector"].available


def test_a_refusal_is_one_short_line_once_and_doctor_remembers_it(hub, built, oracle, tmp_path, monkeypatch):

    monkeypatch.setattr(models, "chosen_models", lambda: models.Models(oracle, oracle))
    hub.statuses["HEAD"], scene = 403, Scene(shutil.copytree(built, tmp_path / "scene"))
    started = time.monotonic()
    with pytest.raises(InputError, match="does not know that word") as raised:
        scene.count(of="radiator")
    assert time.monotonic() - started < 3 and "--box" in raised.value.hint
    monkeypatch.setattr("theodolite.perception.hub.REMEMBERED_S", 0)
    told = [line for word in ("bed", "dog") for line in scene.count(of=word).details if "hub" in line]
    assert len(told) == 1 and told[0].startswith("DETR stands in for Grounding DINO: the hub refused it (HTTP 403).")
    hub.asked.clear()
    assert scene.count(of="bed").rows[0]["count"] == 0
    assert "HTTP 403" in doctor()["grounding-dino"].detail and "GPU" in doctor()["sam3"].detail
    assert not hub.asked
