"""What an agent waits for: a whole `theo` process, with and without the resident one."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from speeds import Row, _rooms, seconds
from speeds._calls import READOUTS, resident, theo


def rows(scratch: Path) -> Iterator[Row]:
    for frames, instances in (_rooms.SMALL, _rooms.LARGE):
        scene = _rooms.scene(scratch / str(frames), frames, instances)
        calls = {line: partial(theo, *line.split(), "--scene", scene.folder) for line in READOUTS}
        with resident():
            warm = {line: seconds(call, 11) for line, call in calls.items()}
            bare = seconds(partial(subprocess.run, [sys.executable, "-c", "pass"]), 21)
        cold = {line: seconds(partial(call, resident=False), 3) for line, call in calls.items()}
        size = f"{frames} frames and {instances} instances"
        for rank, line in zip(("slowest", "next"), sorted(warm, key=warm.get, reverse=True), strict=False):
            yield Row(f"Warm readout, {size}, {rank}: `{line}`", warm[line], bare, "`python -c pass`", within=4)
        line = max(cold, key=cold.get)
        yield Row(f"No resident process, {size}, slowest: `{line}`", cold[line], within=0.6)
    yield Row("`theo --help`", seconds(partial(theo, "--help"), 11), within=0.15)
