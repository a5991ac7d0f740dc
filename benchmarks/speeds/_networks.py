"""What the parts that time networks share."""

import gc
import os
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from PIL import Image

from speeds import seconds
from theodolite.perception import networks
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.scan import write_scan

KEPT = Path(__file__).parents[2] / "build" / "scans"
SEED, FRAMES = 9001, 32
ON_GPU = networks.device().type == "cuda"
WHERE = "GPU" if ON_GPU else "CPU"


class Cost(NamedTuple):
    seconds: float
    gpu_gb: float  # the peak of what PyTorch holds, with the weights


def scan() -> Path:
    """A rendered room with JPEG frames. It is kept, since rendering takes a minute."""
    if not (folder := KEPT / f"room{SEED}").exists():
        write_scan(random_room(SEED, FRAMES), partial := folder.with_suffix(".part"), noise=0.5, seed=SEED)
        for path in partial.glob("*.color.png"):
            Image.open(path).save(path.with_suffix(".jpg"), quality=92)
            path.unlink()
        partial.rename(folder)
    return folder


def cost(work: Callable[[Path], object], scratch: Path, before: Callable[[Path], object] = lambda _: None) -> Cost:
    """Each run gets a new folder and an empty cache. On a GPU, the median of three runs that follow a first."""
    gc.collect()
    taken = []
    for _ in range(4 if ON_GPU else 1):
        os.environ["THEO_CACHE"] = str((folder := Path(tempfile.mkdtemp(dir=scratch))) / "cache")
        before(folder)
        if ON_GPU:
            torch.cuda.reset_peak_memory_stats()
        taken.append(seconds(lambda folder=folder: work(folder)))
    return Cost(statistics.median(taken[-3:]), torch.cuda.max_memory_allocated() / 1e9 if ON_GPU else 0.0)
