"""A small room in which one of two like chairs is moved, by a stated amount."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from motion import scanned

from theodolite import Scene
from theodolite.synthetic import furniture, props
from theodolite.synthetic.model import Room, place
from theodolite.synthetic.moves import slide
from theodolite.synthetic.shell import shell
from theodolite.synthetic.walk import held


@pytest.fixture(scope="session")
def room():
    """The first camera looks along +y, so its right is +x."""
    chair = furniture.chair(0.46, 0.92, (96, 60, 38), (60, 90, 150))
    drum = place("vase", props.cup(0.5, (196, 58, 48))[:1], (3.3, 3.2, 0), 0)
    things = [place("chair", chair, (1.5, 2.6, 0), 270), place("chair", chair, (0.8, 3.3, 0), 290), drum]
    cameras = [held((2.0 + 0.12 * i, 0.3, 1.5), 90 + 2 * i, 22, 0) for i in range(6)]
    return Room((4.2, 4.0), 2.5, things, cameras, shell((4.2, 4.0), 2.5, (226, 220, 206), (196, 166, 128)))


@pytest.fixture(scope="session")
def jumped(room, tmp_path_factory):
    """Between f2 and f3 the first chair goes 0.9 m right and 0.3 m back, and turns 40° left. It is not yet found."""
    return scanned(slide(room, 0, np.array([0.9, -0.3, 0]), 40, 2, 3), tmp_path_factory.mktemp("jumped"), 240)


@pytest.fixture(scope="session")
def found(jumped, tmp_path_factory):
    scene = Scene(shutil.copytree(jumped[0].folder, tmp_path_factory.mktemp("found") / "scene"))
    with jumped[1].installed():
        rows = scene.segment(prompt="chair").rows
    for row in rows:
        scene.rename(of=row["of"], to=str(row["motion"]))
    return scene


@pytest.fixture
def fresh(jumped, tmp_path):
    with jumped[1].installed():
        yield Scene(shutil.copytree(jumped[0].folder, tmp_path / "scene"))


@pytest.fixture
def scene(found, jumped, tmp_path):
    """The chairs are named after their tags."""
    with jumped[1].installed():
        yield Scene(shutil.copytree(found.folder, tmp_path / "scene"))


@pytest.fixture
def with_frames():
    """Changes a stored scene's frames."""
    from theodolite.scene.store import transact

    def change(scene, new_frame):
        def work(draft):
            frames = tuple(new_frame(draft, number, frame) for number, frame in enumerate(draft.state.frames))
            draft.state = replace(draft.state, frames=frames)

        transact(scene.folder, work, lambda *_: None)

    return change
