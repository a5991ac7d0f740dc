"""The same room in a new scene, once the models' results are in the cache. The weights are the released ones."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from speeds import Row, _rooms, seconds
from speeds._calls import resident, theo

FRAMES, PROMPTS = 64, ("chair", "table", "sofa", "tv", "plant")


def rows(scratch: Path) -> Iterator[Row]:
    scan = _rooms.scan(FRAMES)

    def build(warm: bool = True, prompts: tuple[str, ...] = PROMPTS) -> None:
        folder = mkdtemp(dir=scratch)
        theo("recon", scan, "--scene", folder, resident=warm)
        theo("segment", "--prompt", *prompts, "--scene", folder, resident=warm)

    with _rooms.detr(afresh=True), resident():
        first, warm, cold = seconds(build), seconds(build, 3), seconds(partial(build, False), 3)
        reordered = seconds(partial(build, prompts=PROMPTS[::-1]))
    work = f"The same room again: {FRAMES} frames, {len(PROMPTS)} prompts to DETR and SAM 2.1"
    yield Row(work, warm, first, "the first time", faster=20)
    yield Row("The same, with no resident process", cold, first, "the first time", faster=20)
    yield Row("The same, with the prompts reordered, so only the models are spared", reordered, first, "the first time")
