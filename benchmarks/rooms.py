"""Checks the intervals of `room` on seeded random rooms, and times `room`, `route` and the survey.

Depth and poses have a Kinect's noise. Each scan is scored with the scale exact, against the interval less the scale's
share, and with the scale off as its stated error allows, against the whole interval.

    python benchmarks/rooms.py --rooms 70
"""

import argparse
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely
from scipy.stats import norm

from theodolite import Scene
from theodolite.errors import EvidenceError
from theodolite.geometry.boxes import Box
from theodolite.geometry.poses import about_up, invert, transform
from theodolite.perception.plan.survey import survey
from theodolite.perception.reconstruct.sensor import SENSOR_SCALE
from theodolite.scene import store
from theodolite.scene.state import Instance
from theodolite.synthetic.materials import Material
from theodolite.synthetic.model import Room
from theodolite.synthetic.parts import Part, box
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.scan import write_scan
from theodolite.synthetic.walk import held

SHAPES = ("rectangle", "L", "slanted", "doorway", "cupboards", "pier", "kitchen")
# The sensor's error of scale, at evenly spread quantiles.
SCALES = norm.ppf((np.arange(50) + 0.5) / 50, 1, SENSOR_SCALE.error / 1.645)
PLASTER, TIMBER = Material((220, 216, 205)), Material((130, 90, 60))


@dataclass(frozen=True)
class Case:
    room: Room
    floor: shapely.Polygon


def walls_along(corners: list[tuple[float, float]], bottom: float, top: float) -> list[Part]:
    """Slabs to the right of the line through the corners."""
    parts = []
    for start, end in pairwise(np.array(corners)):
        (x, y), length = end - start, np.linalg.norm(end - start)
        middle = (start + end) / 2 + np.array([y, -x]) * 0.05 / length
        yaw = np.degrees(np.arctan2(y, x))
        parts.append(box((*middle, (bottom + top) / 2), (length, 0.1, top - bottom), PLASTER, yaw=yaw))
    return parts


def make_case(shape: str, seed: int, frames: int = 24) -> Case:
    """A furnished random room whose wall at x = 0 is rebuilt in this shape, and a walk that looks all round it."""
    rng, room = np.random.default_rng([seed, 1]), random_room(seed)
    (x, y), height, extra = room.size, room.height, []
    west, deep, split = [(0, y), (0, 0)], rng.uniform(1.2, 3), rng.uniform(0.35, 0.65) * y
    if shape == "L":
        west = [(0, y), (0, split), (-deep, split), (-deep, 0)]
    elif shape == "pier":
        out, half = rng.uniform(0.25, 0.7), rng.uniform(0.4, 1.2)
        west = [(0, y), (0, split + half), (out, split + half), (out, split - half), (0, split - half), (0, 0)]
    elif shape == "slanted":
        west = [(0, y), (-deep, 0)]
    floor = shapely.Polygon([*west, (x, 0), (x, y)])
    ring = list(floor.exterior.coords)
    if shape == "doorway":
        door = rng.uniform(0.3, y - 1.2)
        ring = [(0, door), *ring[1:], (0, door + 0.9)]
        extra = walls_along([ring[-1], ring[0]], 2.05, height)
        extra += walls_along([(-0.1, y), (-deep - 1, y), (-deep - 1, 0), (-0.1, 0)], 0, height)
    elif shape == "cupboards":
        for centre, longest in (((0.3, split), 3.4), ((x - 0.3, y - 1), 2)):
            tall = rng.uniform(1.8, 2.3)
            extra.append(box((*centre, tall / 2), (0.6, rng.uniform(0.8, longest), tall), TIMBER))
    elif shape == "kitchen":
        extra = [box((0.3, y / 2, 0.45), (0.6, y, 0.9), TIMBER), box((0.18, y / 2, 1.85), (0.36, y, 0.8), TIMBER)]
    slabs = [box((x / 2 - 2, y / 2, z), (x + 5, y + 1, 0.1), PLASTER) for z in (-0.05, height + 0.05)]
    shell = (*slabs, *walls_along(ring, 0, height), *extra)

    cameras, walkable, start = [], floor.buffer(-0.8), rng.uniform(0, 360)
    while len(cameras) < frames:
        heading = start + 360 * len(cameras) / frames + rng.normal(0, 6)
        eye = np.array([*rng.uniform(walkable.bounds[:2], walkable.bounds[2:]), rng.uniform(1.3, 1.65)])
        ahead = shapely.LineString([eye[:2], eye[:2] + 2 * about_up(np.radians(heading))[:2, 0]])
        clear = all(thing.distance_to(eye) > 0.4 for thing in room.things)
        if clear and walkable.contains(shapely.Point(eye[:2])) and floor.contains(ahead):
            cameras.append(held(tuple(eye), heading, rng.uniform(-6 if seed % 2 else 10, 28), rng.normal(0, 2)))
    return Case(replace(room, shell=shell, cameras=cameras), floor)


def scanned(room: Room, folder: Path, seed: int, width: int = 320) -> Scene:
    write_scan(room, folder / "scan", width=width, noise=1, seed=seed)
    scene = Scene(folder / "scene")
    scene.recon(str(folder / "scan"))
    return scene


def readings(case: Case, scene: Scene) -> dict[str, list[tuple[float, float, float, bool]]]:
    """For each field: the truth, the value, the half-width, and whether the value is only a lower bound."""
    low, high = np.reshape(case.floor.bounds, (2, 2))
    truths = {"area_m2": case.floor.area, "ceiling_m": case.room.height}
    truths |= dict(zip(("width_m", "length_m"), np.sort(high - low), strict=True))
    reading, found = scene.room(), defaultdict(list)

    def note(name: str, row: dict, field: str, truth: float) -> None:
        if row[field] is not None:
            found[name].append((truth, row[field], row["plus_minus"][field], field in row.get("at_least", ())))

    for field, truth in truths.items():
        note(field, reading.rows[0], field, truth)
    state = store.load(scene.folder).state
    room_from_world = case.room.cameras[0] @ invert(state.frames[0].world_from_camera)
    true_walls = [shapely.LineString(ends) for ends in pairwise(case.floor.exterior.coords)]
    for name, wall in zip(reading.about["walls"], state.plan.walls, strict=True):
        nearest = min(true_walls, key=shapely.Point(transform(room_from_world, wall.box.centre)[:2]).distance)
        note("a wall's length_m", scene.size(of=name).rows[0], "length_m", nearest.length)
    return found


def scores(results: list[tuple[float, float, float, bool]], power: int) -> list[str]:
    table = np.array(results)
    truth, value, half, _ = table[table[:, 3] == 0].T
    bounds, cells = table[table[:, 3] == 1], ["-"] * 5
    if len(truth):
        own_half = np.sqrt(np.maximum(half**2 - (power * SENSOR_SCALE.error * value) ** 2, 0))
        error, scaled = np.abs(value - truth), np.abs(value - truth * SCALES[:, None] ** power)
        cells[:2] = f"{np.mean(scaled <= half):.1%}", f"{np.mean(error <= own_half):.1%}"
        cells[2:4] = f"{np.median(error):.2f}", f"{np.median(half):.2f}"
    if len(bounds):
        cells[4] = f"{np.mean(bounds[:, 1] <= 1.015 * bounds[:, 0]):.0%}"
    return [str(len(truth)), *cells[:4], str(len(bounds)), cells[4]]


def calibrate(seeds: range, folder: Path) -> None:
    found = defaultdict(list)
    for seed in seeds:
        case = make_case(SHAPES[seed % len(SHAPES)], seed)
        rng, cameras = np.random.default_rng([seed, 3]), case.room.cameras
        scans = {"whole": cameras, "sparse": cameras[:: rng.integers(2, 4)], "part": cameras[: rng.integers(4, 20)]}
        for scan, kept in scans.items():
            scene = scanned(replace(case.room, cameras=kept), folder / "room", seed)
            try:
                for field, results in readings(case, scene).items():
                    found[field, "all"] += results
                    if field == "area_m2":
                        found[field, scan] += results
            except EvidenceError as error:
                print(f"Room {seed}, {scan} scan: {error.message}")
            shutil.rmtree(folder / "room")
    print("| Field | Scans | Values | Held | Held, exact scale | Median error | Median ± | Lower bounds | Held |")
    print("|---" * 9 + "|")
    for (field, scan), results in sorted(found.items()):
        print(f"| {field} | {scan} | {' | '.join(scores(results, 1 + field.endswith('2')))} |")


def cpu_ms(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def speed(folder: Path) -> None:
    """In 64 frames of 640 by 480, with the room's furniture and small boxes making up 200 instances."""
    room = random_room(1, 64)
    scene, rng = scanned(room, folder / "speed", 1, width=640), np.random.default_rng(0)

    def furnish(draft: store.Draft) -> None:
        world_from_room = draft.state.frames[0].world_from_camera @ invert(room.cameras[0])
        for number in range(200):
            thing = room.things[number % len(room.things)]
            solid = Box(thing.centre, thing.size, about_up(np.radians(thing.yaw_deg)))
            if number >= len(room.things):
                solid = Box(solid.clamp(thing.centre + rng.normal(0, 0.3, 3)), np.full(3, 0.1), solid.axes)
            instance = Instance(f"thing_{number + 1}", "thing", "import", solid.moved(world_from_room))
            draft.state = draft.state.with_instance(instance)

    store.transact(scene.folder, furnish, lambda *_: None)
    draft = store.Draft(scene.folder, store.load(scene.folder))
    print(f"survey: {cpu_ms(lambda: survey(draft), 5):.0f} ms")

    def run(line: str) -> None:
        with suppress(EvidenceError):
            scene.run(line)

    far = "route --view 0 --to camera:f32"
    for line in (
        "room",
        "route --view 0 --via thing_1 --via thing_9",
        far,
        "route --view 0 --to thing_1",
        f"{far} --width 2",
    ):
        print(f"{line}: {cpu_ms(partial(run, line), 30):.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rooms", type=int, default=70)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        calibrate(range(options.first_seed, options.first_seed + options.rooms), Path(scratch))
        speed(Path(scratch))
