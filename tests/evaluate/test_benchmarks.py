"""Each loader on its native files, and a scripted model that must get exactly its score."""

import gzip
import json
import shutil
from zipfile import ZipFile

import av
import numpy as np
import pytest
from evaluate import native
from evaluate.pupils import picture, pupil, question_in, read_lines

from theodolite import extras
from theodolite.evaluate.benchmarks import NAMES, find_config
from theodolite.evaluate.choosing import choose
from theodolite.evaluate.metrics import METRICS
from theodolite.toolkit.checking.question import Question

INLINE = "Which?\nOptions: A: up, then left, B: down, C: in, D: out"
MOVED = "move_right:1.6,move_down:0,move_backward:0,rotate_up:15,rotate_left:75"
LETTERED = ["A. left", "B. right"]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "clip.mp4"
    with av.open(path, "w") as file:
        stream = file.add_stream("mpeg4", 2, width=64, height=48)
        for pixels in np.random.default_rng(0).integers(255, size=(3, 48, 64, 3), dtype=np.uint8):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        file.mux(stream.encode())
    return path.read_bytes()


def room_rows(kinds, **more):
    questions = [("One?", LETTERED, "A"), ("Two?", LETTERED, "B"), ("Three?", LETTERED, "A")]
    questions.append(("How far (in meters)?", None, "2.0"))
    return [
        {"id": n, "question_type": kind, "question": text, "options": options, "ground_truth": key, **more}
        for n, (kind, (text, options, key)) in enumerate(zip(kinds, questions, strict=True))
    ]


def invent(name, folder, video):
    """Gives the score for always saying A, 176 cm or the move below."""
    if name == "mmsi":
        row = {"images": [picture(1), picture(2, "JPEG")], "question_type": "MSR", "question": INLINE}
        native.mmsi(folder, [row | {"id": n, "answer": key} for n, key in enumerate("ABAA")])
        return 75
    if name == "spar":
        rows = [("depth_prediction_oc", "fill", "How deep? The unit is meter.", "2.0")]
        rows += [("position_matching", "select", "Which?\nA. [0, 1]\nB. [2, 3]", key) for key in "AB"]
        rows += [("view_change_infer", "fill", "Describe the move. The first three values are in meters.", MOVED)]
        fields = ("task", "format_type", "question", "answer")
        native.spar(
            folder, [dict(zip(fields, row, strict=True), id=n, image=[picture(n)]) for n, row in enumerate(rows)]
        )
        return (80 + 50 + 60) / 3
    if name == "mindcube":
        pictures = {
            "other_all_image/among/SECRET/front_1.png": picture(1),
            "other_all_image/back_SECRET.png": picture(2),
        }
        row = {"meta_info": ["SECRET"], "question": "Which? A. This B. That", "images": list(pictures)}
        keys = {"among_1": "A", "around_1": "B", "translation_1": "B"}
        native.mindcube(folder, [row | {"id": id_, "gt_answer": key} for id_, key in keys.items()], pictures)
        return 50
    if name == "vsi":
        kinds = [*(f"object_rel_direction_{level}" for level in ("easy", "easy", "hard")), "object_abs_distance"]
        native.vsi(folder, room_rows(kinds, dataset="scannet", scene_name="SECRET"), video)
        return ((50 + 100) / 2 + 80) / 2
    if name == "revsi":
        kinds = [f"object_rel_direction_{way}_easy" for way in ("forward", "backward")]
        kinds += ["object_rel_distance_closest", "object_abs_distance"]
        native.revsi(folder, room_rows(kinds, scene_id="SECRET", num_frames="64"), video)
        return (50 + 100 + 80) / 3
    if name == "viewspatial":
        row = {"question_type": "Person", "image_path": ["ViewSpatial-Bench/val2017/SECRET.jpg"], "question": "Where?"}
        rows = [row | {"choices": "\n".join(LETTERED), "answer": key} for key in LETTERED]
        native.viewspatial(folder, rows, picture(1, "JPEG"))
        return 50
    row = {"type": "Planning", "ori_question": "Where is <image>?", "options": list("uvwxyz"), "ref_images": ["r.jpg"]}
    row["frames_list"] = [[f"SECRET/{clip}/00:0{n}.00_frame_1_{n}.jpg" for n in range(2)] for clip in "ab"]
    rows = [row | {"id": f"question_000{n}", "ground_truth": key} for n, key in enumerate("AF")]
    native.mmsi_video(folder, rows, picture(1, "JPEG"))
    return 50


def stubborn(request):
    if "Describe the move" in (question := question_in(request)):
        return "Answer: move_right:1.6,move_down:0,move_back:0,rotate_down:15,rotate_right:75"
    return "Answer: **A**" if Question.read(question).options else "176 cm"


@pytest.mark.parametrize(
    ("name", "flags"), [(name, ["--without", "tools"]) for name in NAMES] + [("spar", []), ("mindcube", [])]
)
def test_a_scripted_model_gets_its_score_and_is_shown_no_secret(name, flags, video, theo, tmp_path):
    (data := tmp_path / "data").mkdir()
    score = invent(name, data, video)
    with pupil(stubborn) as (model, requests):
        summary = theo("eval", name, "--data", data, "--out", tmp_path / "run", *model, *flags)
    assert (summary["exit"], summary["score"]) == (0, pytest.approx(score, abs=1e-3))
    assert summary["n"] == len(requests) == json.loads((tmp_path / "run" / "summary.json").read_text())["n"]
    assert all("data:image/" in json.dumps(request) for request in requests)
    told = json.dumps(requests) + "".join(path.read_text() for path in tmp_path.glob("run/episodes/*/scene/scene.json"))
    assert not [secret for secret in ("SECRET", "424242", "front_", "among_") if secret in told]


def test_unpacked_files_give_the_same_items(tmp_path, video):
    invent("mindcube", tmp_path, video)
    config = find_config("mindcube", None)[1]
    packed = [[medium.read() for medium in item.media] for item in config.items(tmp_path)]
    ZipFile(tmp_path / "data.zip").extractall(tmp_path / "unpacked")
    for folder in (tmp_path / "unpacked", tmp_path / "unpacked" / "data"):
        assert [[medium.read() for medium in item.media] for item in config.items(folder)] == packed


def test_the_hubs_cache_is_read_and_a_missing_data_set_is_one_hint(theo, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert theo("eval", "mmsi", "--out", tmp_path / "run")["error"]["hint"].startswith(
        "Get it with `hf download Runsen"
    )
    repository, commit = tmp_path / "datasets--RunsenXu--MMSI-Bench", "a" * 40
    invent("mmsi", repository / "snapshots" / commit, None)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    assert [item.key for item in find_config("mmsi", None)[1].items(None)] == list("ABAA")


def test_wrong_files_are_refused_before_anything_is_asked(theo, tmp_path, video, monkeypatch):
    def refusal(name, *flags):
        told = theo("eval", name, "--data", tmp_path, "--out", tmp_path / "run", *flags)
        assert not (tmp_path / "run").exists()
        return told["error"]["code"]

    assert [refusal("nothing"), refusal("mmsi"), refusal("vsi", "--config", "half")] == [
        *("unknown_benchmark", "missing_file", "bad_arguments")
    ]
    (tmp_path / "MMSI_Bench.parquet").write_text("version https://git-lfs.github.com/spec/v1")
    (tmp_path / "test.jsonl").write_text('{"id": 1}')
    assert refusal("mmsi") == refusal("vsi") == "bad_data"
    invent("vsi", tmp_path, video)
    (tmp_path / "scannet.zip").unlink()
    assert refusal("vsi") == "missing_file"
    monkeypatch.setitem(extras.PACKAGES, "parquet", "not_installed")
    assert refusal("mmsi") == "missing_extra"


@pytest.mark.parametrize(("config", "counts", "last"), [("uniform-50", (45, 5), 8), ("32-per-video", (32, 10), 9)])
def test_frames_are_shared_between_videos(config, counts, last, tmp_path):
    """The official steps fall short of the last frame here, since 49 * (99 / 49) is under 99 in floating point."""
    videos = [[f"a/{n}.jpg" for n in range(90)], [f"b/{n}.jpg" for n in range(10)]]
    row = {"id": "q", "type": "t", "ori_question": "<image>?", "options": ["x", "y"], "ground_truth": "A"}
    native.mmsi_video(tmp_path, [row | {"frames_list": videos, "ref_images": ["r.jpg"]}], b"")
    (item,) = find_config("mmsi-video", config)[1].items(tmp_path)
    names, total = [medium.name for medium in item.media], sum(counts)
    assert (names[0], names[counts[0]][:9], names[-2]) == ("frames/a/0.jpg", "frames/b/", f"frames/b/{last}.jpg")
    assert (
        f"Video 2 is frames f{counts[0]} to f{total - 1}." in item.question and f"[picture f{total}]?" in item.question
    )


def real(name, folder, rows_in):
    """Writes the public rows as native files, with a blank for each picture or video that is not to hand."""

    def pixels(names):
        return [(rows_in / name).read_bytes() for name in names or ()] or [picture(0)]

    rows = read_lines(path) if (path := rows_in / "items.jsonl").exists() else []
    if name == "mmsi":
        native.mmsi(folder, [row | {"images": pixels(row.get("images"))} for row in rows])
    elif name == "spar":
        native.spar(folder, [row | {"image": pixels(row["image"])} for row in rows])
    elif name == "mindcube":
        native.mindcube(folder, rows, {name: pixels([name])[0] for row in rows for name in row["images"]})
    elif name == "revsi":
        rows = [row | {"scene_id": row.get("scene_id") or "unknown", "num_frames": "64"} for row in rows]
        native.revsi(folder, rows, (folder / "blank.mp4").read_bytes())
    elif name == "vsi":
        renamed = {"type": "question_type", "source": "dataset", "scene_id": "scene_name", "answer": "ground_truth"}
        rows = [{renamed.get(k, k): v for k, v in row.items()} for row in read_lines(rows_in / "questions.jsonl")]
        native.vsi(folder, rows, (folder / "blank.mp4").read_bytes())
    elif name == "viewspatial":
        rows = list(map(json.loads, gzip.decompress((rows_in / "items.jsonl.gz").read_bytes()).splitlines()))
        native.viewspatial(folder, rows, picture(0, "JPEG"))
    else:
        native.mmsi_video(folder, [row | {"frames_list": [["0.jpg"]], "ref_images": []} for row in rows], picture(0))
    return len(rows)


@pytest.mark.parametrize("name", NAMES)
def test_every_public_row_loads_and_its_key_is_an_answer(name, test_data, video, theo, tmp_path):
    (tmp_path / "blank.mp4").write_bytes(video)
    count = real(name, tmp_path, test_data / "benchmarks" / name.replace("-", "_"))
    items = find_config(name, None)[1].items(tmp_path)
    assert len(items) == count
    for item in items:
        question = Question.read(item.question)
        assert (item.metric == "choice") == (item.key in question.options)
        assert METRICS[item.metric](question, item.key, item.key) == 1
    if name == "vsi":
        assert len({item.task for item in items}) == 8
    if name == "viewspatial":  # the first of S-Agent 2.0's thousand
        assert {item.id for item in choose(items, None, 4, 42)} == {"3328", "5315", "5037", "2473"}

    keys = {item.question.strip(): item.key for item in choose(items, None, 4, 42)}
    flags = ["--data", tmp_path, "--out", tmp_path / "run", "--limit", len(keys), "--without", "tools"]
    with pupil(lambda request: f"Answer: {keys[question_in(request)]}") as (model, _):
        assert theo("eval", name, *flags, *model)["score"] == 100
    shutil.rmtree(tmp_path)
