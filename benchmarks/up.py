"""Measures the error in up and how often its interval holds, on real captures and on rendered rooms.

    python benchmarks/up.py [--captures DATA/captures] [--seeds FIRST LAST] [--draws N] [--photos FOLDER ...]

Seeds below 100 were used in choosing the constants. The captures' labels were made by a model.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from theodolite import Scene
from theodolite.capture.images import read_colour
from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import UP, about_up, angle_between_deg, rigid, unit
from theodolite.perception.reconstruct.surfels import Surfels, surfels
from theodolite.perception.reconstruct.up.combine import Up, View, find_up
from theodolite.scene import frames, store
from theodolite.synthetic.noise import noisy_depth, noisy_pose
from theodolite.synthetic.render import render
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.walk import held, scan_camera

DEPTHS = ("sensor", "estimated", "none")
PHOTO_ENDINGS = (".jpg", ".jpeg", ".png", ".heic")
COUNTS = (1, 2, 4, 8, None)


class Shot(NamedTuple):
    view: View
    depth: Array  # on the colour's grid


@dataclass(frozen=True)
class Place:
    shots: list[Shot]
    up: Array
    tolerance_deg: float = 0.0  # of the label


@dataclass(frozen=True)
class Trial:
    views: list[View]
    surface: Surfels | None
    exact: bool
    metric: bool
    up: Array

    def run(self) -> Up:
        return find_up(self.views, self.surface, hint=None, exact=self.exact, metric=self.metric)


def captured(capture: Path) -> Place:
    truth = json.loads((capture / "truth.json").read_text())
    with tempfile.TemporaryDirectory() as folder:
        Scene(folder).recon(str(capture))
        scene, shots = store.Draft(Path(folder), store.load(Path(folder))), []
        for number in frames.depth_frames(scene):
            seen = frames.depth_map(scene, number)
            colour = np.array(frames.colour(scene, number).resize(seen.depth.shape[::-1]))
            shots.append(Shot(View(colour, seen.camera, seen.world_from_camera), seen.depth))
    up = scene.state.ground.world_from_capture[:3, :3] @ truth["up_world"]
    return Place(shots, unit(up), truth["up_tolerance_deg"])


def rendered(seed: int, count: int = 12, width: int = 480) -> Place:
    """Even seeds are filmed with care. In odd ones the camera dips by up to 55° and rolls, or faces a wall."""
    room, camera, rng, shots = random_room(seed, count), scan_camera(width), np.random.default_rng(seed), []
    for number, pose in enumerate(room.cameras):
        eye, heading = pose[:3, 3], np.degrees(np.arctan2(pose[1, 2], pose[0, 2]))
        if seed % 2 and number % 3:
            pose = held(tuple(eye), heading + rng.normal(0, 35), rng.uniform(-5, 55), rng.normal(0, 6))
        elif seed % 2:
            eye = (*(eye[:2] + np.divide(room.size, 2)) / 2, eye[2])
            pose = held(eye, heading + 180, rng.uniform(-10, 20), rng.normal(0, 3))
        seen = render(room, pose, camera)
        shots.append(Shot(View(seen.colour, camera, noisy_pose(pose, 1, rng)), noisy_depth(seen.depth, camera, 1, rng)))
    return Place(shots, UP)


def turned(shot: Shot, quarters: int) -> Shot:
    """The same shot, stored turned anticlockwise."""
    (colour, camera, pose), depth = shot
    for _ in range(quarters % 4):
        colour, depth, pose = np.rot90(colour), np.rot90(depth), pose @ rigid(about_up(np.pi / 2), np.zeros(3))
        camera = Camera(camera.height, camera.width, camera.fy, camera.fx, camera.cy, camera.width - 1 - camera.cx)
    return Shot(View(np.ascontiguousarray(colour), camera, pose), depth)


def estimated(shots: list[Shot], metric: bool, rng: np.random.Generator) -> list[Shot]:
    """As if from the colour alone: a wrong focal length, poses 1-3° off, warped depth, and a rough scale or none."""
    zoom, warp, turn_deg = np.exp(rng.normal(0, 0.08)), rng.uniform(0.01, 0.05), rng.uniform(1, 3)
    scale = 2 / np.median(np.concatenate([depth[depth > 0] for _, depth in shots]))
    scale = np.exp(rng.normal(0, 0.1)) if metric else scale
    stereo, result = len(shots) > 1 and rng.random() < 0.5, []
    for (colour, camera, pose), depth in shots:
        size = camera.width, camera.height
        depth = depth * scale * (1 + warp * cv2.resize(rng.normal(size=(3, 3)), size, interpolation=cv2.INTER_CUBIC))
        if stereo:  # rougher, and blind where the picture is bare
            depth *= 1 + 0.005 * cv2.resize(rng.normal(size=(40, 40)), size, interpolation=cv2.INTER_CUBIC)
            contrast = cv2.morphologyEx(colour[..., 1], cv2.MORPH_GRADIENT, np.ones((13, 13), np.uint8))
            depth[contrast < np.median(contrast)] = 0
        turn = Rotation.from_rotvec(rng.normal(0, turn_deg / np.sqrt(3), 3), degrees=True).as_matrix()
        camera = replace(camera, fx=camera.fx * zoom, fy=camera.fy * zoom)
        view = View(colour, camera, rigid(pose[:3, :3] @ turn, scale * pose[:3, 3]))
        result.append(Shot(view, depth.astype(np.float32)))
    return result


def trial(place: Place, count: int | None, depth: str, quarters: int, rng: np.random.Generator) -> Trial:
    """Some frames of the place, in a world that is turned at random."""
    chosen = np.sort(rng.permutation(len(place.shots))[:count])
    true = [turned(place.shots[number], quarters) for number in chosen]
    exact, metric = depth == "sensor", depth == "sensor" or (depth == "estimated" and rng.random() < 0.5)
    shots = true if exact else estimated(true, metric, rng)
    world = rigid(Rotation.random(random_state=rng).as_matrix(), np.zeros(3))
    views = [view._replace(world_from_camera=world @ view.world_from_camera) for view, _ in shots]
    # Each frame carries the true up into the world by its own pose, error included.
    ups = [
        new.world_from_camera[:3, :3] @ old.view.world_from_camera[:3, :3].T @ place.up
        for new, old in zip(views, true, strict=True)
    ]
    maps = [DepthMap(shot.depth, *view[1:], 0.0 if exact else 0.02) for shot, view in zip(shots, views, strict=True)]
    return Trial(views, None if depth == "none" else surfels(maps), exact, metric, unit(np.sum(ups, axis=0)))


def trials(places: list[Place], draws: int) -> Iterator[tuple[tuple[str, bool, int | None], Place, Trial]]:
    rng = np.random.default_rng(0)
    for depth, sideways, count, place in product(DEPTHS, (False, True), COUNTS, places):
        for _ in range(max(1, draws // (count or draws))):
            yield (depth, sideways, count), place, trial(place, count, depth, sideways * rng.choice([1, 3]), rng)


def summary(outcomes: list[tuple[float, float, float, bool]]) -> str:
    """A table's cells, from rows of error, half-width, the label's tolerance, and whether there was a note."""
    answered = np.array([row for row in outcomes if row[1] < 90]).reshape(-1, 4)
    if not len(answered):
        return f"{len(outcomes)} | 0% | | | | | 0 | 0"
    error, width, tolerance, noted = answered.T
    wrong = error > np.maximum(3 * width, 10)
    return (
        f"{len(outcomes)} | {len(answered) / len(outcomes):.0%} | {np.median(error):.1f} | {np.median(width):.1f} | "
        f"{np.mean(error <= width):.0%} | {np.mean(error <= np.hypot(width, tolerance)):.0%} | "
        f"{wrong.sum()} | {(wrong & (noted == 0)).sum()}"
    )


def report(title: str, places: list[Place], draws: int) -> None:
    outcomes: dict[tuple[str, bool, int | None], list[tuple[float, float, float, bool]]] = {}
    for key, place, one in trials(places, draws):
        up = one.run()
        row = angle_between_deg(up.direction, one.up), up.tilt_deg, place.tolerance_deg, bool(up.notes)
        outcomes.setdefault(key, []).append(row)
    print(f"\n{title}\ndepth | stored | frames | trials | answered | median error | median half-width | ", end="")
    print("in the interval | with the label's tolerance | confidently wrong | of those, with no note")
    for (depth, sideways, count), rows in outcomes.items():
        print(f"{depth} | {'sideways' if sideways else 'upright'} | {count or 'all'} | {summary(rows)}", flush=True)


def report_photos(folders: list[Path]) -> None:
    """Unlabelled photos that are stored upright show only whether the right axis is found."""
    paths = sorted(path for folder in folders for path in folder.rglob("*") if path.suffix.lower() in PHOTO_ENDINGS)
    for sideways in (False, True):
        verdicts: Counter[str] = Counter()
        for number, path in enumerate(paths):
            colour = read_colour(path)
            height, width = colour.shape[:2]
            camera = Camera(width, height, *[0.85 * max(width, height)] * 2, (width - 1) / 2, (height - 1) / 2)
            view = turned(Shot(View(colour, camera, np.eye(4)), colour), sideways * (1 + 2 * (number % 2))).view
            up = find_up([view], None, hint=None, exact=False, metric=False)
            x, y, _ = up.direction
            verdict = "right" if -y > abs(x) else "wrong, with a note" if up.notes else "wrong, with no note"
            verdicts["unknown" if up.tilt_deg >= 90 else verdict] += 1
            verdicts["right, with a note"] += up.tilt_deg < 90 and verdict == "right" and bool(up.notes)
            verdicts["right, within 10°"] += up.tilt_deg < 10 and verdict == "right"
        print(f"{len(paths)} photos, {'sideways' if sideways else 'upright'}: {dict(verdicts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--captures", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 107))
    parser.add_argument("--draws", type=int, default=16, help="single frames drawn from each place; fewer of more")
    parser.add_argument("--photos", type=Path, nargs="+", help="judge the upright photos under these folders instead")
    arguments = parser.parse_args()
    if arguments.photos:
        report_photos(arguments.photos)
        return
    if arguments.captures:
        places = [captured(truth.parent) for truth in sorted(arguments.captures.glob("*/truth.json"))]
        report("Captures", places, arguments.draws)
    first, last = arguments.seeds
    report("Rendered rooms", [rendered(seed) for seed in range(first, last + 1)], arguments.draws)


if __name__ == "__main__":
    main()
