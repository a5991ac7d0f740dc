"""Random command lines give a reading or a clear error, and an error leaves the scene as it was."""

import json
import random

import numpy as np
import pytest
from toolkit import stage

from theodolite import Scene
from theodolite.errors import TheoError
from theodolite.scene.state import Scale
from theodolite.toolkit.table import COMMANDS

FUZZED = "add-instance place-camera drop rename undo list-instance distance side depth size elevation count order"
FUZZED += " motion compass project"
NAMES = "sofa tv lamp plant chair chair_1 chair_2 me nook scene wall wall_1 bed camera:f0 camera:f1 camera:f2"
NAMES += " camera:f3 camplane:f1 f0:sofa f4:chair f0:80,90 f5:50%,50% f0:100%,100% f0:0,119 bev:f0:40%,30%"
WAYS = "north sw up gravity sofa->tv me->camplane:f0 tv|plane me|plane nook|plane bev:f0:1,1:900,900 bev:f0:sofa:tv"
VALUES = {
    "NAME": NAMES,
    "LABEL": NAMES,
    "WAY": f"{NAMES} {WAYS}",
    "camera:fN": "camera:f0 camera:f1 camera:f2 camera:f3 me wall_1 tv",
    "N": "0 1 2 3 f3 9",
    "M": "0 1 2",
    "DEG": "0 90 -90 180 -180 33.3 720 1e8",
    "DIR": "north e southwest",
    "DIR:M": "forward:1 up:2cm left:-3 back:0 down:99999999",
    "x,y": "80,90 50%,70% 0,0",
    "fN:x,y": "f0:50%,50% f0:1,1 f1:5,5",
    "LENGTH": "2 2.02 80cm gap=1 width=0.8 top=1.8 vertical=1 area=2 0.0000001 99999999",
    "PCT": "5 99% 0.0001",
    "AXIS=WAY": "forward=tv top=up left=lamp back=north bottom=tv forward=up",
    "NAME=DIR": "camera:f0=north me=w wall_1=s tv=ne",
    "A->B": "sofa->tv me->nook tv|plane->me camera:f0->camera:f1 wall_1->scene me->me",
}
ODD = ["", " ", ":", ",", "=", "->", "→", "|plane", "->->", "a->", "->a->b", "f0:", "f0:,", "bev:", "camera:"]
ODD += ["nan", "inf", "²", "x_²", "٣", "é", "'", "f0:f0:tv"]
ODD += ["9" * 5000, "a_" + "9" * 60, "\udcff", "a\nb", "f0:nan,1", "{0}", "%s", "\\", "f0:" * 400 + "tv"]
FORMS = [["view"], ["observer"], ["at", "facing"], ["at", "primary"], ["start", "end", "orientation"], ["heading"]]
FORMS += [["turn"], ["orbit", "by"], ["view", "pixel"], ["region"], ["query"]]


def random_line(rng):
    command = COMMANDS[rng.choice(FUZZED.split())]
    forms = [form for form in FORMS if set(form) <= {arg.name for arg in command.args}]
    form, words = rng.choice(forms or [[]]), [command.name]
    for arg in command.args:
        if not (arg.required or arg.name in form or rng.random() < 1 / (len(command.args) + 1)):
            continue
        for _ in range(rng.choice([1, 2, 2]) if arg.many else 1):
            usual = "me nook spot tv" if arg.name in ("name", "to") else VALUES.get(arg.metavar, "text")
            value = rng.choice(ODD if rng.random() < 0.06 else usual.split())
            words.append(value if arg.positional else f"{arg.flag}={value}" if arg.metavar else arg.flag)
    return words


def scene_of(kind, folder):
    if kind == "photos":
        return stage.photos(folder)
    if kind == "boxes":
        (folder / "boxes.json").write_text(json.dumps(stage.box_file()))
        Scene(folder).import_(folder / "boxes.json")
        return Scene(folder)
    scene = stage.scanned(folder, scale=stage.SENSOR if kind == "scan" else Scale())
    stage.drawn_map(scene)
    return scene


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["scan", "unscaled", "boxes", "photos"])
def test_random_lines(tmp_path, kind, seed):
    rng, scene, answered = random.Random(f"{kind}{seed}"), scene_of(kind, tmp_path), 0
    for _ in range(400):
        words, before = random_line(rng), stage.state_of(scene)
        try:
            reading = scene.run(words)
        except TheoError as error:
            assert error.exit_code in (2, 3) and error.message and error.hint, words
            assert stage.state_of(scene) is before, words
        else:
            answered += 1
            assert reading.conclusion.endswith("."), words
            json.dumps(reading.to_json(), allow_nan=False)
            for found in reading.rows:
                assert np.all([doubt is None or doubt >= 0 for doubt in found.get("plus_minus", {}).values()]), words
    assert answered > 20
