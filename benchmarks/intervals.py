"""How often the 90% intervals hold the truth, over seeded random rooms with noise in depth, pose and scale.

    python benchmarks/intervals.py [--seeds 400 430] [--models] [--backend sfm --frames 36] [--scans DIR]

Each object is named by one box. Every second room is scanned in part, so that sides stay unseen. Masks come from the
renderer unless --models is given. A reading that says "at least" holds if the truth is no smaller, less its interval.
From colour alone, the distance between two cameras is stated.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from oracle import Oracle
from stand_in import StandIn

from theodolite import Scene
from theodolite.errors import EvidenceError
from theodolite.geometry.poses import unit
from theodolite.synthetic.model import Thing
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.scan import write_scan
from theodolite.toolkit.reading import Row

SCALE_SPREAD = 0.009
FRAMES, PARTIAL_FRAMES = 14, 5


class Trial(NamedTuple):
    field: str
    what: str
    error: float
    plus_minus: float
    at_least: bool

    @property
    def holds(self) -> bool:
        return self.error <= self.plus_minus and (self.at_least or -self.error <= self.plus_minus)


def scanned_room(seed: int, scan: Path, width: int = 640, frames: int = FRAMES) -> Oracle:
    room = random_room(seed, frames)
    room = replace(room, cameras=room.cameras[: PARTIAL_FRAMES * frames // FRAMES]) if seed % 2 else room
    ids = scan.with_suffix(".npz")
    if not ids.exists():
        scale = 1 + SCALE_SPREAD * np.random.default_rng([seed, 1]).standard_normal()
        views = write_scan(room, scan, width=width, noise=1, scale=scale, seed=seed)
        np.savez_compressed(ids, *(view.ids for view in views))
    return Oracle(room, scan, list(np.load(ids).values()))


def trials(
    oracle: Oracle, scan: Path, folder: Path, real_models: bool = False, backend: str = "sensor"
) -> Iterator[Trial]:
    scene, things = Scene(folder), {}
    with StandIn(scan).installed() if backend == "stand-in" else nullcontext():
        built = scene.recon(str(scan), backend=backend.replace("stand-in", "da3"))
    if backend != "sensor" and not _state_a_length(scene, built.rows, oracle.room.cameras):
        return
    with nullcontext() if real_models else oracle.installed():
        for number in oracle.shown():
            name = f"{oracle.room.things[number].label.replace(' ', '_')}_{number}"
            try:
                scene.segment(name=name, box=oracle.box(number))
                things[name] = oracle.room.things[number]
            except EvidenceError:
                continue
    for name, thing in things.items():
        length, width, height = thing.size
        yield from _against(scene, ["size", "--of", name], length_m=length, width_m=width, height_m=height)
        yield from _against(scene, ["elevation", "--of", name], top_m=thing.top)
    for a, b in combinations(things, 2):
        centre = np.linalg.norm(things[a].centre - things[b].centre)
        gap = true_gap(things[a], things[b])
        yield from _against(scene, ["distance", "--a", a, "--b", b], centre_m=centre, gap_m=gap)


def _state_a_length(scene: Scene, rows: list[Row], cameras: list) -> bool:
    """How far apart the two furthest cameras of the largest group are."""
    placed = [number for number, row in enumerate(rows) if row["group"] == 0]
    apart = {(a, b): np.linalg.norm(cameras[a][:3, 3] - cameras[b][:3, 3]) for a, b in combinations(placed, 2)}
    with suppress(EvidenceError):
        if ends := max(apart, key=apart.get, default=None):
            return bool(scene.distance(a=f"camera:f{ends[0]}", b=f"camera:f{ends[1]}", known=f"{apart[ends]:.3f}"))
    return False


def _against(scene: Scene, call: list[str], **truths: float) -> Iterator[Trial]:
    """Nothing if the toolkit refuses, or has no scale there."""
    with suppress(EvidenceError):
        row, what = scene.run(call).rows[0], " to ".join(call[2::2])
        for field, true in truths.items():
            if row[field] is not None:
                yield Trial(field, what, row[field] - true, row["plus_minus"][field], field in row.get("at_least", ()))


def true_gap(a: Thing, b: Thing) -> float:
    """Parts are convex, so two are as far apart as the widest slab that fits between them."""
    spread = np.random.default_rng(0).standard_normal((1500, 3))
    ways = unit(spread)
    on_a, on_b = ([part.reach(sign * ways) for part in thing.parts] for thing, sign in ((a, 1), (b, -1)))
    slabs = {(i, j): -on_a[i] - on_b[j] for i, j in product(range(len(on_a)), range(len(on_b)))}
    gap = np.inf
    for i, j in sorted(slabs, key=lambda pair: slabs[pair].max()):
        if slabs[i, j].max() >= gap:
            break
        way = ways[np.argmax(slabs[i, j])]
        for radius in 0.1 / 2.5 ** np.arange(6):
            near = unit(np.vstack([way, way + radius * spread[:200]]))
            widths = -a.parts[i].reach(near) - b.parts[j].reach(-near)
            way = near[np.argmax(widths)]
        gap = min(gap, widths.max())
    return max(0.0, float(gap))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs=2, default=(400, 430), metavar=("FIRST", "END"))
    parser.add_argument("--models", action="store_true", help="mask with the real masker")
    parser.add_argument("--backend", choices=("sensor", "sfm", "stand-in"), default="sensor")
    parser.add_argument("--frames", type=int, default=FRAMES, help="in a whole scan")
    parser.add_argument("--scans", type=Path, help="keep the rendered scans here, to use again")
    parser.add_argument("--misses", action="store_true", help="list the readings that are off by twice their interval")
    arguments, found = parser.parse_args(), defaultdict(list)
    for seed in range(*arguments.seeds):
        with tempfile.TemporaryDirectory() as scratch:
            scan = (arguments.scans or Path(scratch)) / f"scan{seed}-{arguments.frames}"
            oracle = scanned_room(seed, scan, frames=arguments.frames)
            for trial in trials(oracle, scan, Path(scratch, "scene"), arguments.models, arguments.backend):
                found[trial.field].append(trial)
                if arguments.misses and not trial._replace(error=trial.error / 2).holds:
                    print(f"{seed} {trial.what} {trial.field} {trial.error:+.3f} ±{trial.plus_minus:.3f}")
    print("field          n  holds  median error  median half-width  mean error")
    found["all"] = [trial for some in found.values() for trial in some]
    for field, some in found.items():
        errors, widths, holds = np.transpose([(trial.error, trial.plus_minus, trial.holds) for trial in some])
        medians = f"{np.median(np.abs(errors)):12.3f}  {np.median(widths):17.3f}  {errors.mean():+10.3f}"
        print(f"{field:10} {len(some):5}  {holds.mean():5.1%}  {medians}")


if __name__ == "__main__":
    main()
