"""Seeded damage to each file that a reader parses: a capture or a clear error, and never a traceback."""

import json
import re
import struct
import time
import tracemalloc
import zipfile
from dataclasses import astuple, replace
from functools import partial

import lzfse
import numpy as np
import pytest
from capture import makers
from capture.makers import put, walk
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from theodolite.capture.discover import read_capture, unpack
from theodolite.capture.lzfse_planes import stated_size
from theodolite.errors import TheoError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def old(method):
    return lambda write: getattr(write, method)()


def new(make, **options):
    return lambda write: make(write.root / "scan", small(), **options)


def small():
    frames = walk().pick(range(3))
    colours, depths, ratings = (
        [p[::k, ::k] for p in stream] for stream, k in zip(astuple(frames)[1:4], (4, 6, 6), strict=True)
    )
    return replace(frames, colours=colours, depths=depths, confidences=ratings, camera=frames.camera.resized(48, 36))


def shared_zip(write):
    return makers.zipped(makers.replica(write.root / "scan", small()).parent, write.root / "scan.zip")


def with_file(method, name, text, write):
    write.text(f"scan/{name}", text)
    return getattr(write, method)()


OPEN3D = json.dumps({"width": 640, "height": 480, "intrinsic_matrix": [600, 0, 0, 0, 601, 0, 322, 238, 1]})
INFO = "m_depthShift = 1000\nm_calibrationDepthIntrinsic = 583 0 320 0 0 583 240 0 0 0 1 0 0 0 0 1\n"
TEXTS = [
    (old("seven_scenes"), "frame-000025.pose.txt"),
    (partial(with_file, "seven_scenes", "_info.txt", INFO), "_info.txt"),
    (old("tum"), "groundtruth.txt"),
    (old("tum"), "depth.txt"),
    (partial(with_file, "tum", "accelerometer.txt", "1305031229.5 0 9.8 0\n"), "accelerometer.txt"),
    (old("redwood"), "trajectory.log"),
    (partial(with_file, "redwood", "intrinsic.json", OPEN3D), "intrinsic.json"),
    (old("slambook"), "pose.txt"),
    (old("deep_video_mvs"), "K.txt"),
    (new(makers.nerfstudio, k1=0.1, camera_angle_y=1), "transforms.json"),
    (new(makers.stray), "odometry.csv"),
    (new(makers.record3d), "metadata"),
    (new(makers.record3d, old=True), "metadata"),
    (new(makers.arkit_scenes), "lowres_wide.traj"),
    (new(makers.arkit_scenes), "vga_wide_intrinsics/4104_999.800.pincam"),
    (new(makers.scannet), "intrinsic/intrinsic_depth.txt"),
    (new(makers.replica), "traj.txt"),
    (new(makers.replica), "../cam_params.json"),
    (new(makers.colmap, text=True, model="SIMPLE_RADIAL", params=[40, 24, 18, 0.1]), "sparse/0/cameras.txt"),
    (new(makers.colmap, text=True), "sparse/0/images.txt"),
]
BINARIES = [
    (new(makers.stray), "rgb.mp4"),
    (new(makers.record3d), "rgbd/1.depth"),
    (new(makers.record3d), "rgbd/1.conf"),
    (new(makers.colmap, model="SIMPLE_RADIAL", params=[40, 24, 18, 0.1]), "sparse/0/cameras.bin"),
    (new(makers.colmap), "sparse/0/images.bin"),
    (new(makers.sens), ""),
    (new(makers.r3d), ""),
    (shared_zip, ""),
]
TOKEN = re.compile(rb'"[^"]*"|\[[^][]*\]|[^\s,:\[\]{}]+')
NUMBER = re.compile(rb"-?\d[-+.\de]*")
ODD_TOKENS = [
    *b"0 -1 0.5 7 1e308 -1e308 1e39 1e-320 1e999 nan NaN -inf Infinity null true [] {} [[]] x \xff \x00 ,".split(),
    *(b"", b'""', b'"\\u0000"', b'"\\ud800"', b'"/"', b"\n", b"9" * 400, b'"' + b"x" * 400 + b'"'),
]
ODD_WORDS = [
    *(struct.pack("<Q", value) for value in (0, 1, 2**31, 2**63, 2**64 - 1)),
    *(struct.pack("<d", value) for value in (np.nan, 1e308, -1e-320)),
    *(struct.pack("<f", value) for value in (np.nan, 3e38)),
    *(b"\0", b"\xff", b"\x7f\x7f"),
]
PLACES = st.randoms(use_true_random=True).map(lambda random: random.random())


@st.composite
def damaged(draw, content, text):
    for _ in range(draw(st.integers(1, 2))):
        how, place = draw(st.sampled_from(["cut", "byte", "value", "value", "value", "token"])), draw(PLACES)
        if not text:  # headers and indices lie at the ends
            place = draw(st.sampled_from([place, place**4, 1 - place**4]))
        at = int(place * len(content))
        spans = [match.span() for match in (NUMBER if how == "value" else TOKEN).finditer(content)] if text else []
        if how == "cut":
            content = content[:at]
        elif how == "byte":
            content = content[:at] + draw(st.binary(max_size=2)) + content[at + 1 :]
        elif spans:
            start, end = spans[int(place * len(spans))]
            content = content[:start] + draw(st.sampled_from(ODD_TOKENS)) + content[end:]
        else:
            word = draw(st.sampled_from(ODD_WORDS))
            content = content[:at] + word + content[at + len(word) :]
    return content


def read_or_refuse(source):
    try:
        capture = read_capture([source])
        shots = unpack(capture, capture.shots)
    except TheoError as error:
        assert error.hint
        assert len(error.message) < 1500
        assert "theodolite-" not in error.message
        return
    assert shots
    for shot in shots:
        pose, camera = shot.world_from_camera, shot.camera
        assert shot.colour.is_file()
        assert abs(shot.time_s or 0) < 1e14
        assert np.abs([camera.fx, camera.fy, camera.cx, camera.cy, *camera.distortion]).max() < 1e7
        if pose is not None:
            assert np.allclose(pose[:3, :3] @ pose[:3, :3].T, np.eye(3))
            assert np.abs(pose).max() < 1e12


@pytest.mark.parametrize("examples", [25, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("make", "name"), TEXTS + BINARIES, ids=[name or "whole" for _, name in TEXTS + BINARIES])
def test_damage_gives_a_capture_or_a_clear_error(make, name, examples, write):
    source = make(write)
    assert len(read_capture([source]).shots) == 3
    path = source / name

    @settings(max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
    @given(damaged(path.read_bytes(), (make, name) in TEXTS))
    def check(content):
        path.write_bytes(content)
        read_or_refuse(source)

    check()


def overwritten(path, offset, form, *values):
    content = bytearray(path.read_bytes())
    struct.pack_into(form, content, offset, *values)
    path.write_bytes(content)


SENS_SIZES = 12 + 28 + 256 + 8
HOSTILE = {
    "sens name": (makers.sens, lambda path: overwritten(path, 4, "<Q", 2**62)),
    "sens picture": (makers.sens, lambda path: overwritten(path, SENS_SIZES + 8, "<2I", 2**31, 2**31)),
    "sens count": (makers.sens, lambda path: overwritten(path, SENS_SIZES + 20, "<Q", 2**62)),
    "sens frame": (makers.sens, lambda path: overwritten(path, SENS_SIZES + 28 + 80, "<Q", 2**40)),
    "colmap count": (makers.colmap, lambda at: overwritten(at / "sparse/0/images.bin", 0, "<Q", 2**62)),
    "colmap points": (makers.colmap, lambda at: overwritten(at / "sparse/0/images.bin", 83, "<Q", 2**60)),
    "r3d size": (partial(makers.r3d, dw=10**9, dh=10**9), lambda _: None),
    "r3d member": (makers.r3d, lambda path: overwritten(path, path.read_bytes().rindex(b"PK\1\2") + 24, "<I", 2**31)),
    "lzfse": (makers.record3d, lambda at: put(at / "rgbd/0.depth", lzfse.compress(bytes(2**20))[:-4] * 999 + b"bvx$")),
    "nested json": (makers.record3d, lambda at: put(at / "metadata", "[" * 100_000)),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_absurd_sizes_are_refused_before_any_work(name, tmp_path):
    make, harm = HOSTILE[name]
    harm(source := make(tmp_path / "scan", small()))
    start = time.process_time()
    tracemalloc.start()
    try:
        with pytest.raises(TheoError):
            capture = read_capture([source])
            unpack(capture, capture.shots)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert time.process_time() - start < 2


def test_a_zip_writes_nothing_outside_its_own_folder(tmp_path, monkeypatch):
    (scratch := tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        for name in ("../../../up.jpg", f"{tmp_path}/absolute.jpg"):
            archive.writestr(name, makers.encoded(small().colours[0], "JPEG"))
    capture = read_capture([tmp_path / "photos.zip"])
    assert [path.is_relative_to(capture.shots[0].keeper.name) for path in tmp_path.rglob("*.jpg")] == [True, True]


@pytest.mark.parametrize("size", [3, 700, 49_152, 2_000_000])
def test_lzfse_streams_of_every_kind_of_block_are_measured(size):
    for spread in (4, 256):
        content = np.random.default_rng(0).integers(0, spread, size, "u1").tobytes()
        assert stated_size(lzfse.compress(content)) == size
