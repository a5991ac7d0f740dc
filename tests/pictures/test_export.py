import json
import struct
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from toolkit import stage
from toolkit.groups import SECOND_CLOUD, split_in_two

from theodolite import EvidenceError, InputError, Scene
from theodolite.scene.state import Scale
from theodolite.scene.store import Draft, load

ODD_NAMES = ["world", "cloud", 'a "b" <c> \\n', "椅子 end_header"]


def cloud_of(scene):
    return Draft(scene.folder, load(scene.folder)).blobs.array(stage.state_of(scene).cloud)


def gltf_tree(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


def exported(scene, path, **options):
    scene.export(path, **options)
    return json.loads(path.read_text())


def test_ply_is_the_cloud(room, tmp_path):
    reading = room.export(path := tmp_path / "new folder" / "room.PLY")
    read, cloud = trimesh.load(path, "ply"), cloud_of(room)
    assert np.array_equal(read.vertices, cloud["xyz"])
    assert np.array_equal(read.colors[:, :3], cloud["rgb"])
    assert b"comment units m\ncomment up +z\n" in path.read_bytes()[:300]
    assert reading.rows == [{"file": str(path), "format": "ply", "bytes": path.stat().st_size}]


def test_glb_has_y_up_without_a_mirror_and_linear_colours(room, tmp_path):
    room.export(tmp_path / "room.glb")
    read, cloud = trimesh.load(tmp_path / "room.glb").geometry, cloud_of(room)
    x, y, z = cloud["xyz"].T
    assert np.allclose(read["cloud"].vertices, np.column_stack([x, z, -y]))
    assert set(read["cloud"].colors[:, :3][cloud["rgb"] == 128]) == {55}
    tv = stage.state_of(room).find("tv_1").box
    assert read["tv_1"].bounds[:, 1] == pytest.approx([tv.bottom, tv.top], abs=1e-5)
    assert {"wall_1", "camera:f0", "sofa_1"} <= set(read)


def test_names_stay_text_and_boxes_alone_can_be_exported(boxes, tmp_path):
    scene = boxes([("thing", (2 * n, 0, 0.5), (1, 1, 1)) for n in range(4)])
    for number, name in enumerate(ODD_NAMES, 1):
        scene.rename(of=f"thing_{number}", to=name)
    assert {entry["name"] for entry in exported(scene, tmp_path / "a.json")["objects"]} == set(ODD_NAMES)
    scene.export(tmp_path / "a.glb")
    assert {node["name"] for node in gltf_tree(tmp_path / "a.glb")["nodes"] if "mesh" in node} == set(ODD_NAMES)
    scene.export(tmp_path / "a.ply")
    assert trimesh.load(tmp_path / "a.ply").volume == pytest.approx(4)


def test_json_goes_back_in_with_names_facings_and_intervals(tmp_path):
    def cut_off(draft):
        lamp = draft.state.find("lamp_1")
        return draft.state.with_instance(replace(lamp, doubt=replace(lamp.doubt, cut=(5,))))

    scene = stage.change(stage.scanned(tmp_path / "a", spin=0.4).folder, cut_off)
    scene.drop(instance="chair_1")
    scene.rename(of="tv", to="telly")
    scene.add_instance(name="me", at="sofa", facing="telly")
    scene.add_instance(name="nook", region=["sofa", "lamp", "telly"])
    stored = exported(scene, tmp_path / "a.json")
    assert [region["name"] for region in stored["regions"]] == ["nook"]
    assert np.allclose(stored["cameras"][1]["world_from_camera"], stage.state_of(scene).frames[1].world_from_camera)
    (copy := Scene(tmp_path / "b")).import_(tmp_path / "a.json")
    for line in ("size --of telly chair_2 lamp", "side --observer me --of chair_2"):
        for old, new in zip(scene.run(line).rows, copy.run(line).rows, strict=True):
            assert new.pop("plus_minus") == pytest.approx(old.pop("plus_minus"), rel=0.5)
            assert new == old
    assert copy.size(of="telly").rows == scene.size(of="telly").rows
    with pytest.raises(InputError, match="Nothing is called"):  # it was never looked for, so the count is not 0
        copy.count(of="bed")
    before = stage.state_of(scene)
    scene.import_(tmp_path / "a.json")
    assert stage.state_of(scene) is before


def test_what_is_not_known_stays_unknown(tmp_path):
    scene = stage.scanned(tmp_path / "a", scale=Scale())
    stage.change(scene.folder, lambda draft: replace(draft.state, ground=replace(draft.state.ground, floor="unknown")))
    assert "metres" not in str(scene.export(tmp_path / "a.glb"))
    assert gltf_tree(tmp_path / "a.glb")["asset"]["extras"]["units"] == "none"
    assert exported(scene, tmp_path / "a.json")["room_area_m2"] is None
    (copy := Scene(tmp_path / "b")).import_(tmp_path / "a.json")
    assert copy.size(of="sofa").rows[0]["length_m"] is None
    assert stage.state_of(copy).ground.floor == "unknown"


@pytest.mark.parametrize("damage", [{"doubt": 3}, {"doubt": {"cut": []}}, {"facing": [1]}, {"name": "a:b"}])
def test_a_damaged_export_is_refused(tmp_path, damage):
    stored = exported(stage.scanned(tmp_path / "a"), path := tmp_path / "a.json")
    stored["objects"][0] |= damage
    path.write_text(json.dumps(stored))
    with pytest.raises(InputError, match="cannot be imported"):
        Scene(tmp_path / "b").import_(path)


def test_two_groups_are_never_one_export(room, tmp_path):
    scene, last = split_in_two(room)
    first, second = exported(scene, tmp_path / "a.json"), exported(scene, tmp_path / "b.json", frame=last)
    assert "sofa_1" not in {entry["name"] for entry in first["objects"]}
    assert [entry["name"] for entry in second["objects"] + second["walls"]] == ["sofa_1"]
    assert [camera["name"] for camera in second["cameras"]] == [f"camera:f{last - 1}", f"camera:f{last}"]
    assert f"--frame {last - 1}" in str(scene.export(tmp_path / "a.glb"))
    scene.export(tmp_path / "b.glb", frame=last)
    assert len(trimesh.load(tmp_path / "b.glb").geometry["cloud"].vertices) == SECOND_CLOUD
    assert (first["units"], second["units"]) == ("m", "none")


@pytest.mark.parametrize("ending", ["ply", "glb", "json"])
def test_only_an_earlier_export_is_overwritten(room, tmp_path, ending):
    room.export(path := tmp_path / f"room.{ending}")
    room.export(path)
    path.write_text("my own work")
    for precious in (path, room.folder / "scene.json"):
        assert stage.refusal(room, ["export", str(precious)]).code == "file_exists"
    assert path.read_text() == "my own work"


def test_wrong_calls_write_nothing(room, tmp_path):
    assert stage.refusal(room, ["export", str(tmp_path / "out.obj")]).code == "unknown_format"
    assert stage.refusal(room, ["export", str(tmp_path / "out.ply"), "--frame", "99"]).code == "unknown_frame"
    with pytest.raises(EvidenceError):
        stage.photos(tmp_path / "photos").export(tmp_path / "out.glb")
    assert not list(tmp_path.glob("*out*"))
