"""Readouts depend on the scene alone: not on where its origin is, on the order of calls, or on the unit."""

import random

import pytest
from pytest import approx
from toolkit import stage

SETTING = [
    "add-instance --name me --at plant --facing lamp --turn 20 --step left:{step}",
    "add-instance --name tv --facing chair_2",
    "add-instance --name nook --region sofa plant chair_1",
    "compass --start sofa --end wall_1 --orientation east",
]
READOUTS = [
    "distance --a sofa --b tv chair wall camera:f1 nook f4:70,90",
    "distance --a chair_1 --b chair --b me --b scene --each",
    "side --at sofa --facing tv --of tv lamp plant chair_1 chair_2 sofa nook camera:f0",
    "side --observer me --of tv camera:f3 wall_1",
    "side --observer tv --turn -45 --of me",
    "side --view 2 --of lamp plant --relative-to sofa",
    "side --at scene --left north --of sofa",
    "side --at sofa --primary forward=tv --secondary left=plant --of lamp",
    "depth --view 2 --of sofa tv f0:80,90 camera:f4",
    "size --of sofa tv chair_1 nook wall_1",
    "elevation --of sofa tv plant camera:f4 me",
    "count --of chair bed",
    "order --of tv chair lamp",
    *(f"motion --of camera:f{start} camera:f{end}" for start, end in ((0, 1), (3, 2), (4, 1))),
    "motion --of me camera:f1",
    "compass --query 'sofa->lamp' 'sofa->tv' 'lamp->camplane:f1' 'sofa|plane->lamp' --heading-of me camera:f4",
    "project --of sofa lamp chair_1 me camera:f0 --view 4",
]


def read(folder, lines=READOUTS, **world):
    scene = stage.scanned(folder, **world)
    for line in SETTING:
        scene.run(line.format(step=world.get("factor", 1)))
    return {line: scene.run(line) for line in lines}


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {where: leaf for key, part in parts for where, leaf in leaves(part, (*path, key)).items()}


def assert_alike(readings, expected, factor=1):
    for line, reading in readings.items():
        found, wanted = leaves(reading.rows), leaves(expected[line].rows)
        assert found.keys() == wanted.keys(), line
        for path, value in wanted.items():
            if factor != 1 and "plus_minus" in path:
                continue  # a camera's and a sensor's errors are in metres, whatever the room's size
            if isinstance(value, float):
                power = {"m": 1, "m2": 2}.get(str(path[-1]).rpartition("_")[2], 0)
                value = approx(value * factor**power, abs=1e-3 if power else 0.11)
            assert found[path] == value, (line, path)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return read(tmp_path_factory.mktemp("scene"))


@pytest.mark.parametrize("seed", range(8))
def test_a_rigid_motion_changes_nothing(tmp_path, expected, seed):
    rng = random.Random(seed)
    assert_alike(read(tmp_path, spin=rng.uniform(0, 7), shift=(rng.uniform(-50, 50), rng.uniform(-50, 50))), expected)


@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_calls_changes_nothing(tmp_path, expected, seed):
    for line, reading in read(tmp_path, random.Random(seed).sample(READOUTS * 2, 2 * len(READOUTS))).items():
        assert reading.to_json() | {"id": ""} == expected[line].to_json() | {"id": ""}


@pytest.mark.parametrize("factor", [0.8, 3.0])
def test_lengths_scale_and_angles_do_not(tmp_path, expected, factor):
    lines = [line for line in READOUTS if not line.startswith("side --at sofa --facing tv")]  # 5 cm counts as level
    assert_alike(read(tmp_path, lines, factor=factor), expected, factor)


def test_a_stated_length_scales_as_a_larger_room_does(tmp_path, expected):
    scene = stage.scanned(tmp_path, scale=stage.Scale())
    for line in [*SETTING, "size --of sofa --known 1.6"]:
        scene.run(line.format(step=1))
    assert_alike({line: scene.run(line) for line in READOUTS}, expected, 0.8)


def test_a_readout_leaves_the_scene_as_it_was(scene):
    for line in SETTING:
        scene.run(line.format(step=1))
    before = (scene.folder / "scene.json").read_bytes()
    for line in READOUTS:
        scene.run(line)
    assert (scene.folder / "scene.json").read_bytes() == before
