import pytest
from toolkit import stage


@pytest.fixture
def scene(tmp_path):
    return stage.scanned(tmp_path / "scene")


@pytest.fixture
def photos(tmp_path):
    return stage.photos(tmp_path / "photos")
