"""How often `count` is exact: on rendered rooms with true masks, and on real captures with the real models.

    python benchmarks/counts.py rooms [--seeds 500 560] [--scans DIR] [--shuffle]
    python benchmarks/counts.py DATA/captures [--keep DIR] [--held-out]

Rooms have a Kinect's noise in depth and poses. Of every three, one has six chairs 0.6 m apart round its table, and one
has a wall mirror whose reflections the stand-in detector reports like any other thing. A room is exact if all its
labels are. The captures' counts are model-labelled from the pictures; kinds that were doubtful there are left out.
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from oracle import Oracle

from theodolite import EvidenceError, Scene
from theodolite.geometry.poses import transform
from theodolite.perception.segment import vocabulary
from theodolite.synthetic import furniture, layout, scan
from theodolite.synthetic.model import Room, place
from theodolite.synthetic.render import View, render
from theodolite.synthetic.rooms import random_room

PRESENT = {
    "7scenes_redkitchen": {"chair": 6, "dining table": 1, "cup": 2, "sink": 1},
    "redwood_livingroom1": {"chair": 1, "tv": 1, "vase": 1},
    "slambook_dining": {"chair": 8, "sofa": 1, "dining table": 1, "clock": 1},
    "tum_fr1_rpy": {"keyboard": 2, "mouse": 3, "cup": 1, "teddy bear": 1},
}
ABSENT = ("bed", "toilet", "dog", "bicycle", "microwave", "sofa")
# Labelled before the rules were set, and not run until after.
HELD_OUT = {
    "7scenes_redkitchen": {"tv": 2, "laptop": 0, "potted plant": 0, "teddy bear": 0, "clock": 0},
    "redwood_livingroom1": {"dining table": 0, "sink": 0, "cup": 0, "laptop": 0, "potted plant": 0},
    "slambook_dining": {"tv": 0, "sink": 0, "keyboard": 0, "laptop": 0, "teddy bear": 0},
    "tum_fr1_rpy": {"laptop": 1, "potted plant": 1, "chair": 2, "sink": 0, "clock": 0},
}
HELD_OUT_ABSENT = ("refrigerator", "oven", "person", "cat", "bench")
KINDS = ("plain", "six chairs", "mirror")


def with_six_chairs(room: Room, rng: np.random.Generator) -> Room:
    """Three a side, pushed in as far as they go without touching the table."""
    (x, y, _), facing, timber = room.things[0].centre, room.things[0].facing_deg, layout.pick(rng, layout.TIMBERS)
    table = place("dining table", furniture.dining_table(1.9, 0.85, 0.75, timber), (x, y, 0), facing)
    chair = furniture.chair(0.45, 0.92, timber, layout.pick(rng, layout.CLOTHS))
    chairs = [
        place(
            "chair",
            chair,
            (*table.beside(0.6 * along, side * rng.uniform(0.5, 0.72)), 0),
            facing + 90 - 90 * side + rng.uniform(-8, 8),
        )
        for along in (-1, 0, 1)
        for side in (-1, 1)
    ]
    by_walls = [thing for thing in room.things if thing.label not in ("dining table", "chair", "cup", "bowl")]
    return replace(room, things=[table, *chairs, *by_walls])


def mirrored(room: Room, pose: np.ndarray, camera) -> View:
    """With a mirror 2 m wide on the wall at x = 0. Reflections have ids of their own, after the things'."""
    plain, flip = render(room, pose, camera), np.diag([-1.0, 1, 1, 1])
    x, y, z = np.moveaxis(transform(pose, camera.unproject(plain.depth)), -1, 0)
    glass = (x < 0.02) & (np.abs(y - room.size[1] / 2) < 1) & (z > 0.3) & (z < 2)
    if not glass.any():
        return plain
    opened = replace(room, shell=tuple(part for part in room.shell if part.world_from_part[0, 3] > 0.05))
    behind = render(opened, flip @ pose @ flip, camera)
    colour, depth, ids = (part[:, ::-1] for part in (behind.colour, behind.depth, behind.ids))
    ids = np.where(ids < 0, -1, ids + len(room.things))
    return View(
        np.where(glass[..., None], colour, plain.colour),
        np.where(glass, depth, plain.depth),
        np.where(glass, ids, plain.ids),
    )


def scanned(seed: int, folder: Path, width: int = 480) -> tuple[Oracle, Counter]:
    room, kind, rng = random_room(seed, 14), KINDS[seed % 3], np.random.default_rng(seed)
    room = with_six_chairs(room, rng) if kind == "six chairs" else room
    if not (saved := folder.with_suffix(".npz")).exists():
        with mock.patch.object(scan, "render", mirrored if kind == "mirror" else render):
            np.savez_compressed(
                saved, *(view.ids for view in scan.write_scan(room, folder, width=width, noise=1, seed=seed))
            )
    oracle = Oracle(replace(room, things=2 * room.things), folder, list(np.load(saved).values()))
    labels = (room.things[number].label for number in oracle.shown() if number < len(room.things))
    return oracle, Counter(filter(vocabulary.class_of, labels))


def counted(scene: Scene, labels) -> dict[str, int | None]:
    """None where the toolkit would not say."""
    found = {}
    for label in labels:
        try:
            found[label] = scene.count(of=label).rows[0]["count"]
        except EvidenceError:
            found[label] = None
    return found


def reordered(folder: Path, to: Path, seed: int) -> Path:
    to.mkdir()
    order = np.random.default_rng(seed).permutation(len(list(folder.glob("*.pose.txt"))))
    for path in folder.iterdir():
        name = (
            f"frame-{order[int(path.name[6:12])]:06d}{path.name[12:]}" if path.name.startswith("frame") else path.name
        )
        (to / name).write_bytes(path.read_bytes())
    return to


def rooms(seeds: range, scans: Path | None, shuffle: bool) -> None:
    exact, same = {kind: [] for kind in KINDS}, []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as scratch:
            folder, scene = (scans or Path(scratch)) / f"count{seed}", Scene(Path(scratch, "scene"))
            oracle, true = scanned(seed, folder)
            scene.recon(str(folder))
            with oracle.installed():
                found = counted(scene, true)
                if shuffle:
                    scene.recon(str(reordered(folder, Path(scratch, "shuffled"), seed)))
                    same.append(counted(scene, reversed(true)) == found)
        exact[KINDS[seed % 3]].append(found == true)
        if found != true:
            print(
                seed,
                KINDS[seed % 3],
                {label: f"{found[label]} for {n}" for label, n in true.items() if found[label] != n},
            )
    for kind, some in (exact | {"all": [one for part in exact.values() for one in part]}).items():
        print(f"{kind}: {sum(some)} of {len(some)} rooms exact")
    if shuffle:
        print(f"The same with frames and prompts in another order: {sum(same)} of {len(same)}")


def captures(folder: Path, keep: Path | None, held_out: bool) -> None:
    tally, moving, absent = Counter(), [], HELD_OUT_ABSENT if held_out else ABSENT
    for name, present in (HELD_OUT if held_out else PRESENT).items():
        with tempfile.TemporaryDirectory() as scratch:
            scene, true = Scene((keep or Path(scratch)) / name), dict.fromkeys(absent, 0) | present
            scene.recon(str(folder / name))
            moving += [row["of"] for row in scene.segment(prompt=list(true)).rows if row["motion"] == "moving"]
            found = counted(scene, true)
        for label, count in true.items():
            tally[
                "present" if count else "absent",
                "exact" if found[label] == count else "refused" if found[label] is None else "wrong",
            ] += 1
        print(name, {label: f"{found[label]} for {count}" for label, count in true.items() if found[label] != count})
    print(*(f"{kind}, {outcome}: {count}" for (kind, outcome), count in sorted(tally.items())), sep="\n")
    print(f"Tagged as moving: {moving}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", help="rooms, or the folder of the captures")
    parser.add_argument("--seeds", type=int, nargs=2, default=(500, 560), metavar=("FIRST", "END"))
    parser.add_argument("--scans", type=Path, help="keep the rendered scans here, to use again")
    parser.add_argument("--shuffle", action="store_true", help="count again with frames and prompts in another order")
    parser.add_argument("--keep", type=Path, help="leave the captures' scenes in this new folder")
    parser.add_argument("--held-out", action="store_true", help="count the kinds that no rule was set on")
    given = parser.parse_args()
    if given.what == "rooms":
        rooms(range(*given.seeds), given.scans, given.shuffle)
    else:
        captures(Path(given.what), given.keep, given.held_out)


if __name__ == "__main__":
    main()
