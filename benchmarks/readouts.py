"""The work of each readout in a scene of 64 frames and 200 instances of 2,500 points each.

Work is this process's CPU time for a whole call: parsing, the reading, its words and its line in the journal. The
scene and its points are in memory, as they are in the resident process from the second call on.

    python benchmarks/readouts.py
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")  # idle threads of the linear algebra library would count as work

import numpy as np

from theodolite import Scene
from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import about_up, looking
from theodolite.perception.segment.vocabulary import CLASSES
from theodolite.scene import store
from theodolite.scene.doubt import Doubt
from theodolite.scene.state import Frame, Ground, Instance, North, Scale, SceneState

FRAMES, INSTANCES, POINTS, CALLS, NEEDED_MS = 64, 200, 2500, 100, 10.0
LABELS = ("chair", "couch", "tv", "bed", "book", "cup", "vase", "sink", "oven", "bench")
CAMERA = Camera(640, 480, 525, 525, 319.5, 239.5)
# a, b and c are instances; `near` is a's nearest neighbour; f and g are frames, and f shows a.
READOUTS = (
    "distance --a {a} --b {b}",
    "distance --a {a} --b {near}",
    "distance --a {a} --b chair",
    "distance --a {a} --b chair couch tv bed",
    "distance --a {a} --b chair --each",
    "distance --a f{f}:40%,50% --b f{g}:60%,50%",
    "side --at {a} --facing {b} --of {c}",
    "side --view {f} --of {a} {b} --relative-to {c}",
    "depth --view {f} --of {a} {b}",
    "size --of {a}",
    "size --of f{f}:{a}",
    "elevation --of {a} {b}",
    "count --of chair",
    "order --of chair couch tv bed",
    "motion --of camera:f{f} camera:f{g}",
    "compass --query {a}->{b}",
    "project --of {a} --view {f}",
    "route --at {a} --facing {b} --via {b} {c}",
    "list-instance",
)
SHOWN = {"a": "A", "b": "B", "c": "C", "near": "NEIGHBOUR", "f": 0, "g": 1}


def on_surface(box: Box, rng: np.random.Generator) -> Array:
    local = rng.uniform(-0.5, 0.5, (POINTS, 3))
    local[np.arange(POINTS), rng.integers(3, size=POINTS)] = rng.choice([-0.5, 0.5], POINTS)
    return (box.centre + (local * box.size) @ box.axes.T).astype(np.float32)


def furnish(draft: store.Draft, rng: np.random.Generator) -> None:
    """A floor of 12 by 12 m, so crowded that most things overlap a neighbour, which is the hard case for a gap."""
    frames = []
    for number in range(FRAMES):
        out = about_up(2 * np.pi * number / FRAMES)[:, 0]
        pose = looking(6 * out + [0, 0, 1.5], -out - [0, 0, 0.3])
        depth = draft.blobs.add_array(rng.integers(4000, 4020, (CAMERA.height, CAMERA.width), dtype=np.uint16))
        frames.append(Frame(f"{number}.png", "", CAMERA.width, CAMERA.height, number / 2, CAMERA, pose, depth, 0))
    ground, scale = Ground(np.eye(4), "seen", 0.3, 0.01), Scale("sensor", 0.01, "sensor", 0.01)
    state = SceneState(tuple(frames), (0,), None, ground, scale, North((0.0, 1.0), "+y is north", 1.0, 0))
    for number in range(INSTANCES):
        label, size = LABELS[number % len(LABELS)], rng.uniform(0.2, 1.6, 3)
        box = Box(np.append(rng.uniform(-6, 6, 2), size[2] / 2), size, about_up(rng.uniform(0, np.pi)))
        points, shown = draft.blobs.add_array(on_surface(box, rng)), tuple(range(number % 4, FRAMES, 4))
        instance = Instance(state.next_name(label), label, "detector", box, points=points, frames=shown)
        state = state.with_instance(replace(instance, doubt=Doubt(0.01, (0.02,) * 6)))
    draft.state = replace(state, searched=dict.fromkeys(CLASSES, (0,)))


def arguments(instances: tuple[Instance, ...], rng: np.random.Generator) -> dict[str, object]:
    a, b, c = (instances[i] for i in rng.choice(len(instances), 3, replace=False))
    near = sorted(instances, key=lambda other: np.linalg.norm(other.box.centre - a.box.centre))[1]
    return {"a": a.name, "b": b.name, "c": c.name, "near": near.name, "f": rng.choice(a.frames), "g": rng.integers(64)}


def work_ms(scene: Scene, line: str) -> float:
    scene.run(line)
    start = time.process_time()
    str(scene.run(line))
    return 1000 * (time.process_time() - start)


def main() -> int:
    rng, worst = np.random.default_rng(0), 0.0
    print(f"| Readout | Median of {CALLS} (ms) | 95th percentile (ms) |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        store.transact(Path(folder), lambda draft: furnish(draft, rng), lambda *_: None)
        choices = [arguments(store.load(Path(folder)).state.instances, rng) for _ in range(CALLS)]
        for readout in READOUTS:
            times = [work_ms(Scene(folder), readout.format(**choice)) for choice in choices]
            median, slow = np.percentile(times, [50, 95])
            print(f"| `{readout.format(**SHOWN)}` | {median:.1f} | {slow:.1f} |")
            worst = max(worst, slow)
    print(f"\nThe slowest takes {worst:.1f} ms at the 95th percentile; under {NEEDED_MS:g} is needed.")
    return int(worst >= NEEDED_MS)


if __name__ == "__main__":
    sys.exit(main())
