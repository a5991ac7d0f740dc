"""Depth Anything 3, on random weights, which cost what the released ones do.

Both sides start from JPEG files, with the weights loaded. The makers' code is its `inference`, with the metric network
joined on by its nested class, and then its own unprojection. Random weights give no room to level or fuse, so after
each pass of ours has run, its result is replaced by the stand-in's.
"""

import gc
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

import da3_reference
from stand_in import StandIn

from speeds import Row
from speeds._networks import ON_GPU, WHERE, Cost, cost, scan
from theodolite import Scene
from theodolite.capture.discover import read_capture
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception import networks
from theodolite.perception.reconstruct import decoding, fusion
from theodolite.perception.reconstruct.da3 import backend, metric, network, passes
from theodolite.perception.reconstruct.da3.presets import Preset, preset_named
from theodolite.scene.store import Draft, load


def theirs(preset: Preset, files: list[Path], scratch: Path) -> Cost:
    names = dict.fromkeys((preset.geometry.checkpoint, preset.metric.checkpoint))
    halves = [da3_reference.saved(name, scratch / "weights", networks.device()) for name in names]
    model = da3_reference.nested(*halves) if halves[1:] else halves[0]
    unproject = da3_reference.unprojection()

    def run(some: list[Path]) -> None:
        found = da3_reference.infer(model, list(map(str, some)), preset.side, autocast=ON_GPU)
        unproject(found.depth, found.intrinsics, found.extrinsics, found.processed_images, found.conf, 0.0)

    run(files[:1])
    return cost(lambda _: run(files), scratch)


def fused(photos: Path, name: str, folder: Path) -> None:
    """As far as the makers' goes: a coloured cloud in metres."""
    capture = read_capture([photos], None)
    _, sources = decoding.decode(capture, capture.shots, Draft(folder, load(folder)).blobs)
    found = backend.estimate(sources, name, lambda _: None)
    (group,) = found.groups
    metres, _ = metric.model_scale(found.gauge, group)
    maps = [DepthMap(one.depth, one.camera, one.world_from_camera, one.trust.roughness) for one in group.values()]
    colours = [decoding.resized(sources[frame].colour, one.depth.shape) for frame, one in group.items()]
    fusion.fuse(maps, colours, fusion.CELL_M / metres)


@contextmanager
def stood_in(stand_in: StandIn, really: bool) -> Iterator[None]:
    """The stand-in's answers are worked out once, in a run that is not timed."""

    def replaced(name: str) -> Callable:
        real, answers = getattr(passes, name), vars(stand_in).setdefault(f"answers_of_{name}", {})

        def run(model, pictures, *rest):
            if really:
                real(model, pictures, *rest)
            if (key := pictures[len(pictures) // 2].tobytes()) not in answers:
                answers[key] = getattr(stand_in, name)(model, pictures, *rest)
            return answers[key]

        return run

    with mock.patch.multiple(passes, run_geometry=replaced("run_geometry"), run_metric=replaced("run_metric")):
        yield


def compared(name: str, scratch: Path, *, by_stages: bool = True) -> Iterator[Row]:
    os.environ["THEO_WEIGHTS"] = str(scratch / "weights")
    (photos := scratch / "photos").mkdir()
    files = [Path(shutil.copy(path, photos)) for path in sorted(scan().glob("*.jpg"))[:: 1 if ON_GPU else 2]]
    stand_in, preset = StandIn(scan()), preset_named(name)
    baseline = theirs(preset, files, scratch)
    gc.collect()
    for model in (preset.geometry, preset.metric):
        network.run(model, [stand_in.truths[0].colour[:28, :28].copy()], None)
    works = {"to a fused cloud": partial(fused, photos, name)} if by_stages else {}
    works["the whole `recon`"] = lambda folder: Scene(folder / "scene").recon(str(photos), preset=name)
    for stage, work in works.items():
        with stood_in(stand_in, really=False):
            cost(work, scratch)
        with stood_in(stand_in, really=True):
            ours = cost(work, scratch)
        title = f"DA3 `{name}`, {len(files)} frames, {WHERE}: {stage}"
        yield Row(title, ours.seconds, baseline.seconds, "The makers'", faster=2)
    if ON_GPU:
        yield Row("The same, peak GPU memory", ours.gpu_gb, baseline.gpu_gb, "The makers'", faster=2, unit="GB")
    network.load.cache_clear()


rows = partial(compared, "default")
