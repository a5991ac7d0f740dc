"""Photos in every mode, under any name, in any folder."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image
from toolkit.stage import refusal

from theodolite import Scene
from theodolite.scene import frames, store
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.scan import write_scan

RED, BLUE, WHITE = (200, 30, 30), (30, 30, 200), (255, 255, 255)


def halves(left, right, dtype=np.uint8):
    return Image.fromarray(np.array([[left] * 32 + [right] * 32] * 48, dtype))


def seen(folder, *inputs):
    """The colours left and right of each frame that `recon` stores."""
    reading = Scene(folder).recon(list(inputs), backend="sfm")
    draft = store.Draft(folder, store.load(folder))
    pictures = [frames.colour(draft, number) for number in range(len(reading.rows))]
    return reading, np.array([[picture.getpixel((x, 24)) for x in (12, 52)] for picture in pictures])


COLOURED, GREYS = halves(RED, BLUE), [[64] * 3, [192] * 3]
PALETTE = COLOURED.convert("P", palette=Image.Palette.ADAPTIVE, colors=2)
PHOTOS = {  # the picture, how it is saved, and the colours that it shows
    "cmyk.JPG": (COLOURED.convert("CMYK"), {}, [RED, BLUE]),
    "cmyk.TIF": (COLOURED.convert("CMYK"), {}, [RED, BLUE]),
    "progressive.jfif": (COLOURED, {"progressive": True}, [RED, BLUE]),
    "IMG_0001.HEIC": (COLOURED, {}, [RED, BLUE]),
    "web.avif": (COLOURED, {}, [RED, BLUE]),
    "really a png.Jpeg": (COLOURED, {"format": "PNG"}, [RED, BLUE]),
    "grey.jpg": (halves(64, 192), {}, GREYS),
    "grey 16.PNG": (halves(64 * 257, 192 * 257, np.uint16), {}, GREYS),
    "grey 16.tiff": (halves(64 * 257, 192 * 257, np.uint16), {}, GREYS),
    "float.tiff": (halves(64 / 255, 192 / 255, np.float32), {}, GREYS),
    "two tones.png": (halves(0, 255).convert("1"), {}, [(0, 0, 0), WHITE]),
    "palette.png": (PALETTE, {}, [RED, BLUE]),
    "palette with a hole.png": (PALETTE, {"transparency": PALETTE.getpixel((0, 0))}, [WHITE, BLUE]),
    "alpha.webp": (halves((*RED, 255), (*BLUE, 0)), {"lossless": True}, [RED, WHITE]),
    "grey alpha.png": (halves((64, 255), (0, 0)), {}, [GREYS[0], WHITE]),
}


def test_every_mode_and_ending_shows_its_colours(tmp_path):
    pillow_heif.register_heif_opener()
    (folder := tmp_path / "Été à l'hôtel [1] 100%").mkdir()
    for name, (picture, options, _) in PHOTOS.items():
        picture.save(folder / name, **options)
    (folder / "colour 16.png").write_bytes(cv2.imencode(".png", np.uint16(COLOURED)[..., ::-1] * 257)[1])
    reading, colours = seen(tmp_path / "scene", folder)
    shown = {name: colours for name, (*_, colours) in PHOTOS.items()} | {"colour 16.png": [RED, BLUE]}
    errors = {
        row["file"]: np.abs(pair - shown[row["file"]]).max() for row, pair in zip(reading.rows, colours, strict=True)
    }
    assert errors == pytest.approx(dict.fromkeys(shown, 0), abs=5)


def test_broken_exif_costs_no_photo(tmp_path):
    COLOURED.save(tmp_path / "a.webp", exif=b"Exif\0\0mangled by an editor")
    assert seen(tmp_path / "scene", tmp_path / "a.webp")[1][0] == pytest.approx(np.array([RED, BLUE]), abs=5)


def test_stray_files_are_named_and_one_photo_is_an_input(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    COLOURED.save(folder / "a.jpg")
    for name in ("._a.jpg", ".DS_Store", "notes.txt", "a.DNG", "Thumbs.db"):
        (folder / name).write_bytes(b"\0\5\26\7")
    reading, _ = seen(tmp_path / "all", folder)
    assert [row["file"] for row in reading.rows] == ["a.jpg"]
    assert "Skipped what is not a photo: a.DNG, notes.txt, Thumbs.db." in reading.details
    assert seen(tmp_path / "one", folder / "a.jpg")[0].rows == reading.rows


@pytest.mark.parametrize("call", ["recon '~$photos'", "import '~$boxes.json'"])
def test_a_tilde_that_is_no_home_is_a_name(scene, call):
    assert refusal(scene, call).code == "missing_file"


def test_spaces_and_accents_in_the_input_the_scene_and_the_cache(tmp_path, monkeypatch):
    def theo(*argv):
        return json.loads(subprocess.check_output([sys.executable, "-m", "theodolite", *argv, "--json"], cwd=tmp_path))

    write_scan(replace(demo_room(), cameras=demo_room().cameras[:3]), tmp_path / "Büro [2] 部屋", width=160)
    monkeypatch.setenv("THEO_SCENE", "scène d'été")
    monkeypatch.setenv("THEO_CACHE", str(cache := tmp_path / "Zoë's caché"))
    monkeypatch.delenv("THEO_RESIDENT", raising=False)
    try:
        assert [row["group"] for row in theo("recon", "Büro [2] 部屋")["rows"]] == [0, 0, 0]
        assert theo("elevation", "--of", "camera:f0")["rows"][0]["top_m"] == pytest.approx(1.6, abs=0.02)
        assert Path(theo("bev")["images"][0]).parent == tmp_path / "scène d'été" / "pictures"
        theo("add-instance", "--name", "café", "--at-camera", "0")
        theo("add-instance", "--name", "bureau", "--at-camera", "2")
        asked = theo("ask", "How far is the bureau from the café?", "--harness", "offline")
    finally:
        theo("stop")
    assert asked["answer"] == pytest.approx(2.06, abs=0.02)
    assert Path(asked["report"]).is_file() and Path(asked["report"]).is_relative_to(cache)
