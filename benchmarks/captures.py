"""Measures the labelled objects of real captures, from one box an object, and compares with their `truth.json`.

    python benchmarks/captures.py DATA/captures [--plain-names] [--sloppy SHARE] [--keep DIR]

The labels were made by a model from the sensor's depth, so this checks the toolkit and not the sensor.
"""

import argparse
import json
import re
import tempfile
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import numpy as np

from theodolite import Reading, Scene
from theodolite.errors import EvidenceError
from theodolite.geometry.poses import angle_between_deg

TOP_WITHIN_M = 0.05


@dataclass
class Comparison:
    what: str
    error: float  # infinite if the toolkit refused
    plus_minus: float
    tolerance: float
    true: float = 0.0


@dataclass
class Results:
    ups: list[Comparison] = field(default_factory=list)
    tops: list[Comparison] = field(default_factory=list)
    distances: list[Comparison] = field(default_factory=list)


def compare(capture: Path, folder: Path, results: Results, plain_names: bool = False, sloppy: float = 0.0) -> None:
    truth, scene = json.loads((capture / "truth.json").read_text()), Scene(folder)
    built = scene.recon(str(capture))
    up_error = angle_between_deg(np.array(built.about["up_in_capture"]), np.array(truth["up_world"]))
    results.ups.append(Comparison(capture.name, up_error, built.about["up_plus_minus_deg"], truth["up_tolerance_deg"]))
    measure(scene, point_at(scene, built, truth, plain_names, sloppy), results)


def point_at(scene: Scene, built: Reading, truth: dict, plain_names: bool = False, sloppy: float = 0.0) -> dict:
    """Segments each labelled object from its box, and gives the labels by the names used."""
    frames = {row["file"]: number for number, row in enumerate(built.rows)}
    objects, rng = {}, np.random.default_rng(0)
    for number, thing in enumerate(truth["objects"]):
        name = f"thing{number}" if plain_names else re.sub(r"\W+", "_", thing["name"]).strip("_")
        frame = next(number for file, number in frames.items() if thing["frame"].endswith(file))
        objects[name] = thing
        box = np.array(thing["box"], float)
        box += sloppy * rng.uniform(-1, 1, 4) * np.tile(box[2:] - box[:2], 2)
        box = box.clip(0, [built.rows[frame]["width"], built.rows[frame]["height"]] * 2)
        try:
            scene.segment(name=name, box=f"f{frame}:{','.join(map(str, box))}")
        except EvidenceError as error:
            print(f"{thing['name']}: {error}")
    return objects


def measure(scene: Scene, objects: dict, results: Results) -> None:
    known = {row["of"] for row in scene.run("list-instance").rows}

    def against(what: str, call: list[str], name: str, true: float, tolerance: float) -> Comparison:
        if not set(call[2::2]) <= known:
            return Comparison(what, np.inf, 0.0, tolerance, true)
        try:
            row = scene.run(call).rows[0]
        except EvidenceError:
            return Comparison(what, np.inf, 0.0, tolerance, true)
        return Comparison(what, row[name] - true, row["plus_minus"][name], tolerance, true)

    for name, thing in objects.items():
        if thing["top_height_m"] is not None:
            call = ["elevation", "--of", name]
            results.tops.append(against(thing["name"], call, "top_m", thing["top_height_m"], thing["tol_top_m"]))
    placed = {name: thing for name, thing in objects.items() if thing["centre_world"]}
    for (a, first), (b, second) in combinations(placed.items(), 2):
        true = float(np.linalg.norm(np.subtract(first["centre_world"], second["centre_world"])))
        tolerance = max(first["tol_centre_m"], second["tol_centre_m"])
        call = ["distance", "--a", a, "--b", b]
        results.distances.append(against(f"{first['name']} to {second['name']}", call, "centre_m", true, tolerance))


def summary(results: Results) -> dict[str, float]:
    lengths = results.tops + results.distances
    return {
        "up within tolerance": np.mean([abs(up.error) <= up.tolerance for up in results.ups]),
        "tops within 5 cm": np.mean([abs(top.error) <= TOP_WITHIN_M for top in results.tops]),
        "distances within tolerance": np.mean([abs(one.error) <= one.tolerance for one in results.distances]),
        "in the interval plus tolerance": np.mean(
            [abs(one.error) <= one.plus_minus + one.tolerance for one in lengths]
        ),
        "in the interval alone": np.mean([abs(one.error) <= one.plus_minus for one in lengths]),
        "median error of a top, m": np.median([abs(top.error) for top in results.tops]),
        "median half-width of a top, m": np.median([top.plus_minus for top in results.tops]),
        "median error of a distance, m": np.median([abs(one.error) for one in results.distances]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--plain-names", action="store_true", help="use names that do not say what the things are")
    parser.add_argument("--sloppy", type=float, default=0.0, help="move each side of a box by up to this share of it")
    parser.add_argument("--keep", type=Path, help="leave the scenes in this new folder")
    arguments, results = parser.parse_args(), Results()
    with tempfile.TemporaryDirectory() as scratch:
        for truth in sorted(arguments.captures.glob("*/truth.json")):
            folder = (arguments.keep or Path(scratch)) / truth.parent.name
            compare(truth.parent, folder, results, arguments.plain_names, arguments.sloppy)
    for title, comparisons in vars(results).items():
        print(f"\n{title} ({len(comparisons)}): error, half-width, tolerance")
        for one in comparisons:
            beyond = "*" if abs(one.error) > one.tolerance else " "
            print(f"{one.error:+7.3f}{beyond} {one.plus_minus:6.3f} {one.tolerance:6.3f}  {one.what}")
    print()
    for what, value in summary(results).items():
        print(f"{value:.3f}  {what}")


if __name__ == "__main__":
    main()
