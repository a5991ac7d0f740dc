"""Measures the labelled objects of real captures with their depth and poses withheld, after one stated length.

    python benchmarks/colour.py DATA/captures [--backend sfm|stand-in|da3|unposed] [--only WORD] [--keep DIR]

The stated length is the longest labelled distance between two objects that were found, and is left out of the score.
`stand-in` replaces Depth Anything 3 by distorted sensor depth, so it tests only what follows the network. `unposed`
keeps the depth and withholds the poses, and needs no length.
"""

import argparse
import json
import shutil
import tempfile
from contextlib import nullcontext
from itertools import combinations
from pathlib import Path

import numpy as np
import stand_in
from captures import Results, measure, point_at
from PIL import Image

from theodolite import Scene
from theodolite.capture.discover import read_capture
from theodolite.capture.images import read_depth
from theodolite.errors import EvidenceError
from theodolite.geometry.poses import angle_between_deg
from theodolite.scene.store import load


def without_poses(capture: Path, folder: Path) -> list[str]:
    """A copy with only colour and depth, as the arguments of `recon`."""
    read = read_capture([capture])
    for part in ("color", "depth"):
        (folder / part).mkdir(parents=True)
    for number, shot in enumerate(read.shots):
        shutil.copy(shot.colour, folder / "color" / f"{number}{shot.colour.suffix}")
        millimetres = np.rint(read_depth(shot.depth, read.depth_units_per_m) * 1000).astype(np.uint16)
        Image.fromarray(millimetres).save(folder / "depth" / f"{number}.png", compress_level=1)
    camera = read.shots[0].camera
    return [str(folder), "--intrinsics", f"{camera.fx},{camera.fy},{camera.cx},{camera.cy}"]


def compare(capture: Path, folder: Path, backend: str) -> tuple[Results, str]:
    truth, scene, shots = json.loads((capture / "truth.json").read_text()), Scene(folder), read_capture([capture]).shots
    with (
        stand_in.StandIn(capture).installed() if backend == "stand-in" else nullcontext(),
        tempfile.TemporaryDirectory() as copy,
    ):
        if backend == "unposed":
            built = scene.run(["recon", *without_poses(capture, Path(copy))])
        else:
            built = scene.recon([str(shot.colour) for shot in shots], backend="sfm" if backend == "sfm" else "da3")
    for row, shot in zip(built.rows, shots, strict=True):
        row["file"] = shot.colour.name
    objects, results = point_at(scene, built, truth), Results()
    state = load(folder).state
    found = {name: thing for name, thing in objects.items() if thing["centre_world"] and state.find(name)}
    lengths = {
        (a, b): np.linalg.norm(np.subtract(found[a]["centre_world"], found[b]["centre_world"]))
        for a, b in combinations(found, 2)
    }
    stated = ""
    for a, b in sorted(lengths, key=lambda pair: -lengths[pair]) if backend != "unposed" else ():
        try:
            scene.distance(a=a, b=b, known=f"{lengths[a, b]:.3f}")
        except EvidenceError:
            continue
        stated = f"{found[a]['name']} to {found[b]['name']}"
        break
    if stated or backend == "unposed":
        measure(scene, objects, results)
    results.distances = [one for one in results.distances if one.what != stated]
    ups = [
        angle_between_deg(frame.world_from_camera[2, :3], truth["up_world"] @ shot.world_from_camera[:3, :3])
        for frame, shot in zip(state.frames, shots, strict=True)
        if frame.group == 0
    ]
    told = (
        f"up is {np.median(ups):.1f}° off (±{state.ground.tilt_deg:.1f}), floor {state.ground.floor}; stated: {stated}"
    )
    return results, f"{built.conclusion}\n{told}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--backend", choices=("sfm", "stand-in", "da3", "unposed"), default="sfm")
    parser.add_argument("--only", default="", help="a word in the capture's name")
    parser.add_argument("--keep", type=Path, help="leave the scenes in this new folder")
    arguments = parser.parse_args()
    for truth in sorted(arguments.captures.glob(f"*{arguments.only}*/truth.json".replace("**", "*"))):
        with tempfile.TemporaryDirectory() as scratch:
            results, told = compare(
                truth.parent, (arguments.keep or Path(scratch)) / truth.parent.name, arguments.backend
            )
        print(f"\n{truth.parent.name}: {told}")
        for title in ("tops", "distances"):
            asked = getattr(results, title)
            answered = [one for one in asked if np.isfinite(one.error)]
            close = sum(abs(one.error) <= 0.1 * one.true for one in answered)
            held = sum(abs(one.error) <= one.plus_minus + one.tolerance for one in answered)
            print(f"{title}: {len(answered)} of {len(asked)} answered, {close} within 10%", end=", ")
            print(f"{held} in the interval plus the label's tolerance")
            for one in answered:
                if abs(one.error) > 0.05 * one.true:
                    print(f"  {one.error / one.true:+5.0%} of {one.true:.2f} m (±{one.plus_minus:.2f})  {one.what}")


if __name__ == "__main__":
    main()
