"""The same room in a new scene, once the models' results are in the cache. The weights are the released ones."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from unittest import mock

from speeds import Row, _rooms, seconds
from speeds._calls import resident, theo

FRAMES, PROMPTS = 64, ("chair", "table", "sofa", "tv", "plant")


def rows(scratch: Path) -> Iterator[Row]:
    scan = _rooms.scan(FRAMES)

    def build(warm: bool) -> None:
        folder = mkdtemp(dir=scratch)
        theo("recon", scan, "--scene", folder, resident=warm)
        theo("segment", "--prompt", *PROMPTS, "--scene", folder, resident=warm)

    with mock.patch.dict(os.environ, THEO_DETECTOR="detr"), resident():
        first = seconds(partial(build, True))
        taken = {"": seconds(partial(build, True), 3), ", cold processes": seconds(partial(build, False))}
    for how, ours in taken.items():
        work = f"The same room again: {FRAMES} frames, {len(PROMPTS)} prompts to DETR and SAM 2.1{how}"
        yield Row(work, ours, first, "the first time", faster=20)
