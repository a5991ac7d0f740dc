"""Whether memory levels off as one process builds and searches scene after scene, with the real models. Needs Linux.

Each scene is one new frame. The cache's limit is lowered, so that it is reached.
"""

import os
import resource
import shutil
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from speeds import Row
from speeds._networks import scan
from theodolite import Scene
from theodolite.perception import cache

SCENES, SETTLED = 20, 5
CACHE_MB = 50


def rows(scratch: Path) -> Iterator[Row]:
    os.environ["THEO_DETECTOR"], resident = "detr", []
    for number in range(SCENES):
        (one := scratch / f"scan{number}").mkdir()
        for path in [scan() / "camera-intrinsics.txt", *scan().glob(f"frame-{number:06d}.*")]:
            shutil.copy(path, one)
        (scene := Scene(scratch / f"scene{number}")).recon(str(one))
        with mock.patch.object(cache, "MOST_BYTES", CACHE_MB * 10**6):
            scene.segment(prompt=["chair", "dining table"])
        resident.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e9)
    stored = sum(path.stat().st_size for path in (scratch / "cache" / "perception").iterdir())
    late, early = max(resident[-SETTLED:]), max(resident[:SETTLED])
    yield Row(f"Memory in the last {SETTLED} of {SCENES} scenes", late, early, "In the first", within=1.2, unit="GB")
    yield Row("The cache after them", stored / 1e6, CACHE_MB, "Its limit", within=1.2, unit="MB")
