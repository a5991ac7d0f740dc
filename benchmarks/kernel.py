"""How soon the confined kernel is ready, what a cell costs beyond its own work, and how true a Track's masks are.

Ready is from the start of the process to the end of a first cell. The scene is the rendered demo room, with the
renderer's masks in place of the models'. No language model is asked.

    python benchmarks/kernel.py
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil
from oracle import Oracle

from theodolite import Scene
from theodolite.agents.gate import Gate
from theodolite.agents.harnesses.kernel import perceiving
from theodolite.agents.harnesses.kernel.jupyter import Kernel
from theodolite.agents.harnesses.kernel.offer import Offer
from theodolite.agents.harnesses.kernel.services import Services
from theodolite.agents.harnesses.led import Brief
from theodolite.agents.limits import Budget
from theodolite.agents.run import Run
from theodolite.agents.sandbox.workspace import workspace
from theodolite.agents.settings import Settings
from theodolite.agents.trajectory import Trajectory
from theodolite.errors import TheoError
from theodolite.scene import store
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import write_scan
from theodolite.toolkit.checking.question import Question

STARTS, CELLS = 5, 100
VARIABLES = "world = tools.reconstruct()\nglobals().update({f'v{n}': np.ones((480, 640, 3)) for n in range(20)})"


@contextmanager
def kernels(scene: Scene, folder: Path) -> Iterator[Callable[[], Kernel]]:
    trajectory = Trajectory(folder / "trajectory.json", "?", "kernel", None)
    run = Run(Question.read("?"), scene.run, trajectory, lambda *_: None, scene.folder)
    budget, offer = Budget(Settings(), trajectory.usage), Offer((), True)
    brief = Brief(run, Gate(run, (), budget), None, budget, "")
    with workspace(run, brief.gate, confined=True, service=Services(brief, offer, None).serve) as place:
        yield lambda: Kernel(place, offer.setup(store.load(scene.folder).state), 4_000_000_000)


def cpu_seconds() -> float:
    """Of this process and of the kernel."""
    threads = (task for one in psutil.Process().children(True) for task in Path(f"/proc/{one.pid}/task").iterdir())
    return time.process_time() + sum(int((task / "schedstat").read_text().split()[0]) for task in threads) / 1e9


def timed(kernel: Kernel, code: str, since: tuple[float, float] | None = None) -> np.ndarray:
    cpu, wall = since or (cpu_seconds(), time.perf_counter())
    cell = kernel.run(code, 60)
    wall = time.perf_counter() - wall
    assert cell.status == "ok", cell.error
    return 1000 * np.array([wall, cpu_seconds() - cpu])


def report(what: str, times: list[np.ndarray]) -> None:
    (wall, cpu), slow = np.median(times, axis=0), np.percentile(times, 90, axis=0)[0]
    print(f"{what:44}{wall:8.1f}{slow:8.1f}{cpu:8.1f}")


def speed(start: Callable[[], Kernel]) -> None:
    print(f"Milliseconds, at a load of {os.getloadavg()[0]:.1f}".ljust(44) + "  median     90%     CPU")
    starts = []
    for _ in range(STARTS):
        since = cpu_seconds(), time.perf_counter()
        with closing(start()) as kernel:
            starts.append(timed(kernel, "len(frames)", since))
    report("Ready", starts)
    with closing(start()) as kernel:
        kernel.run("0", 60)
        report("A cell, x = 1", [timed(kernel, "x = 1") for _ in range(CELLS)])
        report("tools.reconstruct()", [timed(kernel, "_ = tools.reconstruct()") for _ in range(10)])
        kernel.run(VARIABLES, 60)
        report("A cell, beside a world and 20 point maps", [timed(kernel, "x = 1") for _ in range(CELLS)])
        report("A cell that makes one readout", [timed(kernel, "_ = scene.list_instance()") for _ in range(CELLS)])
        report("The first plot", [timed(kernel, "plt.plot([1, 2])")])


def masks(scene: Scene, oracle: Oracle) -> None:
    scores: dict[bool, list[float]] = {False: [], True: []}
    for thing in oracle.shown():
        try:
            scene.segment(name="it", box=oracle.box(thing))
        except TheoError:
            continue
        (told,), arrays = perceiving.masks(scene.folder, ["it"], None)
        for number in told["frames"]:
            mask, truth = arrays[f"0-{number}"], oracle.ids[number] == thing
            scores[number in told["carried"]].append((mask & truth).sum() / (mask | truth).sum())
        scene.undo()
    for carried, name in ((False, "stored"), (True, "carried by depth")):
        median, low = np.percentile(scores[carried], [50, 10])
        print(f"{len(scores[carried])} masks {name}: IoU {median:.2f} at the median, {low:.2f} at the worst tenth")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, room = Path(name), demo_room()
        oracle = Oracle(room, folder / "scan", [view.ids for view in write_scan(room, folder / "scan", noise=1)])
        scene = Scene(folder / "scene")
        print(f"{len(scene.recon(str(folder / 'scan')).rows)} frames of 640 by 480")
        with oracle.installed(), kernels(scene, folder) as start:
            speed(start)
            masks(scene, oracle)


if __name__ == "__main__":
    main()
