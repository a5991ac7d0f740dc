"""What people give in place of a capture's own folder."""

import gc
import zipfile

import pytest
from capture import makers
from capture.makers import put, walk, zipped

from theodolite import Scene
from theodolite.capture.discover import read_capture, unpack, video_digest


def summary(*inputs):
    capture = read_capture(inputs)
    return capture.layout, len(capture.shots)


def test_the_zip_that_an_app_shares_is_the_same_input_as_its_folder(tmp_path):
    folder, scene = makers.stray(tmp_path / "71de12f9", walk()), Scene(tmp_path / "scene")
    shared = zipped(folder, tmp_path / "Café scan.ZIP", "71de12f9/")
    with zipfile.ZipFile(shared, "a") as archive:
        archive.writestr("__MACOSX/71de12f9/._rgb.mp4", "resource fork")
    assert scene.recon(str(shared)).about["layout"] == "Stray Scanner"
    assert "already holds this input" in scene.recon(str(folder)).conclusion


def test_any_layout_and_photos_may_be_zipped(write, tmp_path):
    assert write.has_the_poses(read_capture([zipped(write.tum(), tmp_path / "tum.zip")]))
    assert summary(zipped(tmp_path / "scan/rgb", tmp_path / "photos.zip", "DCIM/100APPLE/")) == ("photos", 3)
    makers.r3d(tmp_path / "take", walk()).rename(put(tmp_path / "mail/take.r3d", ""))
    assert summary(zipped(tmp_path / "mail", tmp_path / "mail.zip")) == ("Record3D", 5)


def test_temporary_files_last_as_long_as_the_shots(tmp_path):
    shared = zipped(makers.stray(tmp_path / "scan", walk()), tmp_path / "scan.zip")
    capture = read_capture([shared], scratch=(scratch := tmp_path / "scratch"))
    (shot,) = unpack(capture, capture.shots[2:3])
    del capture
    gc.collect()
    assert sorted(path for path in scratch.rglob("*") if path.is_file()) == [shot.depth, shot.colour]
    del shot
    assert not list(scratch.iterdir())


def test_a_fault_inside_a_zip_is_placed_in_the_zip(tmp_path, refusal):
    folder = makers.scannet(tmp_path / "scan", walk())
    put(folder / "pose/5.txt", "1 0 0\n0 1 0\n")
    assert refusal(zipped(folder, tmp_path / "scan.zip")).message.startswith(f"{tmp_path}/scan.zip/pose/5.txt, line 1")


@pytest.mark.parametrize(
    ("make", "parts"),
    [
        (makers.stray, ["rgb.mp4", "odometry.csv", "depth", "confidence"]),
        (makers.record3d, ["metadata", "rgbd", "rgbd/0.depth"]),
        (makers.arkit_scenes, ["lowres_wide.traj", "lowres_depth"]),
        (makers.scannet, ["pose", "intrinsic/intrinsic_color.txt"]),
        (makers.replica, ["traj.txt", "results"]),
        (makers.colmap, ["sparse", "sparse/0", "sparse/0/images.bin"]),
    ],
)
def test_a_part_the_parent_or_every_file_stands_for_the_capture(make, parts, tmp_path):
    folder = make(tmp_path / "downloads/Training/4104", walk())
    for path in (*(folder / part for part in parts), tmp_path / "downloads"):
        capture = read_capture([path])
        assert (capture.layout, len(capture.shots)) == summary(folder), path
        assert folder.name in capture.notes[0]
        assert video_digest([path], None, None) is None
    assert summary(*folder.iterdir()) == summary(folder)


def test_colour_alone_stays_photos(tmp_path):
    folder = makers.scannet(tmp_path, walk())
    assert summary(folder / "color") == ("photos", 5)
    assert summary(folder / "color/0.jpg") == ("photos", 1)


def test_a_scannet_download_is_read_from_its_sens(tmp_path):
    makers.sens(tmp_path / "scans/scene0000_00", walk())
    put(tmp_path / "scans/scene0000_00/scene0000_00_2d-label.zip", "labels")
    assert summary(tmp_path / "scans") == ("ScanNet", 5)


def test_several_captures_are_listed_and_none_is_chosen(tmp_path, refusal):
    makers.r3d(tmp_path / "hall", walk())
    makers.stray(tmp_path / "kitchen", walk())
    assert refusal(tmp_path).hint.endswith(f"{tmp_path}/hall, {tmp_path}/kitchen.")
    assert refusal(tmp_path / "hall", tmp_path / "kitchen").code == "ambiguous_capture"


def test_an_export_that_cannot_be_read_names_the_one_that_can(tmp_path, refusal):
    put(tmp_path / "metadata.json", "{}")
    put(tmp_path / "depth/0.exr", "")
    assert ".r3d" in refusal(tmp_path).hint
