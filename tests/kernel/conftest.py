import shutil

import pytest
from agents.conftest import nothing_of_the_developers, sandbox, scene  # noqa: F401
from oracle import Oracle

from theodolite import Scene
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import write_scan


@pytest.fixture(autouse=True)
def confined(sandbox):  # noqa: F811
    pass


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    folder, room = tmp_path_factory.mktemp("rendered"), demo_room()
    oracle = Oracle(room, folder / "scan", [view.ids for view in write_scan(room, folder / "scan", width=240)])
    Scene(folder / "scene").recon(str(folder / "scan"))
    return folder / "scene", oracle


@pytest.fixture
def room(rendered, tmp_path):
    """The demo room, and the renderer's masks in place of the models'."""
    folder, oracle = rendered
    with oracle.installed():
        yield Scene(shutil.copytree(folder, tmp_path / "room")), oracle
