"""Times `bev`, `look` and `frames` in a rendered room of 64 frames and 200 instances, or in a scene of your own.

    python benchmarks/pictures.py [--scene DIR] [--colour png|jpg] [--keep DIR]

Each call runs in this process, as in the resident one, and includes writing the PNG and the journal.
A first call decodes the frames that it shows; later ones find them in memory.
"""

import argparse
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from theodolite.api import Scene
from theodolite.geometry.boxes import Box, upright_box
from theodolite.geometry.poses import about_up
from theodolite.scene.frames import depth_map
from theodolite.scene.state import Instance, View
from theodolite.scene.store import Draft, load, transact
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.scan import write_scan

FRAMES, INSTANCES, LIMIT_MS, REPEATS = 64, 200, 300, 7
LABELS = ("chair", "book", "potted plant", "cup", "picture", "lamp", "box", "cushion")


def build(folder: Path, ending: str) -> Path:
    write_scan(random_room(3, FRAMES), folder / "scan", noise=1.0)
    for path in (folder / "scan").glob("*.color.png") if ending == "jpg" else ():
        Image.open(path).save(path.with_suffix(".jpg"), quality=92)
        path.unlink()
    Scene(folder / "scene").recon(str(folder / "scan"))
    transact(folder / "scene", crowd, lambda *_: None)
    return folder / "scene"


def crowd(scene: Draft) -> None:
    """Makes instances of random lumps of the cloud, with a mask in up to eight frames each."""
    assert scene.state.cloud
    rng, cloud = np.random.default_rng(0), scene.blobs.array(scene.state.cloud)["xyz"]
    views = [depth_map(scene, number) for number in range(FRAMES)]
    for number, centre in enumerate(rng.choice(cloud[(cloud[:, 2] > 0.1) & (cloud[:, 2] < 1.8)], INSTANCES)):
        points = cloud[Box(centre, rng.uniform(0.15, 0.7, 3), about_up(0)).distance(cloud) == 0]
        sights = {frame: sight for frame, view in enumerate(views) if (sight := view.sight(points)).visible.any()}
        masks = []
        for frame, sight in list(sights.items())[:: max(1, len(sights) // 8)][:8]:
            rows, columns = sight.rows[sight.visible], sight.columns[sight.visible]
            mask = np.zeros(views[frame].depth.shape, bool)
            mask[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] = True
            masks.append(View(frame, scene.blobs.add_array(mask)))
        label, blob = LABELS[number % len(LABELS)], scene.blobs.add_array(points)
        instance = Instance(scene.state.next_name(label), label, "detector", upright_box(points), points=blob)
        scene.state = scene.state.with_instance(replace(instance, views=tuple(masks), frames=tuple(sights)))
    scene.state = replace(scene.state, searched={"chair": tuple(range(FRAMES))})


def measure(folder: Path) -> bool:
    scene, instances = Scene(folder), load(folder).state.instances
    calls = ["bev", "bev --frame 0", "look --view 0", "frames", "frames --view 0"]
    if len(instances) > 1:
        first, second = instances[:2]
        calls += [f"look --at {first.name} --facing {second.name}", f"frames --of {first.name}"]
        calls += [f"frames --of '{first.label}'"]
    print(f"{'call':42}{'first':>8}{'median':>8}{'its CPU':>9}  (ms)")
    scene.run(f"frames --view {len(load(folder).state.frames) - 1}")  # pays for the imports
    slowest = 0.0
    for call in calls:
        walls, cpus = [], []
        for _ in range(REPEATS):
            wall, cpu = time.perf_counter(), time.process_time()
            scene.run(call)
            walls.append(1000 * (time.perf_counter() - wall))
            cpus.append(1000 * (time.process_time() - cpu))
        print(f"{call:42}{walls[0]:8.0f}{statistics.median(walls):8.0f}{statistics.median(cpus):9.0f}")
        slowest = max(slowest, walls[0], statistics.median(walls))
    return slowest < LIMIT_MS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scene", type=Path, help="time this scene instead")
    parser.add_argument("--colour", choices=("png", "jpg"), default="png", help="how the rendered frames are stored")
    parser.add_argument("--keep", type=Path, help="build the scene here and keep it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return int(not measure(options.scene or build(options.keep or Path(scratch), options.colour)))


if __name__ == "__main__":
    sys.exit(main())
