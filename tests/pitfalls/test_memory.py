"""Memory grows neither with a clip's length nor with the number of scenes that a process has seen."""

import gc
import shutil
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from video import encode, panning

from theodolite import Scene

READ = """
import sys
from pathlib import Path
from theodolite.capture.discover import read_capture
for clip in sys.argv[1:]:
    capture = read_capture([Path(clip)])
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    print(peak, capture.shots[-1].time_s, *capture.notes, sep="|")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_long_clip_takes_the_memory_of_a_short_one(tmp_path):
    loop = list(panning(np.arange(384), (64, 48)))
    clips = [
        encode(tmp_path / f"{count}.mp4", (loop[k % 384] for k in range(count)), bf="3") for count in (100, 10_000)
    ]
    lines = subprocess.check_output([sys.executable, "-c", READ, *clips], text=True).splitlines()
    (short_kb, *_), (long_kb, last_s, note) = (line.split("|") for line in lines)
    assert int(long_kb) - int(short_kb) < 15_000  # its frames would take 46 MB as decoded
    assert float(last_s) > 0.97 * 10_000 / 30
    assert note.startswith("Took 64 sharp frames of 10000.mp4, from ")


def test_memory_levels_off_as_scenes_come_and_go(scene, tmp_path):
    def visit(numbers):
        for number in numbers:
            other = Scene(shutil.copytree(scene.folder, tmp_path / str(number)))
            other.distance(a="sofa", b=["tv", "lamp", "dining table", *(f"f{k}:50%,90%" for k in range(6))])
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        filled, later = visit(range(40)), visit(range(40, 60))
    finally:
        tracemalloc.stop()
    assert later < 1.05 * filled
