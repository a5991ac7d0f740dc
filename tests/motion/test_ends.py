"""A thing is one instance even if no frame sees one of its two places empty."""

import pytest
from motion import drawn_move, scanned, thing_of

from theodolite.scene import store


@pytest.mark.parametrize(
    ("how", "seed", "by_box"),
    [
        ("glide", 413, False),  # a refrigerator comes towards the camera, and hides where it stood
        pytest.param("glide", 413, True, marks=pytest.mark.slow),
        ("jump", 415, True),  # a chair turns up three frames after it left, among its like
        pytest.param("jump", 415, False, marks=pytest.mark.slow),
        pytest.param("jump", 606, False, marks=pytest.mark.slow),  # a bed frees only a strip of the floor
        pytest.param("jump", 608, False, marks=pytest.mark.slow),  # one frame alone sees a plant's place empty
    ],
)
def test_both_places_belong_to_one_moving_instance(how, seed, by_box, tmp_path):
    move = drawn_move(seed, how)
    scene, oracle = scanned(move, tmp_path)
    with oracle.installed():
        scene.segment(**{"name": "it", "box": oracle.box(move.thing)} if by_box else {"prompt": move.at(0).label})
    (found,) = (one for one in store.load(scene.folder).state.instances if thing_of(scene, oracle, one) == move.thing)
    assert found.motion == "moving"
    assert found.frames[0] <= 2 and found.frames[-1] >= 11


@pytest.mark.slow
def test_a_glimpse_of_a_mover_does_not_move_its_like(tmp_path):
    scene, oracle = scanned(drawn_move(706, "glide"), tmp_path)
    with oracle.installed():
        assert [row["motion"] for row in scene.segment(prompt="chair").rows].count("moving") == 1
