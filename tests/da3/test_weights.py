"""Weights that are missing, refused, damaged or wrong, and memory that runs out."""

import os
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from local_hub import CONTENT, point_at
from safetensors.numpy import save_file

from theodolite import InputError
from theodolite.errors import TheoError
from theodolite.perception.reconstruct.da3 import backend, network, weights
from theodolite.perception.reconstruct.da3.presets import PRESETS, preset_named
from theodolite.perception.reconstruct.estimate import Source

pytestmark = pytest.mark.usefixtures("hub")
PHOTO = [Source(np.zeros((20, 400, 3), np.uint8))]


@pytest.fixture
def small(tmp_path, monkeypatch):
    """Writes DA3-SMALL under $THEO_WEIGHTS with every value the same, and some keys changed or (None) left out."""
    monkeypatch.setenv("THEO_WEIGHTS", str(tmp_path))
    with torch.device("meta"):
        shapes = {
            f"model.{k}": v.shape for k, v in network.Network(PRESETS["fast"].geometry.shape).state_dict().items()
        }

    def write(changes=(), value=0.01):
        state = {key: np.full(shape, value, np.float16) for key, shape in shapes.items()} | dict(changes)
        (path := tmp_path / "DA3-SMALL" / weights.FILE).parent.mkdir(exist_ok=True)
        save_file({key: array for key, array in state.items() if array is not None}, path)
        return path

    yield write
    network.load.cache_clear()
    (tmp_path / "DA3-SMALL" / weights.FILE).unlink()


def test_weights_are_downloaded_once(hub):
    said = []
    assert backend.unavailable("default", said.append) is None
    assert [name for method, name in hub.asked if method == "GET"] == ["DA3-BASE", "DA3METRIC-LARGE"]
    assert weights.path_of("DA3-BASE").read_bytes() == CONTENT
    hub.asked.clear()
    assert backend.unavailable("default", said.append) is None
    assert not hub.asked and len(said) == 2


def test_a_refusal_is_one_line_and_is_remembered_for_a_while(hub, monkeypatch):
    hub.statuses["HEAD"] = 403
    for _ in range(2):
        line = backend.unavailable("default", print)
        assert "HTTP 403" in line and "THEO_WEIGHTS" in line and "\n" not in line
    assert hub.asked == [("HEAD", "DA3-BASE")]
    hub.statuses.clear()
    monkeypatch.setattr("theodolite.perception.hub.REMEMBERED_S", 0)
    assert backend.unavailable("default", print) is None


def test_a_download_that_fails_is_one_line(hub):
    hub.statuses["GET"] = 403
    line = backend.unavailable("paper", print)
    assert "the download failed" in line and "\n" not in line


@pytest.mark.parametrize("listening", [False, True], ids=["closed port", "no answer"])
def test_no_network_is_told_at_once(listening, monkeypatch):
    monkeypatch.setattr("theodolite.perception.hub.PATIENCE_S", 0.3)
    backend.unavailable("paper", print)  # pays for the imports
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        point_at(port.getsockname()[1], monkeypatch)
        started = time.monotonic()
        assert "could not be reached" in backend.unavailable("default", print)
        assert time.monotonic() - started < 3


def test_offline_mode_asks_nobody_and_imports_no_torch(hub):
    code = f"import sys, {backend.__name__} as b; print(b.unavailable('fast', print)); sys.exit('torch' in sys.modules)"
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    assert "HF_HUB_OFFLINE" in done.stdout and not hub.asked


def test_a_folder_comes_before_the_hub_and_a_cut_file_is_named(hub, small):
    path = small()
    assert backend.unavailable("fast", print) is None
    assert {name for _, name in hub.asked} == {"DA3METRIC-LARGE"}
    os.truncate(path, 1 << 20)
    assert f"{path} is damaged" in backend.unavailable("fast", print)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"model.cam_dec.fc_t.bias": None}, "fc_t.bias is missing"),
        ({"model.cam_dec.fc_t.bias": np.ones(4)}, "fc_t.bias has another shape"),
        ({"model.backbone.pretrained.register_tokens": np.ones(4)}, "register_tokens is extra"),
        ({"model.cam_dec.fc_t.bias": np.full(3, np.nan)}, "not numbers"),
    ],
)
def test_a_wrong_checkpoint_is_refused(small, changes, fault):
    small(changes)
    with pytest.raises(TheoError, match=fault) as raised:
        backend.estimate(PHOTO, "fast", print)
    assert raised.value.code == "bad_weights" and "DA3-SMALL" in raised.value.hint


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (torch.OutOfMemoryError("CUDA out of memory.\nTried to allocate"), "THEO_DEVICE=cpu"),
        (RuntimeError("MPS backend out of memory (MPS allocated: 9 GB)"), "THEO_DEVICE=cpu"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "--preset fast"),
    ],
)
def test_running_out_of_memory_is_one_line(small, error, advice, monkeypatch):
    def exhausted(*_):
        raise error

    small()
    monkeypatch.setattr(network, "_placed", exhausted)
    with pytest.raises(TheoError, match=r"too little free memory for DA3-SMALL on 1 frame\.") as raised:
        backend.estimate(PHOTO, "fast", print)
    assert advice in raised.value.hint


def test_presets_by_name():
    assert preset_named("large-1.1") is preset_named("DA3-LARGE-1.1")
    assert preset_named("NESTED-GIANT-LARGE-1.1") is preset_named("paper")
    with pytest.raises(InputError, match="default, fast, paper"):
        backend.unavailable("DA3METRIC-LARGE", print)
