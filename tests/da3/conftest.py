import importlib.util
import shutil

import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("THEO_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def reference():
    if not importlib.util.find_spec("depth_anything_3"):
        pytest.skip("depth-anything-3 is not installed; scripts/test installs it")
    import da3_reference

    return da3_reference


@pytest.fixture(scope="module")
def weights_folder(tmp_path_factory):
    """$THEO_WEIGHTS, on the CPU in float32."""
    import torch

    from theodolite.perception import networks
    from theodolite.perception.reconstruct.da3 import network

    folder = tmp_path_factory.mktemp("weights")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THEO_WEIGHTS", str(folder))
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        patch.setattr(networks, "device", lambda: torch.device("cpu"))
        patch.setattr(networks, "fast_type", lambda: torch.float32)
        yield folder
    network.load.cache_clear()
    shutil.rmtree(folder)
