"""Ten times the frames, points or instances, through Python. Memory is the peak that Python and NumPy hold."""

import shutil
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
from PIL import Image

from speeds import Row, _rooms, seconds
from speeds._calls import PICTURES, READOUTS
from theodolite import Scene
from theodolite.scene.store import Draft, transact

WITHIN = 12
FEW = _rooms.MOST_FRAMES // 10


def rows(scratch: Path) -> Iterator[Row]:
    def recon(scan: Path, most: int | None = None) -> Callable[[], object]:
        return lambda: Scene(mkdtemp(dir=scratch)).recon(str(scan), max_frames=most)

    few, many, usual = (_rooms.scan(frames) for frames in (FEW, 10 * FEW, 64))
    recon(few)()
    yield from _compared("`recon`, ten times the frames, all kept", recon(many, 10 * FEW), recon(few), f"{FEW} frames")
    yield from _compared("`recon`, ten times the frames, 64 kept", recon(_repeated(usual, scratch)), recon(usual), "64")
    yield from _compared("`recon`, ten times the pixels", recon(_enlarged(few, scratch)), recon(few), "640x480")

    frames, instances = _rooms.LARGE
    large, thin = (_rooms.scene(scratch / name, frames, instances) for name in ("large", "thin"))
    transact(thin.folder, _thin_out, lambda *_: None)
    lines = [line.split() for line in (*READOUTS, *PICTURES)] + [["export", str(scratch / "room.glb")]]
    yield from _steepest("points", large, thin, lines)
    yield from _steepest("instances", large, _rooms.scene(scratch / "sparse", frames, instances // 10), lines)

    frames, instances = _rooms.SMALL
    scenes = [_rooms.scene(scratch / str(count), frames, count) for count in (instances // 10, instances)]
    less, more = (seconds(partial(scene.floor, point=_rooms.floor(scene)), 3) for scene in scenes)
    yield Row(
        f"Ten times the instances: `floor`, which measures all {instances} again", more, less, "a tenth", within=WITHIN
    )


def _compared(work: str, large: Callable[[], object], small: Callable[[], object], against: str) -> Iterator[Row]:
    yield Row(work, seconds(large, 3), seconds(small, 3), against, within=WITHIN)
    yield Row("The same, memory", _peak_mb(large), _peak_mb(small), against, within=WITHIN, unit="MB")


def _steepest(what: str, large: Scene, small: Scene, lines: Sequence[list[str]]) -> Iterator[Row]:
    line = max(lines, key=lambda line: seconds(partial(large.run, line), 3) / seconds(partial(small.run, line), 3))
    shown = " ".join(Path(word).name for word in line)
    work = f"Ten times the {what}, the readout, picture or export that grows most: `{shown}`"
    yield from _compared(work, partial(large.run, line), partial(small.run, line), "a tenth")


def _peak_mb(work: Callable[[], object]) -> float:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def _repeated(scan: Path, scratch: Path) -> Path:
    """Each frame ten times, as from a camera ten times as fast."""
    folder = shutil.copytree(scan, scratch / "long", ignore=shutil.ignore_patterns("frame-*"))
    for path in scan.glob("frame-*"):
        for digit in range(10):
            (folder / f"frame-{path.name[7:12]}{digit}{''.join(path.suffixes)}").symlink_to(path)
    return folder


def _enlarged(scan: Path, scratch: Path) -> Path:
    folder, size = shutil.copytree(scan, scratch / "enlarged"), (2024, 1518)
    for path in folder.glob("*.png"):
        smoothing = Image.Resampling.NEAREST if "depth" in path.name else Image.Resampling.BILINEAR
        Image.open(path).resize(size, smoothing).save(path, compress_level=1)
    zoom, intrinsics = size[0] / 640, folder / "camera-intrinsics.txt"
    np.savetxt(intrinsics, [[zoom, 0, (zoom - 1) / 2], [0, zoom, (zoom - 1) / 2], [0, 0, 1]] @ np.loadtxt(intrinsics))
    return folder


def _thin_out(draft: Draft) -> None:
    """Leaves a tenth of the points of the cloud and of each instance."""

    def tenth(blob: str) -> str:
        return draft.blobs.add_array(draft.blobs.array(blob)[::10])

    instances = tuple(replace(one, points=tenth(one.points)) for one in draft.state.instances)
    draft.state = replace(draft.state, cloud=tenth(draft.state.cloud), instances=instances)
