"""Posed RGB-D `recon`, against decoding its files one after another with Pillow."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
from PIL import Image

from speeds import Row, _rooms, seconds
from speeds._calls import resident, theo

FRAMES = 64


def rows(scratch: Path) -> Iterator[Row]:
    scan = _rooms.scan(FRAMES)

    def decode() -> None:
        for path in scan.glob("*.png"):
            np.asarray(Image.open(path))

    def recon(warm: bool) -> float:
        return seconds(lambda: theo("recon", scan, "--scene", mkdtemp(dir=scratch), resident=warm), 5)

    with resident():
        taken = {"resident process warm": recon(True), "a cold process": recon(False)}
    decoding = seconds(decode, 5)
    for how, ours in taken.items():
        yield Row(f"Posed RGB-D `recon`, {FRAMES} frames, {how}", ours, decoding, "decoding the files", within=3)
