"""What is over a limit is refused by name, within little memory and time. What is as large as real use is read."""

import json
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from toolkit.stage import box_file
from video import encode

from theodolite import InputError, Scene, limits
from theodolite.capture.images import colour_size
from theodolite.evaluate.own import read_own


def black_png(path, width, height, rows):
    """States its size, and holds so many rows of it."""

    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes((1 + -(-width // 8)) * rows), 1)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, pixels, b"IEND"))))
    return path


def hollow(path, size, start=b""):
    """Takes no room on the disk."""
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(start)
    os.truncate(path, size)


def linked(folder, count, content, ending):
    folder.mkdir()
    for number in range(count):
        if number % 1000:
            os.link(f"{folder}/{number - number % 1000}{ending}", f"{folder}/{number}{ending}")
        else:
            (folder / f"{number}{ending}").write_bytes(content)


def test_what_is_over_a_limit_is_refused_at_once(tmp_path, batch, scene):
    black_png(tmp_path / "bomb.png", 20_000, 20_000, 20_000)  # 0.2 MB, and 1.6 GB once it is RGB
    black_png(tmp_path / "smaller.png", 12_000, 12_000, 12_000)
    black_png(tmp_path / "ribbon.png", 70_000, 2, 2)
    Image.new("RGB", (8, 8)).save(photo := tmp_path / "photo.jpg")
    hollow(tmp_path / "padded.jpg", 4 * 10**9, photo.read_bytes())
    hollow(tmp_path / "transforms.json", 4 * 10**9, b"{")
    hollow(tmp_path / "boxes.json", 4 * 10**9, b"{")
    (tmp_path / "many.json").write_text(json.dumps({"objects": box_file()["objects"] * 1000}))
    linked(tmp_path / "album", 3000, photo.read_bytes(), ".jpg")
    linked(tmp_path / "heap", limits.FOLDER_ENTRIES.most + 1, b"", ".jpg")
    encode(tmp_path / "long.mp4", [np.zeros((16, 16, 3), np.uint8)] * 2100)
    wall = encode(tmp_path / "wall.avi", [np.zeros((48, 64, 3), np.uint8)], codec="ffv1")
    wall.write_bytes(wall.read_bytes().replace(struct.pack("<II", 64, 48), struct.pack("<II", 15_000, 15_000)))
    refused = {
        "recon bomb.png": limits.IMAGE_PIXELS,
        "recon smaller.png": limits.IMAGE_PACKING,
        "recon ribbon.png": limits.IMAGE_SIDE,
        "recon padded.jpg": limits.IMAGE_BYTES,
        "recon wall.avi": limits.VIDEO_PIXELS,
        "recon album": limits.FRAMES,
        "recon long.mp4 --max-frames 5000": limits.FRAMES,
        "recon heap --max-frames 8": limits.FOLDER_ENTRIES,
        "recon transforms.json": limits.TEXT_BYTES,
        "import boxes.json": limits.LIST_BYTES,
        "import many.json": limits.BOXES,
        "segment" + "".join(f" --prompt thing{k}" for k in range(4000)): limits.VALUES,
        "count --of" + " chair" * 4000: limits.VALUES,
        "question " + "far? " * 10**6: limits.CHARACTERS,
    }
    replies = batch([*refused, "size --of sofa"], gigabytes=1, seconds=10, THEO_SCENE=str(scene.folder))
    for (line, limit), reply in zip(refused.items(), replies, strict=False):
        assert (reply["error"]["code"], reply["error"]["hint"]) == ("too_large", limit.hint), (line[:40], reply)
        assert f"{limit.most:,} {limit.unit}" in reply["error"]["message"]
    assert replies[-1]["rows"][0]["length_m"] == 2


def test_huge_questions_are_refused(tmp_path):
    hollow(tmp_path / "huge.csv", 4 * 10**9)
    (tmp_path / "long.jsonl").write_text(json.dumps({"question": "far? " * 10**5, "answer": 1, "inputs": "a.jpg"}))
    for name, limit in (("huge.csv", limits.LIST_BYTES), ("long.jsonl", limits.CHARACTERS)):
        with pytest.raises(InputError, match=limit.unit):
            read_own(tmp_path / name, None)
    with pytest.raises(InputError, match=limits.CHARACTERS.unit):
        Scene(tmp_path).question("far? " * 10**5)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")  # pytest undoes our own filter
def test_a_phones_200_megapixels_are_within_the_limit(tmp_path):
    os.truncate(black_png(tmp_path / "a.png", 16_320, 12_240, 1), 10**7)
    assert colour_size(tmp_path / "a.png") == (16_320, 12_240)


def test_the_manual_states_each_limit():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8").lower()
    for limit in (value for value in vars(limits).values() if isinstance(value, limits.Limit)):
        assert f"| {limit.unit.lower()} | {limit.most:,} |" in page
