import hashlib
import json
import pickle
import stat
import subprocess
import sys
import threading
from http.client import HTTPConnection

import numpy as np
import pytest
from PIL import Image

from theodolite.errors import Outage
from theodolite.perception import remote
from theodolite.perception.reconstruct.da3 import backend, passes, weights
from theodolite.perception.reconstruct.da3.presets import PRESETS, Model
from theodolite.perception.remote import Entry, Refused, client, wire
from theodolite.perception.segment import choice, detr, sam2
from theodolite.perception.segment.models import Cue, Picture
from theodolite.serve.batching import Batcher
from theodolite.serve.server import Server
from theodolite.synthetic.render import render
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import scan_camera

TOKEN = "a-token-for-this-test-only"
PIXELS = np.random.default_rng(0).integers(255, size=(28, 42, 3), dtype=np.uint8)


@pytest.fixture
def server(monkeypatch, tmp_path):
    with Server("127.0.0.1", 0, TOKEN, 2 * 10**6) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        for name, value in {"SERVER": running.url, "SERVER_TOKEN": TOKEN, "CACHE": str(tmp_path)}.items():
            monkeypatch.setenv(f"THEO_{name}", value)
        yield running
        running.shutdown()


def post(server, body, token=TOKEN, name="choice._at_hand"):
    connection = HTTPConnection("127.0.0.1", server.server_port)
    connection.request("POST", wire.PATH + name, body, {"Authorization": f"Bearer {token}"} if token else {})
    return connection.getresponse().status


def test_values_cross_unchanged():
    plain = [None, (1, 2.5, "é\n"), Cue((0.1, 0.2, 0.3, 0.4), ((0.5, 0.5),)), PRESETS["paper"], {choice.SAM3: "no"}]
    assert repr(wire.loads(wire.dumps(plain))) == repr(plain)
    arrays = [PIXELS[::2].T, np.array(["sofa"]), np.array([], str), np.zeros((0, 4), np.float16), np.eye(2) > 0]
    for sent, got in zip(arrays, wire.loads(wire.dumps(arrays)), strict=True):
        np.testing.assert_array_equal(got, sent, strict=True)
    picture = wire.loads(wire.dumps(Picture("chosen by the client", lambda: Image.fromarray(PIXELS), 3)))
    assert hashlib.sha256(PIXELS).hexdigest() in picture.key and picture.upright().size == (28, 42)


def test_a_token_a_known_function_and_a_sound_message_are_needed(server):
    empty = wire.dumps([])
    assert [post(server, empty, token) for token in (TOKEN, "", "wrong")] == [200, 401, 401]
    assert post(server, empty, name="hub.provide") == 404
    unknown = Model("elsewhere", PRESETS["fast"].geometry.shape)
    unsound = [pickle.dumps([]), b"", empty + b"more", wire.dumps([PIXELS])[:-1], wire.dumps([unknown])]
    unsound += [wire.dumps([np.array([None])]), b'[{"array": ["<f8", [1000000, 1000000]]}]\n']
    assert {post(server, body) for body in unsound} == {400}
    assert post(server, wire.dumps([1, 2])) == 500 and post(server, empty) == 200


def test_each_refusal_tells_its_cause_and_none_passes_for_missing_weights(server, monkeypatch):
    with pytest.raises(Refused, match="max-megabytes"):
        passes.run_metric(PRESETS["fast"].metric, np.zeros((3000, 3000, 3), np.uint8))
    monkeypatch.setattr(server, "places", threading.Semaphore(0))
    with pytest.raises(Outage, match="already waiting"):
        backend.unavailable("default", print)
    monkeypatch.setenv("THEO_SERVER_TOKEN", "wrong")
    with pytest.raises(Refused, match="token is wrong"):
        backend.unavailable("default", print)
    monkeypatch.setenv("THEO_SERVER", "ftp://127.0.0.1")
    with pytest.raises(Refused, match="not an http"):
        backend.unavailable("default", print)


def test_a_pass_runs_on_the_server_and_is_then_cached_here(server, monkeypatch):
    ran, view = [], passes.View(np.ones((2, 3)), np.ones((2, 3)), np.eye(4), np.array([5.0, 6.0]))

    def geometry(model, pictures, cameras):
        ran.append((remote.serving.get(), model))
        return [view] * len(pictures)

    monkeypatch.setitem(remote.SERVED, "passes.run_geometry", Entry(geometry, True, None))
    monkeypatch.setattr(weights, "identity", lambda _: ("there", 1) if remote.serving.get() else pytest.fail("here"))
    for _ in range(2):
        np.testing.assert_equal(passes.views(PRESETS["paper"].geometry, [PIXELS, PIXELS]), [view, view])
    assert ran == [(True, PRESETS["paper"].geometry)]


def test_waiting_calls_are_batched_repeats_share_a_pass_and_a_bad_call_fails_alone():
    gate, started, batches = threading.Event(), threading.Event(), []

    def together(calls):
        started.set()
        gate.wait(30)
        batches.append([number for (number,) in calls])
        return [12 // number for (number,) in calls]

    entry, batcher = Entry(lambda number: together([(number,)])[0], True, together), Batcher()
    for numbers in ([2, 3, 2, 4], [6, 0]):
        gate.clear(), started.clear()
        first = batcher.submit(bytes(numbers), entry, [1])
        assert started.wait(30)
        results = [batcher.submit(bytes([number]), entry, [number]) for number in numbers]
        gate.set()
        assert first.result(30) == 12
        assert [result.exception(30) is None and result.result() for result in results] == [
            n and 12 // n for n in numbers
        ]
    assert batches == [[1], [2, 3, 4], [1], [6, 0], [6], [0]]


def test_the_command_listens_on_loopback_with_a_private_token_of_its_own(monkeypatch, tmp_path):
    monkeypatch.setenv("THEO_CACHE", str(tmp_path))
    monkeypatch.setenv("THEO_DETECTOR", "sam3")
    monkeypatch.delenv("THEO_SERVER_TOKEN", raising=False)
    argv = [sys.executable, "-m", "theodolite", "serve", "--port", "0", "--json"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as process:
        try:
            told = json.loads(line := process.stdout.readline())
            monkeypatch.setenv("THEO_SERVER", told["url"])
            monkeypatch.delenv("THEO_DETECTOR")
            assert choice.at_hand() == choice.SAM3
        finally:
            process.kill()
    assert told["url"].startswith("http://127.0.0.1:") and client.token() not in line
    assert stat.S_IMODE(client.token_file().stat().st_mode) == 0o600


@pytest.mark.slow
@pytest.mark.models
def test_the_real_networks_give_what_they_give_here(server, monkeypatch):
    room, cue = demo_room(), Cue((0.2, 0.3, 0.7, 0.8))
    images = [
        Image.fromarray(render(room, pose, scan_camera(160)).colour).crop((0, 30, 160, 90)) for pose in room.cameras[:2]
    ]
    pictures = [Picture(f"served {number}", image.copy) for number, image in enumerate(images)]
    monkeypatch.setattr(detr, "LONG_SIDE", 400)
    monkeypatch.setattr(sam2, "remembered", lambda key, compute, kept={}: kept.get(0) or kept.setdefault(0, compute()))
    there = [*map(detr._run, pictures), sam2._decode(pictures[0], cue)]
    monkeypatch.delenv("THEO_SERVER")
    np.testing.assert_equal(sam2._decode(pictures[0], cue), there[2])
    assert len(there[0][0]) + len(there[1][0])
    for alone, batched in zip(there, detr._run_on_all([(picture,) for picture in pictures]), strict=False):
        assert list(alone[0]) == list(batched[0])
        np.testing.assert_allclose(alone[2], batched[2], atol=1e-3)
