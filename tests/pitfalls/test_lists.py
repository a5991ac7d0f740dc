"""Files of boxes and of questions, as people and models save them."""

import json

import pytest
from toolkit.stage import refusal, row

from theodolite import InputError, Scene
from theodolite.evaluate.own import read_own

BOXES = '{"units": "cm",\n"objects": [{"label": "sofa", "center": [0, 0, 40], "size": [200, 80, 80]}]}'
ROWS = [
    {"question": "How wide is it, in cm?", "answer": "1,5 m", "inputs": "a.jpg"},
    {"question": "Which?", "answer": "the door", "inputs": ["a.jpg"], "options": ["the window", "the door"]},
]
LINES = "\n".join(map(json.dumps, ROWS))
TABLE = 'question;answer;inputs;options\nHow wide is it, in cm?;1,5 m;a.jpg\nWhich?;B;a.jpg;"the window|the door"\n'


@pytest.mark.parametrize(("old", "new"), [('"cm"', '" CM. "'), ("200", '"200"'), ('"sofa",', '"Sofa", "unit": "cm",')])
def test_boxes_as_they_are_typed(tmp_path, old, new):
    (tmp_path / "boxes.JSON").write_text(BOXES.replace(old, new), newline="\r\n")
    (scene := Scene(tmp_path / "scene")).import_(tmp_path / "boxes.JSON")
    assert row(scene, "size --of sofa")["length_m"] == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"units": "cm",', "", 'would be 200 m long; state the "units"'),
        ('"sofa",', '"sofa", "units": "mm",', "an object has the units 'mm'"),
        ('"sofa",', '"sofa", "size": [1, 1, 1],', '"size" is given twice'),
        ('"sofa"', "“sofa”", "line 2: JSON needs straight double quotes"),
        ("80]", "80,]", "line 2: JSON allows no comma after the last item"),
        ('"cm",', '"cm", // measured', "line 1: JSON allows no comments"),
        ('{"units"', '```json\n{"units"', "line 1: remove the ``` lines"),
        ("}]}", "}]", "it ends too soon"),
    ],
)
def test_doubtful_boxes_are_refused_with_the_cause(boxes, tmp_path, old, new, cause):
    (tmp_path / "bad.json").write_text(BOXES.replace(old, new), encoding="utf-8")
    assert cause in refusal(boxes, ["import", str(tmp_path / "bad.json")]).message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.jsonl", LINES),
        ("q.jsonl", f"```json\n# mine\n{LINES},\n\n```"),
        ("q.json", json.dumps(ROWS, indent=2)),
        ("q.CSV", TABLE),
    ],
)
def test_questions_as_they_are_typed(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert [(item.metric, item.key) for item in read_own(tmp_path / name, None)] == [("mra", "150"), ("choice", "B")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q.jsonl", LINES.replace('"the door",', "NaN,"), "line 2: the answer NaN is not one text or number"),
        ("q.jsonl", LINES.replace('"1,5 m"', "[1, 2]"), "line 1: the answer .1, 2. is not one"),
        ("q.jsonl", LINES.replace('"Which?"', '"Which?", "answer": "A"'), 'line 2: "answer" is given twice'),
        ("q.json", json.dumps(ROWS, indent=2).replace('"Which?"', "'Which?'"), "line 7: .*JSON needs double quotes"),
        ("q.csv", TABLE.replace('door"', "door\nAnd now?;A;b.jpg"), "line 3: .*its quote is never closed"),
        pytest.param("q.csv", TABLE.replace("Which?", "?" * 200_000), "line 3: a cell is far too long", id="long"),
    ],
)
def test_doubtful_questions_are_refused_by_their_line(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_own(tmp_path / name, None)
