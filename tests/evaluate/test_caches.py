"""Each kind of entry in the cache is made again if it is damaged, and those of `eval` are bounded."""

import io
import os
import random
import time

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from evaluate.pupils import picture

from theodolite.cli.demo_files import is_finished, making
from theodolite.evaluate import parquet, scenes
from theodolite.evaluate.items import Embedded, Medium
from theodolite.evaluate.store import RunFolder
from theodolite.perception import cache
from theodolite.perception.remote.client import token, token_file
from theodolite.serve.server import own_token

DAY_S = 24 * 3600


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :]


DAMAGES = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: random.Random(0).randbytes(len(content)),
    "zeros": lambda content: bytes(len(content)),
    "a flipped bit": lambda content: flipped(content, len(content) // 2),
}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("THEO_CACHE", str(tmp_path / "cache"))


@pytest.fixture(params=DAMAGES)
def damage(request):
    def spoil(path):
        """As a failing disk does it, with no change of time."""
        old = path.stat()
        path.write_bytes(DAMAGES[request.param](path.read_bytes()))
        os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))

    return spoil


@pytest.fixture
def build(tmp_path):
    def built(shade):
        (path := tmp_path / "photo.png").write_bytes(picture(shade))
        flags = {"max_frames": None, "intrinsics": None}
        return scenes.built([Medium(path.name, path)], flags, RunFolder(tmp_path / "run"), measured=False)

    return built


@pytest.fixture
def unpack(tmp_path):
    def unpacked(shade):
        pyarrow.parquet.write_table(pyarrow.table({"images": [[picture(shade)]]}), path := tmp_path / "rows.parquet")
        ((medium,),) = parquet.unpacked([Embedded(path, "images", 0)]).values()
        return medium.path

    return unpacked


def aged(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)
    return path


def test_a_result_of_a_model_is_computed_again(damage, tmp_path):
    cache.remembered(("key",), lambda: [np.zeros(5000)])
    damage(next(tmp_path.glob("cache/perception/*")))
    assert cache.remembered(("key",), lambda: [np.array(7)]) == cache.remembered(("key",), pytest.fail) == [7]


def test_no_flipped_bit_in_the_headers_of_a_result_goes_unnoticed(tmp_path):
    cache.remembered(("key",), lambda: [np.zeros((30, 50)), np.ones(2)])
    (entry,) = tmp_path.glob("cache/perception/*")
    content = entry.read_bytes()
    np.save(plain := io.BytesIO(), np.zeros(3))
    for damaged in (plain.getvalue(), *(flipped(content, at % len(content)) for at in range(-350, 200))):
        entry.write_bytes(damaged)
        assert cache.remembered(("key",), lambda: [np.array(7)]) == [7]


def test_a_scene_is_built_again(damage, build):
    folder = build(0)
    whole = {path: path.read_bytes() for path in (folder / "scene.json", *folder.glob("blobs/*"))}
    for path in whole:
        damage(path)
        assert build(0) == folder and {path: path.read_bytes() for path in whole} == whole


def test_a_picture_is_unpacked_again(damage, unpack):
    damage(unpack(0))
    assert unpack(0).read_bytes() == picture(0)


def test_the_demo_is_made_again(damage, tmp_path):
    with making(folder := tmp_path / "scan"):
        folder.mkdir()
        (folder / "frame.png").write_bytes(picture(0))
    damage(folder / "frame.png")
    assert not is_finished(folder)


def test_the_server_and_its_clients_still_share_a_token(damage, monkeypatch):
    monkeypatch.delenv("THEO_SERVER_TOKEN", raising=False)
    own_token()
    damage(token_file())
    assert len(own_token()) >= 16 and own_token() == token()


def test_the_scenes_used_longest_ago_go_and_none_in_use(build, monkeypatch, tmp_path):
    old, reused, asked, recent = (aged(build(n), days * DAY_S) for n, days in enumerate((2, 4, 3, 1)))
    build(1)
    scenes.copy_scene(asked, tmp_path / "episode")
    monkeypatch.setattr(scenes, "_SWEPT_EVERY", 1)
    monkeypatch.setattr(scenes, "MOST_BYTES", 3.5 * sum(path.stat().st_size for path in old.rglob("*")))
    build(4)
    assert [folder.exists() for folder in (old, reused, asked, recent)] == [False, True, True, True]
    monkeypatch.setattr(scenes, "MOST_BYTES", 0)
    build(5)
    assert [folder.exists() for folder in (reused, asked, recent)] == [True, True, False]


def test_so_do_pictures_and_what_a_killed_writer_left(unpack, monkeypatch):
    old, reused, in_use = aged(unpack(0), 2 * DAY_S), aged(unpack(1), 3 * DAY_S), aged(unpack(2), 3600)
    (left := old.with_name(".picture.1-1.partial")).touch()
    (being_written := old.with_name(".picture.2-2.partial")).touch()
    aged(left, 3600)
    monkeypatch.setattr(parquet, "MOST_BYTES", 0)
    unpack(1)
    assert set(old.parent.iterdir()) == {reused, in_use, being_written}
