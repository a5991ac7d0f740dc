"""How often `answer` objects to VSI-Bench's right answers, and how often it catches wrong ones.

Rooms come through `import` and readings through the real commands, so this measures the check alone:
the boxes are the benchmark's, and neither perception nor a model takes part.

    python benchmarks/answers.py DATA/benchmarks/vsi
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from vsi import TASKS, Record, call_for

from theodolite import Scene
from theodolite.errors import TheoError

KINDS = TASKS | {"room_size_estimation": "room"}
COLUMNS = ("right, cited", "right, uncited", "right, other reading", "wrong, cited", "wrong, uncited", "wrong sense")
Trial = tuple[str, bool]  # a column, and whether it objected


def wrong_answers(question: Record) -> list[str]:
    """Every other option; a count that is out by one; a length or an area that is out by a quarter."""
    if question["options"]:
        return [option[0] for option in question["options"] if option[0] != question["answer"]]
    truth = float(question["answer"])
    values = (truth - 1, truth + 1) if KINDS[question["type"]] == "count" else (0.75 * truth, 1.25 * truth)
    return [f"{value:.4g}" for value in values]


def objects(scene: Scene, *words: str) -> bool:
    try:
        reading = scene.run(["answer", *words])
    except TheoError as error:
        if error.code != "objection":
            raise
        return True
    return reading.rows[0]["check"] == "insisted"


def trials(scene: Scene, question: Record, other: Record) -> Iterator[Trial]:
    """`other` is another question about the room, of the same kind if there is one."""
    text, right = "\n".join([question["question"], *(question["options"] or ())]), question["answer"]

    def measured(call: list[str]) -> Record:
        scene.run(["question", text])
        return scene.run(call).to_json()

    reading = measured(readout(question))
    for column, flags in (("cited", ["--from", reading["id"]]), ("uncited", [])):
        yield f"right, {column}", objects(scene, right, *flags)
        yield from ((f"wrong, {column}", objects(scene, wrong, *flags)) for wrong in wrong_answers(question))
    kind, args = KINDS[question["type"]], question["args"]
    if kind == "gap" and abs((centre := reading["rows"][0]["centre_m"]) - float(right)) > 0.1 * float(right):
        yield "wrong sense", objects(scene, f"{centre:.2f}")
    if kind == "direction":
        row = measured(["side", "--at", args["facing"], "--facing", args["at"], "--of", args["target"]])["rows"][0]
        said = {option[3:]: option[0] for option in question["options"]}
        misled = said.get(row["quadrant"]) or said.get(row["three_way"]) or said[row["left_or_right"]]
        yield from [("wrong sense", objects(scene, misled))] * (misled != right)
    if readout(other) != readout(question):
        measured(readout(other))
        yield "right, other reading", objects(scene, right)


def readout(question: Record) -> list[str]:
    return ["room"] if KINDS[question["type"]] == "room" else call_for(question)


def run(data: Path, every: int = 1, verbose: bool = False) -> dict[str, dict[str, list[bool]]]:
    rooms, questions = (
        [json.loads(line) for line in (data / name).read_text().splitlines()]
        for name in ("scenes.jsonl", "questions.jsonl")
    )
    results: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for room in rooms[::every]:
        asked = [q for q in questions if q["scene_id"] == room["scene_id"] and q["type"] in KINDS]
        asked.sort(key=lambda question: KINDS[question["type"]])
        with tempfile.TemporaryDirectory() as folder:
            scene, boxes = Scene(Path(folder, "scene")), Path(folder, "boxes.json")
            boxes.write_text(json.dumps(room))
            scene.run(["import", str(boxes)])
            for question, other in zip(asked, asked[1:] + asked[:1], strict=True):
                try:
                    for column, objected in trials(scene, question, other):
                        results[KINDS[question["type"]]][column].append(objected)
                        if verbose and objected == column.startswith("right"):
                            print(f"{question['id']} {question['type']}: {column}")
                except TheoError as error:  # a reading was refused, so there is nothing to check against
                    print(f"{question['id']}: {error.message}")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with scenes.jsonl and questions.jsonl")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every N-th room")
    parser.add_argument("--verbose", action="store_true", help="list each false objection and each miss")
    arguments = parser.parse_args()
    results = run(arguments.data, arguments.every, arguments.verbose)
    results["all"] = {column: [one for task in results.values() for one in task[column]] for column in COLUMNS}
    print("\nAnswers objected to. The boxes are the benchmark's own: no perception and no model takes part.\n")
    print(f"| Task | {' | '.join(column.capitalize() for column in COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 1)}")
    for task, columns in results.items():
        cells = (f"{sum(seen)} of {len(seen)}" if (seen := columns[column]) else "-" for column in COLUMNS)
        print(f"| {task} | {' | '.join(cells)} |")
    print(f"\n{time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
