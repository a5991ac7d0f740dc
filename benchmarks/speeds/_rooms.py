"""One rendered room, as scans and scenes of any size. Each is made once a run, however many parts use it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

from theodolite import Scene
from theodolite.geometry.boxes import Box, upright_box
from theodolite.geometry.clouds import thinned
from theodolite.geometry.poses import about_up
from theodolite.scene.frames import depth_map
from theodolite.scene.state import Instance, North, View
from theodolite.scene.store import Draft, load, transact
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.scan import write_scan

SEED, MOST_FRAMES = 7341, 160
SMALL, LARGE = (8, 20), (64, 200)  # frames and instances
LABELS = ("chair", "couch", "tv", "bed", "book", "cup", "vase", "sink", "oven", "bench")

_kept = cache(TemporaryDirectory)


@cache
def scan(frames: int) -> Path:
    """Posed RGB-D at 640x480 with a Kinect's noise, evenly spread along one walk round the room."""
    folder = Path(_kept().name, f"scan-{frames}")
    if frames == MOST_FRAMES:
        write_scan(random_room(SEED, frames), folder, noise=1.0)
        return folder
    shutil.copytree(whole := scan(MOST_FRAMES), folder, ignore=shutil.ignore_patterns("frame-*"))
    for number in range(frames):
        for path in whole.glob(f"frame-{number * MOST_FRAMES // frames:06d}.*"):
            (folder / f"frame-{number:06d}{''.join(path.suffixes)}").hardlink_to(path)
    return folder


@contextmanager
def detr(*, afresh: bool = False) -> Iterator[None]:
    """Searches use DETR and SAM 2.1, with a cache that outlasts the part."""
    folder = Path(_kept().name, "cache")
    if afresh and folder.exists():
        shutil.rmtree(folder)
    with mock.patch.dict(os.environ, THEO_DETECTOR="detr", THEO_CACHE=str(folder), THEO_RESIDENT="1"):
        yield


def scene(folder: Path, frames: int, instances: int) -> Scene:
    """A copy of one's own. After its frames comes a photo that could not be placed."""
    return Scene(shutil.copytree(_crowded(frames, instances), folder))


def floor(scene: Scene) -> str:
    """A point of bare floor in the first frame, as `--point` takes it."""
    view = depth_map(Draft(scene.folder, load(scene.folder)), 0)
    bare = np.argwhere((np.abs(view.point_map()[..., 2]) < 0.005) & (view.depth > 0))
    row, column = bare[-len(bare) // 4]
    return f"f0:{column},{row}"


@cache
def _crowded(frames: int, instances: int) -> Path:
    built = Scene(Path(_kept().name, f"scene-{frames}-{instances}"))
    built.recon(str(scan(frames)))
    transact(built.folder, lambda draft: _crowd(draft, instances), lambda *_: None)
    return built.folder


def _crowd(draft: Draft, count: int) -> None:
    """Makes instances of random lumps of the cloud. Many overlap a neighbour, which is the hard case for a gap."""
    state, rng = draft.state, np.random.default_rng(0)
    cloud = draft.blobs.array(state.cloud)["xyz"]
    cloud = cloud[(cloud[:, 2] > 0.1) & (cloud[:, 2] < 1.8)]
    maps = [depth_map(draft, number) for number in range(len(state.frames))]
    while len(state.instances) < count:
        lump = Box(rng.choice(cloud), rng.uniform(0.3, 1.2, 3), about_up(0))
        points = thinned(cloud[lump.distance(cloud) == 0], 0.01, 2500)
        sights = {frame: sight for frame, view in enumerate(maps) if (sight := view.sight(points)).visible.sum() > 50}
        if len(sights) < 2:
            continue
        views = []
        for frame, sight in list(sights.items())[:: max(1, len(sights) // 8)][:8]:
            rows, columns = sight.rows[sight.visible], sight.columns[sight.visible]
            mask = np.zeros(maps[frame].depth.shape, bool)
            mask[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] = True
            views.append(View(frame, draft.blobs.add_array(mask)))
        label = LABELS[len(state.instances) % len(LABELS)]
        instance = Instance(state.next_name(label), label, "detector", upright_box(points), kind=label)
        seen = {"points": draft.blobs.add_array(points), "views": tuple(views), "frames": tuple(sights)}
        state = state.with_instance(replace(instance, **seen))
    photo = replace(state.frames[0], file="photo.png", world_from_camera=None, depth=None, group=None)
    searched, north = dict.fromkeys(LABELS, tuple(range(len(maps)))), North((0.0, 1.0), "+y is north", 1.0, 0)
    draft.state = replace(state, frames=(*state.frames, photo), searched=searched, north=north)
