"""Moves one thing in each of some seeded random rooms, and scores the tags, the count, the shift and the turn.

Masks come from the renderer, and depth and poses have a Kinect's noise. In a "jump" the thing is moved between two of
12 frames that go round the room. In a "glide" it moves through 6 of 16 frames, which go a third of the way round.

    python benchmarks/motion.py --seeds 100 130 [--box] [--bad-view]
"""

import argparse
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from oracle import Oracle

from theodolite import Scene
from theodolite.errors import TheoError
from theodolite.geometry.bearings import wrap_deg
from theodolite.geometry.poses import about_up, levelled, rigid
from theodolite.perception.segment import vocabulary
from theodolite.scene import store
from theodolite.scene.state import Instance
from theodolite.synthetic.moves import Move, random_move
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.scan import write_scan
from theodolite.synthetic.walk import orbit

Scores = defaultdict[str, list[float]]


def drawn_move(seed: int, how: str) -> Move | None:
    room, rng = random_room(seed), np.random.default_rng(seed)
    if how == "jump":
        start = int(rng.integers(3, 8))
        return random_move(room, rng, start, start + 1)
    start = int(rng.integers(3, 6))
    return random_move(replace(room, cameras=orbit(room.size, 48, rng)[:16]), rng, start, start + 7)


def scanned(move: Move, folder: Path, width: int = 320, bad_view: int | None = None) -> tuple[Scene, Oracle]:
    room, scan = move.moments[0], folder / "scan"
    views = write_scan(room, scan, width=width, noise=1, moments=move.moments)
    if bad_view is not None:
        wrong = room.cameras[bad_view].copy()
        wrong[:3, :3] = about_up(np.radians(4)) @ wrong[:3, :3]
        np.savetxt(scan / f"frame-{bad_view:06d}.pose.txt", rigid(np.eye(3), np.array([0.2, 0.15, 0])) @ wrong)
    scene = Scene(folder / "scene")
    scene.recon(str(scan))
    return scene, Oracle(room, scan, [view.ids for view in views])


def thing_of(scene: Scene, oracle: Oracle, instance: Instance) -> int:
    """Which of the room's things most of its masks lie on."""
    blobs = store.Draft(scene.folder, store.load(scene.folder)).blobs
    ids = np.concatenate([oracle.ids[view.frame][blobs.array(view.mask)] for view in instance.views])
    return int(np.argmax(np.bincount(ids + 1)[1:]))


def score(move: Move, scene: Scene, oracle: Oracle, by_box: bool, scores: Scores) -> str:
    things, label = move.moments[0].things, move.at(0).label
    if by_box or not vocabulary.class_of(label):
        scene.segment(name="thing", box=oracle.box(move.thing))
    if not by_box:
        scene.segment(prompt=sorted({thing.label for thing in things if vocabulary.class_of(thing.label)}))
    instances = store.load(scene.folder).state.instances
    found = [one for one in instances if thing_of(scene, oracle, one) == move.thing]
    others = [one.motion for one in instances if one not in found]
    scores["moved: tagged moving"].append(bool(found) and all(one.motion == "moving" for one in found))
    scores["moved: one instance"].append(len(found) == 1)
    scores["still: tagged static"] += [motion == "static" for motion in others]
    scores["still: tagged moving"] += [motion == "moving" for motion in others]
    told = f"{label:13} {[(one.motion, [stay.frames for stay in one.stays]) for one in found]}"
    told += f" others {[motion for motion in others if motion != 'static']}"
    if len(found) != 1 or len(found[0].stays) < 2:
        scores["shift within 10 cm"].append(False)
        return told
    row, (first, *_, last) = scene.motion(of=found[0].name).rows[0], found[0].frames
    right, down, forward = levelled(move.moments[0].cameras[first][:3, :3]).T
    shift = move.at(last).centre - move.at(first).centre
    errors = {"forward_m": forward, "right_m": right, "up_m": -down}
    errors = {name: row[name] - shift @ axis for name, axis in errors.items()}
    error = float(np.linalg.norm(list(errors.values())))
    scores["shift within 10 cm"].append(error <= 0.1)
    scores["median: error of the shift, m"].append(error)
    scores["shift in its interval"] += [
        abs(errors[name]) <= row["plus_minus"][name] for name in ("forward_m", "right_m")
    ]
    scores["median: error of the path, m"].append(abs(row["path_m"] - np.linalg.norm(shift)))
    scores["median: error of the length, m"].append(abs(found[0].box.size[:2].max() - move.at(0).size[0]))
    scores["turn given"].append(row["turn_deg"] is not None)
    told += f" shift off {error:.3f} (±{row['plus_minus']['distance_m']:.2f})"
    if row["turn_deg"] is None:
        return told
    turn = wrap_deg(move.at(first).facing_deg - move.at(last).facing_deg)
    off = abs(wrap_deg(row["turn_deg"] - turn))
    scores["turn within 10°, with the right sign"].append(off <= 10 and (abs(turn) < 3 or turn * row["turn_deg"] > 0))
    scores["median: error of the turn, °"].append(off)
    scores["turn in its interval"].append(off <= row["plus_minus"]["turn_deg"])
    return f"{told} turn {turn:.0f} off {off:.1f} (±{row['plus_minus']['turn_deg']:.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 130), metavar=("FIRST", "END"))
    parser.add_argument("--how", nargs="+", choices=("jump", "glide"), default=("jump", "glide"))
    parser.add_argument("--box", action="store_true", help="box the thing in one frame, and search by no word")
    parser.add_argument("--bad-view", action="store_true", help="put one frame's pose off by 25 cm and 4°")
    arguments = parser.parse_args()
    for how in arguments.how:
        scores: Scores = defaultdict(list)
        for seed in range(*arguments.seeds):
            if not (move := drawn_move(seed, how)):
                continue
            with tempfile.TemporaryDirectory() as folder:
                scene, oracle = scanned(move, Path(folder), bad_view=seed % 12 if arguments.bad_view else None)
                with oracle.installed():
                    began = time.process_time()
                    try:
                        print(how, seed, score(move, scene, oracle, arguments.box, scores), flush=True)
                    except TheoError as error:
                        scores["moved: tagged moving"].append(False)
                        print(how, seed, error)
                    scores["median: CPU seconds"].append(time.process_time() - began)
        for what, values in scores.items():
            figure = f"{np.median(values):.3f}" if what.startswith("median") else f"{sum(values)} of {len(values)}"
            print(f"{how:6}{figure:>12}  {what}")


if __name__ == "__main__":
    main()
