"""Sets questions for a vision model that has either `theo` and its instruction, or only its eyes, and marks them.

    python benchmarks/trial.py set DATA FOLDER [--practice] [--eye]
    python benchmarks/trial.py mark DATA ANSWERS.json ... [--practice]

Every third question of a kind is for practice, which may be used to mend the product; the rest are the test. FOLDER
gets a folder for each place, with its questions and nothing that gives a key away. ANSWERS maps ids to answers.
"""

import argparse
import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, count, permutations
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from counts import PRESENT

from theodolite.capture.discover import read_capture
from theodolite.evaluate.items import with_options
from theodolite.evaluate.metrics import METRICS
from theodolite.toolkit.checking.question import Question

WITHIN = 0.05
SHORTEST_M = 0.5  # below this, a label's own tolerance is most of the 5%
LENSES = {"slambook_dining": (518, 519, 325.5, 253.5)}  # which its files lack


class Asked(NamedTuple):
    part: str
    kind: str
    media: tuple[Path, ...]
    text: str
    key: str
    metric: str


def frames_of(capture: Path) -> list[Path]:
    return [shot.colour for shot in read_capture([capture], LENSES.get(capture.name)).shots]


def of_room(capture: Path) -> Iterator[Asked]:
    truth, frames = json.loads((capture / "truth.json").read_text()), frames_of(capture)
    named = {f"the {o['name']} (see frame {frames.index(capture / o['frame'])})": o for o in truth["objects"]}
    centres = {name: np.array(thing["centre_world"]) for name, thing in named.items() if thing["centre_world"]}

    def asked(kind: str, text: str, key: object, metric: str) -> Asked:
        return Asked(f"RGB-D {'lengths' if metric == 'length' else 'others'}", kind, (capture,), text, str(key), metric)

    for name, thing in named.items():
        if top := thing["top_height_m"]:
            yield asked("top", f"How high above the floor is the top of {name}, in metres?", top, "length")
    for a, b in combinations(centres, 2):
        if (apart := np.linalg.norm(centres[a] - centres[b])) >= SHORTEST_M:
            yield asked("centres", f"How many metres lie between the centres of {a} and {b}?", apart, "length")
    sides = []
    for at, facing, target in permutations(centres, 3):
        ahead, aside = (np.cross(centres[name] - centres[at], truth["up_world"]) for name in (facing, target))
        angle = np.degrees(np.arctan2(np.cross(aside, ahead) @ truth["up_world"], ahead @ aside))
        if min(map(np.linalg.norm, (ahead, aside))) > SHORTEST_M and 20 < abs(angle) % 90 < 70:
            options = ["front-left", "front-right", "back-left", "back-right"]
            text = with_options(f"Standing at {at} and facing {facing}, where is {target}?", options, lettered=False)
            sides.append(asked("side", text, "ABCD"[2 * int(abs(angle) > 90) + int(angle > 0)], "choice"))
    yield from sides[:: len(sides) // 3 or 1][:3]
    for label, number in list(PRESENT[capture.name].items())[:2]:
        yield asked("count", f"How many of this kind of thing are there: {label}?", number, "count")


def of_benchmarks(folder: Path) -> Iterator[Asked]:
    def rows(file: str) -> list[dict]:
        return [json.loads(line) for line in (folder / file).read_text().splitlines()]

    for row in rows("vsi/questions.jsonl"):
        if (clip := folder / f"vsi/media/{row['scene_id']}.mp4").exists():
            text, metric = with_options(row["question"], row["options"]), "choice" if row["options"] else "mra"
            yield Asked("VSI-Bench", "vsi", (clip,), text, row["answer"], metric)
    for part, name, pictures in (
        ("MMSI", "mmsi", "images"),
        ("SPAR", "spar", "image"),
        ("MindCube", "mindcube", "images"),
    ):
        for row in rows(f"{name}/items.jsonl"):
            media, text = tuple(folder / name / file for file in row[pictures]), row["question"]
            metric = "mra" if row.get("format_type") == "fill" else "choice"
            if row.get("task") in ("position_matching", "camera_motion_infer"):
                text = f"Image coordinates run from 0 to 1000 along each side. {text}"
            if media and all(path.exists() for path in media):
                metric = "view-change" if row.get("task") == "view_change_infer" else metric
                yield Asked(part, name, media, text, row.get("answer") or row["gt_answer"], metric)


def questions(data: Path, practice: bool) -> dict[str, Asked]:
    rooms = (one for truth in sorted(data.glob("captures/*/truth.json")) for one in of_room(truth.parent))
    turns = defaultdict(count)
    numbered = enumerate([*rooms, *of_benchmarks(data / "benchmarks")], 1)
    return {f"q{number}": one for number, one in numbered if (next(turns[one.kind]) % 3 == 1) == practice}


def copy_media(media: tuple[Path, ...], place: Path, eye: bool) -> None:
    if media[0].is_dir() and not eye:
        shutil.copytree(media[0], place / "scan", ignore=shutil.ignore_patterns("truth.json", "SOURCE.md"))
        if lens := LENSES.get(media[0].name):
            (place / "NOTE.md").write_text(f"The camera has fx, fy, cx, cy = {lens}.\n")
    elif media[0].is_dir():
        for number, path in enumerate(frames_of(media[0])):
            shutil.copyfile(path, place / f"frame_{number:02d}{path.suffix}")
    elif media[0].suffix == ".mp4" and eye:
        with av.open(media[0]) as clip:
            for number, frame in enumerate(clip.decode(video=0)):
                frame.to_image().save(place / f"frame_{number:02d}.png")
    else:
        for number, path in enumerate(media, 1):
            shutil.copyfile(path, place / f"{'video' if path.suffix == '.mp4' else 'image'}_{number}{path.suffix}")


def set_out(asked: dict[str, Asked], folder: Path, eye: bool) -> None:
    for number, media in enumerate(dict.fromkeys(one.media for one in asked.values()), 1):
        (place := folder / f"place_{number:02d}").mkdir(parents=True)
        copy_media(media, place, eye)
        texts = (f"## {name}\n{one.text}\n" for name, one in asked.items() if one.media == media)
        (place / "QUESTIONS.md").write_text("\n".join(texts))


def mark(one: Asked, answer: object) -> float:
    if one.metric in ("length", "count"):
        return float(abs(float(answer) / float(one.key) - 1) <= WITHIN)
    return METRICS[one.metric](Question.read(one.text), str(answer), one.key) or 0.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("set", "mark"))
    parser.add_argument("data", type=Path)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--practice", action="store_true")
    parser.add_argument("--eye", action="store_true", help="give the colour frames alone")
    given = parser.parse_args()
    asked = questions(given.data, given.practice)
    if given.what == "set":
        set_out(asked, given.paths[0], given.eye)
        return
    answers, marks = {k: v for path in given.paths for k, v in json.loads(path.read_text()).items()}, defaultdict(list)
    for name, one in asked.items():
        marks[one.part].append(got := mark(one, answers[name]) if name in answers else 0.0)
        if got < 1:
            print(f"{name} ({one.kind}): {answers.get(name)} for {one.key[:60]}, {got:.1f}")
    print(*(f"{part}: {sum(some):.1f} of {len(some)}" for part, some in marks.items()), sep="\n")


if __name__ == "__main__":
    main()
