"""Reproduces VSI-Bench's key from its own boxes, through `theo import` and `theo batch --json`.

This measures geometry alone: the boxes are the benchmark's, so neither perception nor a model takes part.

    python benchmarks/vsi.py DATA/benchmarks/vsi

Counts lose marks where the key disagrees with its own boxes. Gaps lose them because the key behaves as if measured
between points scattered in the boxes, which is never less than the exact gap and on average 4 cm more.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from theodolite.geometry.poses import about_up

Record = dict[str, Any]

NEEDED = {"count": 99.0, "size": 99.0, "gap": 96.0, "nearest": 99.0, "direction": 99.5}
TASKS = {
    "object_counting": "count",
    "object_size_estimation": "size",
    "object_abs_distance": "gap",
    "object_rel_distance": "nearest",
    "object_rel_direction_easy": "direction",
    "object_rel_direction_medium": "direction",
    "object_rel_direction_hard": "direction",
}
# The field that answers, its factor to the unit asked, and the decimals that the key keeps.
NUMBERS = {"count": ("count", 1, 0), "size": ("longest_m", 100, 0), "gap": ("gap_m", 1, 1)}
DIRECTIONS = {"easy": "left_or_right", "medium": "three_way", "hard": "quadrant"}
THEO = [sys.executable, "-m", "theodolite"]


def mean_relative_accuracy(prediction: float, truth: float) -> float:
    """The official metric, with its tolerances computed the official way."""
    error = abs(prediction - truth) / truth if truth else abs(prediction)
    return float(np.mean(error <= 1 - np.linspace(0.5, 0.95, 10)))


def moved_at_random(room: Record, rng: np.random.Generator) -> Record:
    spin, shift = about_up(rng.uniform(0, 2 * np.pi)), rng.uniform(-20, 20, 3)
    objects = [
        box | {"center": (spin @ box["center"] + shift).tolist(), "rotation": (spin @ box["rotation"]).tolist()}
        for box in room["objects"]
    ]
    return room | {"objects": objects, "room_center": (spin @ room["room_center"] + shift).tolist()}


def call_for(question: Record) -> list[str]:
    task, args = TASKS[question["type"]], question["args"]
    if task == "direction":
        return ["side", "--at", args["at"], "--facing", args["facing"], "--of", args["target"]]
    if task == "nearest":
        return ["distance", "--a", args["anchor"], "--b", *args["candidates"]]
    if task == "gap":
        return ["distance", "--a", args["a"], "--b", args["b"]]
    return [task, "--of", args["object"]]


def marks(question: Record, reply: Record) -> tuple[float, float]:
    """With the prediction rounded as the key is, and unrounded. A refusal scores nothing."""
    if "error" in reply:
        return 0.0, 0.0
    task, rows = TASKS[question["type"]], reply["rows"]
    if task in NUMBERS:
        field, factor, decimals = NUMBERS[task]
        value, truth = rows[0][field] * factor, float(question["answer"])
        return mean_relative_accuracy(round(value, decimals), truth), mean_relative_accuracy(value, truth)
    if task == "nearest":
        choice = min(rows, key=lambda row: row["gap_m"])["asked"]
    else:
        choice = rows[0][DIRECTIONS[question["type"].rpartition("_")[2]]]
    return (float(choice == question["answer_text"]),) * 2


def replies_in(room: Record, questions: list[Record], folder: Path, environment: dict[str, str]) -> list[Record]:
    boxes, scene = folder / "boxes.json", ["--scene", str(folder / room["scene_id"])]
    boxes.write_text(json.dumps(room))
    subprocess.run([*THEO, "import", str(boxes), *scene], env=environment, stdout=subprocess.DEVNULL, check=True)
    lines = "".join(f"{shlex.join(call_for(question))}\n" for question in questions)
    batch = subprocess.run(
        [*THEO, "batch", "--json", *scene], input=lines, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    )
    return [json.loads(line) for line in batch.stdout.splitlines()]


def run(data: Path, seed: int = 0, every: int = 1) -> dict[str, Record]:
    """The scores of each task, over every `every`-th room."""
    rooms, questions = (
        [json.loads(line) for line in (data / name).read_text().splitlines()]
        for name in ("scenes.jsonl", "questions.jsonl")
    )
    rng, by_type, refused = np.random.default_rng(seed), defaultdict(list), defaultdict(int)
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"THEO_CACHE": str(Path(folder, "cache"))}
        try:
            for room in rooms[::every]:
                asked = [q for q in questions if q["scene_id"] == room["scene_id"] and q["type"] in TASKS]
                replies = replies_in(moved_at_random(room, rng), asked, Path(folder), environment)
                for question, reply in zip(asked, replies, strict=True):
                    by_type[question["type"]].append(marks(question, reply))
                    if "error" in reply:
                        refused[TASKS[question["type"]]] += 1
                        print(f"{question['id']}: {reply['error']['message']}", file=sys.stderr)
        finally:
            subprocess.run([*THEO, "stop"], env=environment, stdout=subprocess.DEVNULL)
    scores = {}
    for task in NEEDED:
        # Officially, the three levels of direction count the same whatever their sizes.
        if levels := [found for kind, found in by_type.items() if TASKS[kind] == task]:
            rounded, unrounded = 100 * np.mean([np.mean(level, axis=0) for level in levels], axis=0)
            count = sum(map(len, levels))
            scores[task] = {"n": count, "rounded": rounded, "unrounded": unrounded, "refused": refused[task]}
    return scores


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with scenes.jsonl and questions.jsonl")
    parser.add_argument("--seed", type=int, default=0, help="of the rooms' spins and shifts")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every N-th room")
    arguments = parser.parse_args()
    scores = run(arguments.data, arguments.seed, arguments.every)
    print("VSI-Bench from its own boxes. This measures geometry alone, with no perception and no model.\n")
    print("| Task | Questions | Refused | Rounded as the key is | Unrounded | Needed |\n|---|---|---|---|---|---|")
    for task, score in scores.items():
        cells = task, score["n"], score["refused"], f"{score['rounded']:.1f}", f"{score['unrounded']:.1f}", NEEDED[task]
        print(f"| {' | '.join(map(str, cells))} |")
    return int(any(score["rounded"] < NEEDED[task] for task, score in scores.items()))


if __name__ == "__main__":
    sys.exit(main())
