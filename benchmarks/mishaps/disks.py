"""Commands on a disk that is really full. `disk` is a small file system that nothing else uses."""

import io
import json
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from unittest import mock

from mishaps.cases import Case, Cases, litter, state_in
from theodolite.cli.client import main
from theodolite.files import PARTIAL


@contextmanager
def filled(disk: Path, free_bytes: int) -> Iterator[None]:
    with (disk / "ballast").open("wb") as ballast:
        os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free - free_bytes)
    yield
    (disk / "ballast").unlink()


def theo(line: str, place: Path) -> dict:
    with chdir(place), redirect_stdout(io.StringIO()) as said:
        status = main([*shlex.split(line), "--json"])
    return json.loads(said.getvalue()) | {"exit": status}


def full_scene(cases: Cases, case: Case, disk: Path, share: float) -> str:
    """Leaves room for that share of what the command writes."""
    place, line = disk / "place", f"{case.line} --scene scene"
    with cases.oracle.installed():
        case.copy(place)
        free = shutil.disk_usage(disk).free
        theo(line, place)
        needed, scene = free - shutil.disk_usage(disk).free, case.copy(place)
        with filled(disk, int(share * needed)):
            told = theo(line, place)
            if told["exit"]:
                _assert_clear(told, disk)
                assert state_in(scene.folder) == case.before
                assert not litter(scene.folder) and not list(place.rglob(PARTIAL))
        if told["exit"]:
            assert theo(line, place)["exit"] == 0
    assert case.check(place) != "before"
    shutil.rmtree(place)
    return "refused clearly" if told["exit"] else "fitted"


def full_cache(line: str, place: Path, disk: Path, free_bytes: int) -> str:
    with mock.patch.dict(os.environ, THEO_CACHE=str(cache := disk / "cache")):
        with filled(disk, free_bytes):
            told = theo(line, place)
            assert not list(cache.rglob(PARTIAL))
        if told["exit"]:
            _assert_clear(told, disk)
            assert theo(line, place)["exit"] == 0
        theo("stop", place)
    shutil.rmtree(cache, ignore_errors=True)
    return "refused clearly" if told["exit"] else "answered"


def _assert_clear(told: dict, disk: Path) -> None:
    assert told["exit"] == 1 and "No space left" in told["error"]["message"], told
    assert str(disk) in told["error"]["message"] and "space" in told["error"]["hint"], told
