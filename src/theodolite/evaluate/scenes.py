"""Frames are built into a scene once, in the cache. Each question gets a copy that no other has touched."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

import theodolite
from theodolite.api import Scene
from theodolite.capture.discover import read_capture, unpack
from theodolite.capture.finding import PACKED_ENDINGS
from theodolite.errors import InputError
from theodolite.evaluate.items import Medium
from theodolite.evaluate.store import RunFolder
from theodolite.files import cache_folder
from theodolite.perception.cache import forget_oldest, mark_used
from theodolite.perception.reconstruct import decoding
from theodolite.scene import manifest, store
from theodolite.scene.blobs import NAME, Blobs
from theodolite.scene.state import Frame
from theodolite.toolkit.calls import to_argv
from theodolite.toolkit.commands.recon import asked_backend, available_backend, method_name
from theodolite.toolkit.table import COMMANDS

MOST_BYTES = 16 << 30
_SPARED_S = 3 * 3600  # longer than an episode, whose scene links into the cache
_SWEPT_EVERY = 8  # scenes, on average
_FRAMES_ONLY = "frames only"


def built(media: Sequence[Medium], flags: dict[str, Any], run: RunFolder, measured: bool) -> Path:
    """The folder of a scene of these inputs, which must not be changed. `flags` are those of `recon`."""
    if len(media) == 1 and (media[0].path / "scene.json").is_file():
        return media[0].path
    method = _method(media, flags, run) if measured and media else _FRAMES_ONLY
    made_from = (theodolite.__version__, manifest.FORMAT, method, flags["max_frames"], flags["intrinsics"])
    name = hashlib.sha256(repr((made_from, list(map(_digest, media)))).encode()).hexdigest()[:32]
    folder = cache_folder() / "scenes" / name
    mark_used(folder)
    if not _is_whole(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not int(name, 16) % _SWEPT_EVERY:
            forget_oldest(folder.parent, MOST_BYTES, _SPARED_S)
        with FileLock(folder / "building.lock"):
            if not _is_whole(folder):
                _build(folder, media, method, flags)
    return folder


def copy_scene(source: Path, folder: Path) -> None:
    """Blobs never change, so links stand for them. The journal and the history stay behind."""
    if source.is_relative_to(cache_folder()):
        mark_used(source)
    (folder / "blobs").mkdir(parents=True)
    for blob in (source / "blobs").glob("*"):
        (folder / "blobs" / blob.name).symlink_to(blob.absolute())
    shutil.copyfile(source / "scene.json", folder / "scene.json")


def _is_whole(folder: Path) -> bool:
    """Nothing changes such a scene, so its one file of history is a second copy of its state."""
    try:
        text = (folder / "scene.json").read_bytes()
        if text != (folder / "history" / "000001.json").read_bytes() or not store.load(folder).revision:
            return False
    except (OSError, InputError):
        return False
    return Blobs(folder / "blobs").intact(NAME.findall(text.decode()))


def _method(media: Sequence[Medium], flags: dict[str, Any], run: RunFolder) -> str:
    """As a scene's `made_by`. `auto` keeps to what it first came to in this run, whatever has been installed since."""
    backend = asked_backend(flags["backend"], flags["preset"])
    if backend == "sensor" or (backend == "auto" and _has_depth(media, flags)):
        return "sensor"
    if backend == "auto" and (pinned := run.perception().get("back end")):
        return str(pinned)
    method = method_name(available_backend(backend, flags["preset"])[0], flags["preset"])
    run.pin("back end", method)
    return method


def _has_depth(media: Sequence[Medium], flags: dict[str, Any]) -> bool:
    return (
        len(media) == 1
        and (_is_capture(media[0]) or (not media[0].member and media[0].path.suffix.lower() in PACKED_ENDINGS))
        and any(shot.depth for shot in read_capture([media[0].path], flags["intrinsics"]).shots)
    )


def _is_capture(medium: Medium) -> bool:
    return medium.path.is_dir() or medium.path.suffix.lower() == ".json"


def _digest(medium: Medium) -> object:
    if not _is_capture(medium):
        return hashlib.sha256(medium.read()).hexdigest()
    top = medium.path if medium.path.is_dir() else medium.path.parent
    files = sorted(Path(folder, name) for folder, _, names in os.walk(top, followlinks=True) for name in names)
    return str(medium.path), [
        (str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()
    ]


def _build(folder: Path, media: Sequence[Medium], method: str, flags: dict[str, Any]) -> None:
    for left in ("scene.json", "journal.jsonl"):
        (folder / left).unlink(missing_ok=True)
    shutil.rmtree(inputs := folder / "inputs", ignore_errors=True)
    inputs.mkdir()
    try:
        paths = [_unnamed(medium, inputs / f"input-{number}") for number, medium in enumerate(media)]
        if method == _FRAMES_ONLY:
            store.transact(folder, lambda draft: _add_frames(draft, paths, flags, inputs), lambda *_: None)
        else:
            Scene(folder).run(to_argv(COMMANDS["recon"], flags | {"inputs": paths, "backend": method.split()[0]}))
    finally:
        shutil.rmtree(inputs)


def _unnamed(medium: Medium, stem: Path) -> Path:
    """The file under a name that tells nothing. A capture needs its names, which the episode withholds."""
    if _is_capture(medium):
        return medium.path
    path = stem.with_suffix(Path(medium.name).suffix)
    if medium.member:
        path.write_bytes(medium.read())
    else:
        path.symlink_to(medium.path)
    return path


def _add_frames(draft: store.Draft, paths: list[Path], flags: dict[str, Any], scratch: Path) -> None:
    """The frames that `recon` would keep, for a model that is given no tools to use their geometry."""
    frames: list[Frame] = []
    if paths:
        capture = read_capture(paths, flags["intrinsics"], scratch=scratch, max_frames=flags["max_frames"])
        shots = unpack(capture, decoding.choose_shots(capture, flags["max_frames"]))
        frames, _ = decoding.decode(capture, shots, draft.blobs)
    draft.state = replace(draft.state, frames=tuple(frames))
