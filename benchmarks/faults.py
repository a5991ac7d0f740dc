"""Breaks off each command that writes, and checks the scene afterwards. Masks come from the renderer.

    python benchmarks/faults.py kills [--times 210]   # SIGKILL at a random step of the work, or of the writing
    python benchmarks/faults.py disks [--times 105]   # a full tmpfs for the scene, then for the cache; needs `unshare`
    python benchmarks/faults.py crowds [--times 10]   # eight clients at once

It stops at the first fault, and else prints what happened how often.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice, product
from pathlib import Path
from unittest import mock

from mishaps import disks, processes
from mishaps.cases import LINES, Cases
from stand_in import StandIn

USUAL_TIMES = {"kills": 210, "disks": 105, "crowds": 10}


def kills(cases: Cases, folder: Path, times: int, rng: random.Random) -> Iterator[str]:
    with processes.installed(cases) as theo:
        for victim, name in islice(cycle(product(processes.VICTIMS, LINES)), times):
            case, kind = cases.named(name), rng.choice(["work", "disk", "disk"])
            kind, where, state = theo.kill(case, folder / "place", victim, kind, rng.randrange(case.steps[kind]))
            yield from (f"killed: {victim}", f"landed: {'work' if kind == 'work' else where.partition(':')[0]}")
            yield f"state: {state}"
        theo.run(cases.named("recon").line, folder / "place", resident=False)
        assert not list(Path(theo.environment["TMPDIR"]).glob("theodolite-scratch-*"))


def full_disks(cases: Cases, folder: Path, times: int, rng: random.Random) -> Iterator[str]:
    (disk := folder / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk], check=True)
    try:
        for name in islice(cycle(LINES), times):
            yield f"scene: {disks.full_scene(cases, cases.named(name), disk, rng.random())}"
        place, question = folder / "place", "How high is the top of the table?"
        row = {"question": question, "answer": "0.75 m", "inputs": str(cases.inputs / "scan")}
        (folder / "own.jsonl").write_text(json.dumps(row))
        lines = [
            (f"recon {cases.inputs}/scan --backend da3 --max-frames 2 --scene scene", "0"),
            (f"ask '{question}' {cases.inputs}/scan", "0"),
            (f"eval {folder}/own.jsonl --out run", "0"),
            ("drop --instance table --scene scene", "1"),
        ]
        with StandIn(cases.inputs / "scan").installed(), cases.oracle.installed():
            for line, resident in islice(cycle(lines), times // 5):
                cases.named("drop").copy(place)
                with mock.patch.dict(os.environ, THEO_RESIDENT=resident):
                    outcome = disks.full_cache(line, place, disk, rng.choice([0, rng.randrange(1 << 20)]))
                yield f"cache, {line.split()[0]}: {outcome}"
    finally:
        subprocess.run(["umount", disk], check=True)


def crowds(cases: Cases, folder: Path, times: int, _: random.Random) -> Iterator[str]:
    with processes.installed(cases) as theo:
        for resident in (False, True):
            calls = theo.crowd(cases.named("drop"), folder / "place", resident, clients=8, rounds=times)
            yield from [f"calls {'with' if resident else 'without'} the resident process"] * calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=USUAL_TIMES)
    parser.add_argument("--times", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.what == "disks" and not given.unshared:
        os.execvp("unshare", ["unshare", "--map-root-user", "--mount", sys.executable, *sys.argv, "--unshared"])
    folder = Path(tempfile.mkdtemp())
    os.environ.update(THEO_CACHE=str(folder / "cache"), THEO_RESIDENT="0")
    run = {"kills": kills, "disks": full_disks, "crowds": crowds}[given.what]
    seen = run(Cases(folder / "inputs"), folder, given.times or USUAL_TIMES[given.what], random.Random(given.seed))
    for what, count in sorted(Counter(seen).items()):
        print(f"{count:5}  {what}")
    shutil.rmtree(folder)  # after a fault it stays, to be looked at


if __name__ == "__main__":
    main()
