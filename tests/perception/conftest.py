import shutil

import pytest
from oracle import Oracle

from theodolite import Scene
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import write_scan


@pytest.fixture(scope="session")
def scan(tmp_path_factory):
    return tmp_path_factory.mktemp("scan")


@pytest.fixture(scope="session")
def oracle(scan):
    room = demo_room()
    return Oracle(room, scan, [view.ids for view in write_scan(room, scan, width=320, noise=1)])


@pytest.fixture(scope="session")
def built(scan, oracle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    Scene(folder).recon(str(scan))
    return folder


@pytest.fixture
def scene(built, oracle, tmp_path):
    """The demo room, with the renderer's masks in place of the models'."""
    with oracle.installed():
        yield Scene(shutil.copytree(built, tmp_path / "scene"))
