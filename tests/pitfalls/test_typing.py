"""Values as a model types them, quoted or not, give the reading of the plain form in each command that takes them."""

import pytest
from pytest import approx
from toolkit import stage
from toolkit.stage import refusal, row

from theodolite.api import parse_for_one_scene, split_line
from theodolite.errors import TheoError
from theodolite.scene.state import Scale

FORMS = {  # of each plain value
    "0.75": ["75 cm", "75CM", "0,75 m", "0,750", "about 750 mm", "~.75 metres", "75\u00a0cm.", "3/4 m"],
    "1.8796": ["6 ft 2 in", "6 feet, 2 inches", "6’2”", "6′ 2″", "6ft2", "1 m 87.96 cm", "6 1/6 ft"],
    "-45": ["-45°", "−45", "-45 degrees", "45 left", "left 45°", "45 degrees to the left", "-45,0"],
    "north-east": ["NE", "north east", "North–East", "N.E.", "northeast", "the north-east"],
    "dining_table_1": ["Dining Table", "the dining table", "dining-table", "the Dining Table_1"],
    "f0:50%,70%": ["f0: 50%, 70%", "F0: (50 %, 70 %)", "f0:[50.0%,70%]"],
    "50%,70%": ["50%, 70%", "(50%, 70%)"],
    "1": ["f1", "frame 1", "camera:f1", "Camera 1"],
}
CALLS = [
    *(("side --at sofa --facing tv --step left:{} --of lamp", length) for length in ("0.75", "1.8796")),
    ("side --view 0 --turn {} --of lamp", "-45"),
    ("add-instance --name me --at-camera 0 --turn {}", "-45"),
    ("place-camera 0 --from 4 --turn {}", "-45"),
    ("side --at sofa --facing {} --of lamp", "north-east"),
    ("depth --at sofa --left {} --of lamp", "north-east"),
    ("compass --start sofa --end tv --orientation {} --query sofa->lamp", "north-east"),
    ("compass --heading camera:f0={} --query sofa->lamp", "north-east"),
    *(
        (call, "dining_table_1")
        for call in (
            "distance --a {} --b tv",
            "distance --a tv --b {} lamp",
            "side --at {} --facing tv --of lamp",
            "side --view 0 --of lamp --relative-to {}",
            "size --of sofa {}",
            "elevation --of {}",
            "route --at sofa --facing tv --via {} --via lamp",
            "project --of {} --view 0",
            "compass --query sofa->{}",
        )
    ),
    ("distance --a {} --b tv", "f0:50%,70%"),
    ("depth --view 0 --of {} sofa", "f0:50%,70%"),
    ("add-instance --name me --view 0 --pixel {}", "50%,70%"),
    ("depth --view {} --of sofa", "1"),
]


def ways(call, text):
    """As a shell splits it, in quotes, and in the curly quotes that a shell passes on."""
    before, after = call.split("{}")
    glued, _, _ = before[::-1].partition(" ")
    start, text = before[: len(before) - len(glued)], glued[::-1] + text
    return [f"{start}{text}{after}", f'{start}"{text}"{after}', f"{start}“{text}”{after}"]


def outcome(scene, line):
    try:
        return scene.run(line).conclusion
    except TheoError as error:
        return error.message


@pytest.mark.parametrize(("call", "plain"), CALLS)
def test_a_value_reads_alike_however_it_is_typed(scene, call, plain):
    expected = scene.run(call.format(plain)).conclusion
    for line in (line for text in FORMS[plain] for line in ways(call, text)):
        assert outcome(scene, line) == expected, line


@pytest.mark.parametrize(
    ("call", "field"),
    [
        ("size --of sofa", "longest_m"),
        ("elevation --of tv", "top_m"),
        ("depth --view 0 --of sofa", "depth_m"),
        ("distance --a sofa --b tv", "centre_m"),
    ],
)
@pytest.mark.parametrize(("typed", "metres"), [("2,5 m", 2.5), ("6 ft 2 in --within ±5 %", 1.8796), ("“75 cm”", 0.75)])
def test_a_known_length(tmp_path, call, field, typed, metres):
    assert row(stage.scanned(tmp_path, scale=Scale()), f"{call} --known {typed}")[field] == approx(metres)


@pytest.mark.parametrize(
    ("typed", "answer"), [("2,5 m", 250), ("2,5", 2.5), ("1,500", 1500), ("6’2”", 187.96), ("1 m 80 cm", 180)]
)
def test_an_answer(scene, typed, answer):
    scene.run("question “How high is it, in cm?”")
    assert row(scene, f"answer {typed}")["answer"] == answer


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("size --of sofa --known 1,500 mm", "could be 1500 or 1.500"),
        ("size --of sofa --known 2-3 m", "'2-3 m' is not a length"),
        ("size --of sofa --known 2 5", "'2 5' is not a length"),
        ("size --of sofa --known 1m5", "'1m5' is not a length"),
        ("side --view 0 --turn left --of tv", "-90 for left"),
        ("side --view 0 --turn -90 left --of tv", "both a sign and a side"),
        ("side --at sofa --facing front left --of tv", "--turn -45 is to the front left"),
        ("side --at sofa --facing NNE --of tv", "not one of north, north-east"),
        ("side --view 0 --step front left:1 --of tv", "goes two ways"),
        ("compass --heading camera:f0=front left", "not one of north, north-east"),
        ("depth --view 0 --of f0:50%,70", "mixes shares and pixels"),
        ("depth --view 0 --of f0:50,5%,70,5%", "decimals with a point"),
        ("depth --view 0 --of 'f0:50% 70%'", "not a point fN:x,y"),
        ("side --at standard lamp --facing tv --of sofa", "quote it: --at 'standard lamp'"),
    ],
)
def test_what_is_doubtful_is_refused_with_its_cause(scene, call, cause):
    error = refusal(scene, call)
    assert (error.exit_code, cause in str(error)) == (2, True), error


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (
            "segment --name “tv stand” --box f3: 10%, 40%, 35%, 80%",
            "segment --name 'tv stand' --box f3:10%,40%,35%,80%",
        ),
        ("segment --prompt dining table@F0–3 sofa", "segment --prompt 'dining table@f0-3' --prompt sofa"),
        ("floor --point f0: 20%, 90% f1: 5, 6", "floor --point f0:20%,90% --point f1:5,6"),
        ("recon --intrinsics fx=500 fy=500 cx=320 cy=240 scan", "recon scan --intrinsics 500,500,320,240"),
        ("recon --intrinsics 500, 500, 320, 240 the scan", "recon the scan --intrinsics 500,500,320,240"),
    ],
)
def test_calls_that_need_models_are_read_alike(typed, plain):
    assert parse_for_one_scene(split_line(typed)).arguments == parse_for_one_scene(split_line(plain)).arguments


def test_a_walkers_width(boxes):
    assert "a walker 0.60 m wide" in boxes.run("route --at sofa --facing tv --to lamp --width 60 cm").conclusion


def test_words_that_can_be_two_values_stay_two(scene):
    scene.run("add-instance --name A --at tv")
    assert [one["of"] for one in scene.run("distance --a sofa --b A lamp wall tv").rows] == [
        "A",
        "lamp_1",
        "wall_1",
        "tv_1",
    ]
    stepped = row(scene, "side --at sofa --facing tv --step forward 1 m right 50 cm --of lamp")
    assert (stepped["forward_m"], stepped["right_m"]) == (1, 1.5)
    assert "camera:f1" in scene.run("place-camera --turn -90 --from 0 1").conclusion


@pytest.mark.parametrize("text", ["", '"tv"', "sofa, tv", "sofa and tv", "all chairs", "red chair"])
def test_a_count_of_what_is_no_label_is_not_zero(boxes, text):
    assert refusal(boxes, ["count", "--of", text]).code == "unknown_name"
    assert row(boxes, "count --of 'coat rack'")["count"] == 0
