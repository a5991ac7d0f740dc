"""Whatever is typed or read gives a result or a clear error, never a traceback. Each run has the same examples."""

import io
import json
import os
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from toolkit import stage
from video import encode, panning

from theodolite import Scene
from theodolite.capture import images
from theodolite.capture.discover import read_capture
from theodolite.errors import TheoError
from theodolite.evaluate.own import read_own
from theodolite.toolkit import grammar

EFFORT = int(os.environ.get("THEO_TEST_EFFORT", "1"))


def examples(count):
    return settings(
        max_examples=EFFORT * count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[*HealthCheck],
    )


@contextmanager
def clear_errors():
    try:
        yield
    except TheoError as error:
        assert error.exit_code in (2, 3) and error.message.endswith(".") and error.hint, error


PIECES = "sofa tv chair chair_2 the wall scene camera camplane bev f0 f3 f9 : , % _ - -> → |plane = @ . ( ) “ ” ’ ° / e"
PIECES += " 0 1 50 70 1e9 nan ² ٣ é m cm ft north left up f0:50%,70% camera:f1"
NAMES = st.lists(st.sampled_from([*PIECES.split(), " ", " "]) | st.characters(), min_size=1, max_size=7).map("".join)
CALLS = [
    "distance --a {} --b tv",
    "distance --a sofa --b {}",
    "side --at sofa --facing {} --of tv",
    "side --view 0 --turn {} --of tv",
    "side --view 0 --step {} --of tv",
    "depth --view {} --of sofa",
    "size --of sofa --known {}",
    "elevation --of {}",
    "count --of {}",
    "order --of {} tv",
    "route --view 0 --via {}",
    "motion --of camera:f0 {}",
    "compass --query {}",
    "compass --heading {}",
    "project --of {} --view 0",
    "add-instance --name {} --at-camera 1",
    "place-camera 1 --from 0 --orbit {} --by 90",
    "answer {}",
]


@examples(500)
@given(call=st.sampled_from(CALLS), name=NAMES, split=st.booleans(), imported=st.booleans())
def test_any_name_in_any_command(scene, boxes, call, name, split, imported):
    before, after = call.split("{}")
    target = boxes if imported else scene
    with clear_errors():
        reading = target.run([*before.split(), *(name.split() if split else [name]), *after.split()])
        assert reading.conclusion and json.dumps(reading.to_json(), allow_nan=False)


@examples(60)
@given(name=NAMES | st.text(min_size=1, max_size=20))
def test_a_name_that_is_taken_names_that_thing(boxes, name):
    try:
        (added,) = boxes.add_instance(name=name, at="tv").rows
    except TheoError:
        return
    (found,) = boxes.distance(a="sofa_1", b=name).rows
    assert (found["of"], found["horizontal_m"]) == (added["of"], 3)
    boxes.undo()


@examples(100)
@given(
    tenths=st.integers(1, 9999),
    unit=st.sampled_from([("m", 1), ("Metres", 1), ("cm", 0.01), ("mm", 0.001), ("ft", 0.3048), ('"', 0.0254)]),
    mark=st.sampled_from(".,"),
    space=st.sampled_from(["", " ", "\u202f"]),
)
def test_a_length_is_its_number_times_its_unit(tenths, unit, mark, space):
    assert grammar.length(f"{tenths // 10}{mark}{tenths % 10}{space}{unit[0]}") == pytest.approx(tenths / 10 * unit[1])


@st.composite
def damaged(draw, samples):
    """One of the files, with some runs of bytes replaced. Headers, which lie at either end, get the most."""
    name = draw(st.sampled_from(sorted(samples)))
    content = bytearray(samples[name])
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)) | st.integers(0, 200) | st.integers(-300, -1))
        new = draw(st.binary(max_size=4) | st.sampled_from([b"\xff" * 2, bytes(4), b'"', b",", b"\n", b"{", b"-"]))
        content[start : start + draw(st.sampled_from([len(new)] * 6 + [0, 10**6]))] = new
    return name, bytes(content)


@pytest.fixture(scope="module")
def photos():
    (pixels,), exif = panning([0], (24, 16)), Image.Exif()
    exif.update({0x0112: 6, 0x0110: "Phone"})
    exif.get_ifd(0x8769)[0xA405] = 26
    samples = {}
    for ending in ("jpg", "png", "heic", "avif", "webp", "tiff", "bmp", "ppm"):
        kind = Image.registered_extensions()[f".{ending}"]
        Image.fromarray(pixels).save(file := io.BytesIO(), kind, exif=exif.tobytes())
        samples[f"a.{ending}"] = file.getvalue()
    for ending, kind in (("png", "PNG"), ("pgm", "PPM")):
        Image.fromarray(pixels[..., 0].astype(np.uint16) * 20).save(file := io.BytesIO(), kind)
        samples[f"deep.{ending}"] = file.getvalue()
    return samples


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder, frames = tmp_path_factory.mktemp("clips"), list(panning(range(0, 24, 4), (48, 32)))
    codecs = {"a.mp4": "libx264", "a.mkv": "libx264", "a.avi": "mpeg4", "a.webm": "libvpx", "a.mts": "libx264"}
    return {name: encode(folder / name, frames, codec=codec).read_bytes() for name, codec in codecs.items()}


def written(folder, name, content):
    (folder / name).write_bytes(content)
    return folder / name


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
@examples(400)
@given(data=st.data())
def test_any_image(photos, tmp_path, data):
    path = written(tmp_path, *data.draw(damaged(photos)))
    with clear_errors():
        (shot,) = read_capture([path]).shots
        if np.prod(size := images.colour_size(shot.colour)) < 10**6:  # a larger one is only slow
            pixels = images.read_colour(shot.colour)
            assert (pixels.shape, pixels.dtype) == ((*size[::-1], 3), np.uint8)
            images.is_plain(path)
            assert np.isfinite(images.read_depth(path, 1000)).all()


@examples(150)
@given(data=st.data())
def test_any_video(clips, tmp_path, data):
    with clear_errors():
        capture = read_capture([written(tmp_path, *data.draw(damaged(clips)))])
        times = [shot.time_s for shot in capture.shots]
        assert times and times == sorted(set(times)) and np.isfinite(times).all()
        assert images.read_colour(capture.shots[-1].colour).size


@examples(12)
@given(sizes=st.lists(st.tuples(*[st.sampled_from([1, 2, 7, 40, 1500])] * 2), min_size=1, max_size=3))
def test_photos_of_any_shape_make_a_scene(tmp_path, sizes):
    paths = [tmp_path / f"{number}.png" for number in range(len(sizes))]
    for path, size in zip(paths, sizes, strict=True):
        Image.radial_gradient("L").resize(size).save(path, compress_level=1)
    rows = Scene(tmp_path / "scene").recon(paths, backend="sfm").rows
    assert [(one["width"], one["height"]) for one in rows] == sizes
    assert Scene(tmp_path / "scene").frames().images


LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | NAMES
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=2))
TRIPLES = st.lists(st.floats(0, 10) | st.sampled_from([0, 1e-300, 1e8]), min_size=3, max_size=3)


def spoilt(fields, others):
    """The fields, of which some are replaced or added."""
    changes = st.dictionaries(st.sampled_from([*fields, *others.split()]), VALUES, max_size=1)
    return st.builds(dict.__or__, st.fixed_dictionaries(fields), changes)


BOX = spoilt(
    {"label": st.sampled_from(["sofa", "tv"]), "center": TRIPLES, "size": TRIPLES}, "rotation name doubt facing"
)
BOX_FILES = spoilt(
    {"objects": st.lists(BOX, min_size=1, max_size=2), "generator": st.sampled_from(["", "Theodolite"])},
    "units up floor_z room_center room_area_m2 scale_error",
)
QUESTION = spoilt({"question": NAMES, "answer": NAMES, "inputs": NAMES}, "options id category")
QUESTIONS = {
    "q.csv": b'id,question,answer,inputs,options\n1,"How far, in cm?",1.5 m,a.jpg,\n2,Which?,B,~/a.jpg,"tv|sofa"\n',
    "q.jsonl": b'{"question": "Which?", "answer": "B", "inputs": ["a.jpg"], "options": "[\\"tv\\", \\"sofa\\"]"}\n' * 2,
}


def as_file(name):
    return lambda value: (name, json.dumps(value).encode())


@examples(120)
@given(file=BOX_FILES.map(as_file("a.json")) | damaged({"a.json": json.dumps(stage.box_file()).encode()}))
def test_any_box_file(tmp_path_factory, file):
    scene = Scene(folder := tmp_path_factory.mktemp("boxes"))
    with clear_errors():
        first, *_ = scene.import_(written(folder, *file)).rows
        for reading in (scene.size(of=first["of"]), scene.distance(a=first["of"], b="scene")):
            json.dumps(reading.to_json(), allow_nan=False)
            assert all(doubt is None or doubt >= 0 for doubt in reading.rows[0]["plus_minus"].values())


@examples(250)
@given(file=QUESTION.map(as_file("q.jsonl")) | damaged(QUESTIONS))
def test_any_question_file(tmp_path, file):
    with clear_errors():
        for item in read_own(written(tmp_path, *file), None):
            assert item.question and item.key and item.media
            assert item.metric != "mra" or np.isfinite(float(item.key))
