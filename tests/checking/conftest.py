"""A room of boxes. From the sofa, the TV is straight ahead, the lamp back-left and the table front-right."""

import json

import pytest

from theodolite import Scene

BOXES = [
    ("sofa", [0, 0, 0.4], [2, 1, 0.8]),
    ("tv", [0, 3, 1.35], [1.2, 0.2, 0.7]),
    ("lamp", [-2, -1, 0.8], [0.4, 0.4, 1.6]),
    ("table", [2, 2, 0.36], [1.5, 0.8, 0.72]),
    ("chair", [3.2, 2, 0.45], [0.5, 0.5, 0.9]),
    ("chair", [-3, 3, 0.45], [0.5, 0.5, 0.9]),
    ("door", [0.5, -4, 1], [0.9, 0.1, 2]),
]


@pytest.fixture
def scene(tmp_path):
    objects = [{"label": label, "center": centre, "size": size} for label, centre, size in BOXES]
    (tmp_path / "boxes.json").write_text(json.dumps({"objects": objects, "floor_z": 0, "room_area_m2": 50}))
    scene = Scene(tmp_path / "scene")
    scene.run(["import", str(tmp_path / "boxes.json")])
    return scene
