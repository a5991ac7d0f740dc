import os
from pathlib import Path

import pytest

pytest_plugins = ["browser", "local_hub"]


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THEO_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("THEO_DETECTOR", "detr")  # whatever else this machine has, or the hub offers
        for name in ("THEO_SCENE", "THEO_MODEL", "THEO_BASE_URL", "THEO_API_KEY"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def test_data():
    if not os.environ.get("THEO_TEST_DATA"):
        pytest.skip("THEO_TEST_DATA is not set")
    return Path(os.environ["THEO_TEST_DATA"])
