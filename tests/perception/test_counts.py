import shutil
from dataclasses import replace

import numpy as np
import pytest
from counts import reordered, scanned
from oracle import Oracle
from PIL import Image
from scipy.ndimage import binary_dilation

from theodolite import InputError, Scene
from theodolite.synthetic.materials import Material
from theodolite.synthetic.model import place
from theodolite.synthetic.parts import box
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import write_scan


def names(scene, label):
    return scene.count(of=label).rows[0]["instances"]


def test_six_close_chairs_are_six_in_any_order(tmp_path):
    oracle, true = scanned(1, tmp_path / "scan", width=320)
    centres = []
    for number, scan in enumerate([tmp_path / "scan", reordered(tmp_path / "scan", tmp_path / "shuffled", 0)]):
        scene = Scene(tmp_path / f"scene{number}")
        scene.recon(str(scan))
        with oracle.installed():
            scene.segment(prompt=["chair", "dining table"][:: 1 - 2 * number])
            assert len(names(scene, "chair")) == true["chair"] == 6
            centres.append(
                sorted(row["centre_m"] for row in scene.distance(a="dining table", b="chair", each=True).rows)
            )
    assert centres[0] == pytest.approx(centres[1], abs=0.04)


def test_reflections_are_flagged_and_not_counted(tmp_path):
    oracle, true = scanned(2, tmp_path / "scan", width=320)
    scene = Scene(tmp_path / "scene")
    scene.recon(str(tmp_path / "scan"))
    with oracle.installed():
        reading = scene.count(of="chair")
        flagged = [row["of"] for row in scene.list_instance().rows if row["illusion"]]
        assert reading.rows[0]["count"] == true["chair"]
        assert flagged
        (room,) = scene.room().rows
        assert room["area_m2"] == pytest.approx(np.prod(oracle.room.size), rel=0.05)
        assert all(any(f"theo drop --instance {name}" in line for line in reading.warnings) for name in flagged)
        scene.rename(of=flagged[0], to=flagged[0])
        assert flagged[0] in names(scene, "chair")
        scene.drop(instance=flagged)
        scene.segment(prompt="chair@f0-13")
        assert len(names(scene, "chair")) == true["chair"]


def test_a_poster_of_a_dog_is_no_dog(tmp_path):
    room = demo_room()
    poster = place("dog", [box((0, 0, 0), (0.9, 0.004, 0.7), Material((120, 90, 60)))], (3.0, 4.995, 1.0), 270)
    room = replace(room, things=[poster], cameras=room.cameras[1:4])
    oracle = Oracle(room, tmp_path, [view.ids for view in write_scan(room, tmp_path, width=320, noise=1)])
    scene = Scene(tmp_path / "scene")
    scene.recon(str(tmp_path))
    with oracle.installed():
        reading = scene.count(of="dog")
    assert reading.rows[0]["count"] == 0
    assert "a picture of a dog" in reading.warnings[0]


def test_a_name_that_a_failed_call_offered_works(scene):
    with pytest.raises(InputError, match="chair_2"):
        scene.size(of="chair")
    assert np.isfinite(scene.size(of="chair_2").rows[0]["height_m"])


def test_a_thing_without_depth_makes_the_count_a_lower_bound(scan, oracle, tmp_path):
    copy = shutil.copytree(scan, tmp_path / "copy")
    for path, ids in zip(sorted(copy.glob("*.depth.png")), oracle.ids, strict=True):
        dark = binary_dilation(ids == 1, iterations=2)
        Image.fromarray(np.where(dark, 0, np.array(Image.open(path))).astype(np.uint16)).save(path)
    scene = Scene(tmp_path / "scene")
    scene.recon(str(copy))
    with oracle.installed():
        chairs, sofas = scene.count(of=["chair", "sofa"]).rows
    assert (chairs["count"], chairs["at_least"], "at_least" in sofas) == (3, ["count"], False)


@pytest.mark.slow
def test_a_partly_seen_reflection_close_behind_its_original_is_flagged(tmp_path):
    oracle, _ = scanned(530, tmp_path / "scan")
    scene = Scene(tmp_path / "scene")
    scene.recon(str(tmp_path / "scan"))
    with oracle.installed():
        reading = scene.count(of="tv")
    assert reading.rows[0]["count"] == 1
    assert "a reflection of" in reading.warnings[0]
