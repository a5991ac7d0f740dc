"""Camera poses from colour alone, against the captures' own poses and against stock pycolmap in the same run.

    python benchmarks/poses.py DATA [--part dense|sparse|video|rendered] [--seed N] [--stand-in] [--no-stock]

Sparse subsets are random. Every second one is cropped to a random field of view, since the captures all happen to have
the focal length that is assumed at first. Stock pycolmap is told that there is one camera, and all its models count.
Real videos have no truth: there the two are compared with each other, on the same chosen frames.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from unittest import mock

import numpy as np
import pycolmap
import stand_in
import video as clips
from PIL import Image
from scipy.interpolate import CubicSpline

from theodolite.capture.discover import read_capture
from theodolite.geometry.poses import rotation_deg
from theodolite.perception.reconstruct import decoding, from_colour
from theodolite.scene.blobs import Blobs
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.walk import held, scan_camera

SPARSE_SIZES = (2, 2, 2, 3, 3, 4, 4, 6, 8, 12)
WRONG_DEG = 15
VIDEOS = (
    "captures/iphone6_walk_video/golf.mov",
    "benchmarks/vsi/media/42899685.mp4",
    "benchmarks/vsi/media/scene0686_00.mp4",
)


def ours(inputs: list[Path], preset: str | None = None) -> list[dict]:
    """Groups of placements, from the files up to the poses."""
    capture = read_capture(inputs)
    _, sources = decoding.decode(capture, capture.shots, Blobs(Path()))
    with mock.patch.object(from_colour, "with_depth", lambda sparse, *_: sparse.group):
        return from_colour.estimate(sources, capture.shots, preset, lambda _: None).groups


def stock(files: list[Path]) -> list[dict]:
    pycolmap.logging.minloglevel = 3
    with tempfile.TemporaryDirectory() as scratch:
        database, images = Path(scratch, "colmap.db"), Path(scratch, "images")
        images.mkdir()
        for number, file in enumerate(files):
            (images / f"{number:04}{file.suffix}").write_bytes(file.read_bytes())
        pycolmap.extract_features(database, images, camera_mode=pycolmap.CameraMode.SINGLE)
        pycolmap.match_exhaustive(database)
        models = pycolmap.incremental_mapping(database, images, Path(scratch, "models")).values()
    return [
        {int(one.name[:4]): one.cam_from_world().inverse().matrix() for one in model.images.values() if one.has_pose}
        for model in models
    ]


def timed(job, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    return job(*arguments), time.perf_counter() - wall, time.process_time() - cpu


def poses_of(groups: list[dict]) -> list[dict]:
    return [{frame: one.world_from_camera for frame, one in group.items()} for group in groups]


def turn_errors(groups: list[dict], true) -> dict[tuple[int, int], float]:
    def turn(poses, i, j):
        return poses[i][:3, :3].T @ poses[j][:3, :3]

    pairs = ((group, pair) for group in groups for pair in combinations(sorted(group), 2))
    return {pair: rotation_deg(turn(group, *pair).T @ turn(true, *pair)) for group, pair in pairs}


def position_error(group: dict, true) -> float:
    """Root mean square, after the best similarity."""
    found, wanted = (np.array([poses[frame][:3, 3] for frame in group]) for poses in (group, true))
    found, wanted = found - found.mean(axis=0), wanted - wanted.mean(axis=0)
    u, values, vt = np.linalg.svd(wanted.T @ found)
    signs = np.array([1, 1, np.linalg.det(u @ vt)])
    fitted = found @ (u * signs @ vt).T * (values @ signs) / (found**2).sum()
    return float(np.sqrt(((fitted - wanted) ** 2).sum(axis=1).mean()))


def dense(captures: list[Path], preset: str | None, with_stock: bool) -> None:
    for capture in captures:
        shots = read_capture([capture]).shots
        files, true = [shot.colour for shot in shots], [shot.world_from_camera for shot in shots]
        runs = {"ours": timed(lambda files: poses_of(ours(files, preset)), files)}
        _report(capture.name, runs | ({"stock": timed(stock, files)} if with_stock else {}), true)


def _report(title: str, runs: dict, true: list[np.ndarray]) -> None:
    for name, (groups, wall, cpu) in runs.items():
        errors = np.array(list(turn_errors(groups, true).values()))
        print(
            f"{title:20} {name:5} groups {list(map(len, groups))} of {len(true)}, "
            f"{wall:.1f} s ({cpu:.1f} CPU), "
            f"median {np.median(errors):.2f}°, {(errors > WRONG_DEG).sum()} of {len(errors)} pairs wrong, "
            f"positions {100 * position_error(max(groups, key=len), true):.1f} cm"
        )


def sparse(captures: list[Path], preset: str | None, with_stock: bool, seed: int) -> None:
    rng, errors, holds, asked = np.random.default_rng(seed), defaultdict(list), [], 0
    for capture in captures:
        shots = read_capture([capture]).shots
        for number, size in enumerate(size for size in SPARSE_SIZES if size < len(shots)):
            chosen = [shots[i] for i in sorted(rng.choice(len(shots), size, replace=False))]
            true, margin = (
                [shot.world_from_camera for shot in chosen],
                rng.uniform(0.05, 0.17) * (number % 2) * (not preset),
            )
            with tempfile.TemporaryDirectory() as scratch:
                files = [_cropped(shot.colour, Path(scratch, f"{i}.png"), margin) for i, shot in enumerate(chosen)]
                groups = ours(files, preset)
                errors["stock"] += turn_errors(stock(files) if with_stock else [], true).values()
            found, placed = (
                turn_errors(poses_of(groups), true),
                {i: one for group in groups for i, one in group.items()},
            )
            errors["ours"] += found.values()
            holds += [
                off <= np.hypot(placed[i].trust.turn_deg, placed[j].trust.turn_deg) for (i, j), off in found.items()
            ]
            asked += size * (size - 1) // 2
            if max(found.values(), default=0) > WRONG_DEG:
                names = ", ".join(shot.colour.name for shot in chosen)
                print(f"{max(found.values()):.0f}° off in {capture.name}, cropped by {margin:.3f}: {names}")
    for name, found in errors.items():
        if found:
            wrong = sum(off > WRONG_DEG for off in found)
            print(f"{name:5} ties {len(found)} of {asked} pairs, {wrong} wrong, median {np.median(found):.1f}°")
    print(f"Our intervals hold {np.mean(holds):.0%} of the pairs' turns.")


def video(clips: list[Path], with_stock: bool) -> None:
    for clip in clips:
        groups, wall, cpu = timed(lambda clip: poses_of(ours([clip])), clip)
        capture, reading, _ = timed(read_capture, [clip])
        sizes = f"{list(map(len, groups))} of {len(capture.shots)}"
        print(f"{clip.name:18} ours  groups {sizes}, {wall:.1f} s ({cpu:.1f} CPU)")
        if with_stock:
            models, wall, cpu = timed(stock, [shot.colour for shot in capture.shots])
            apart = [
                off
                for model in models
                for off in turn_errors(
                    [{i: group[i] for i in group.keys() & model} for group in groups], model
                ).values()
            ]
            print(f"{'':18} stock groups {list(map(len, models))}, {wall + reading:.1f} s ({cpu:.1f} CPU)", end="")
            print(f"; they differ by a median {np.median(apart):.1f}° on {len(apart)} pairs" if apart else "")


def rendered(seed: int, with_stock: bool, keep: Path) -> None:
    """Clips of a walk round rendered rooms that looks about, through lenses from wide to narrow."""
    for number, zoom in enumerate((0.65, 0.9, 1.2), seed):
        room, clip, camera = random_room(number), keep / f"room{number}.mp4", scan_camera(512)
        true = _looking_about(room, 150)
        if not clip.exists():
            clips.encode(clip, clips.filmed(room, true, replace(camera, fx=zoom * camera.fx, fy=zoom * camera.fy)))
        capture, reading, _ = timed(read_capture, [clip])
        runs = {"ours": timed(lambda clip: poses_of(ours([clip])), clip)}
        if with_stock:
            models, wall, cpu = timed(stock, [shot.colour for shot in capture.shots])
            runs["stock"] = models, wall + reading, cpu
        _report(clip.name, runs, [true[round(shot.time_s * clips.RATE)] for shot in capture.shots])


def _looking_about(room, frames: int) -> list[np.ndarray]:
    path, share = np.array([pose[:3, 3] for pose in (*room.cameras, room.cameras[0])]), np.linspace(0, 1, frames)
    places = CubicSpline(np.linspace(0, 1, len(path)), path, bc_type="periodic")(share)
    x, y, _ = (path.mean(axis=0) - places).T
    headings = np.degrees(np.arctan2(y, x)) + 25 * np.sin(19 * share)
    return list(map(held, places, headings, 20 + 8 * np.sin(31 * share), 3 * np.sin(23 * share)))


def _cropped(file: Path, to: Path, margin: float) -> Path:
    image = Image.open(file)
    x, y = round(margin * image.width), round(margin * image.height)
    image.crop((x, y, image.width - x, image.height - y)).save(to, compress_level=1)
    return to


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=("dense", "sparse", "video", "rendered"), action="append")
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument(
        "--stand-in", action="store_true", help="check a stand-in network that misplaces every 7th frame"
    )
    parser.add_argument("--no-stock", dest="stock", action="store_false")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the rendered clips")
    given = parser.parse_args()
    captures = sorted(truth.parent for truth in given.data.glob("captures/*/truth.json"))
    parts, preset = given.part or ("dense", "sparse", "video", "rendered"), "default" if given.stand_in else None
    with stand_in.StandIn(*captures, wrong=range(3, 1000, 7)).installed() if preset else nullcontext():
        if "dense" in parts:
            dense(captures, preset, given.stock)
        if "sparse" in parts:
            sparse(captures, preset, given.stock, given.seed)
    if "rendered" in parts and not preset:
        with tempfile.TemporaryDirectory() as scratch:
            rendered(given.seed, given.stock, given.keep or Path(scratch))
    if "video" in parts and not preset:
        video([given.data / name for name in VIDEOS], given.stock)


if __name__ == "__main__":
    main()
