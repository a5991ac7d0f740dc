"""Times Theodolite beside its baselines in one run, and prints the table of docs/performance.md.

    python benchmarks/speed.py [PART ...]

The inputs are rendered rooms that nothing was tuned on. Times are elapsed, so run it on an idle machine. The networks
run on the GPU if there is one.
"""

import argparse
import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

import speeds


def main() -> None:
    parts = [module.name for module in pkgutil.iter_modules(speeds.__path__) if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; all if none is named")
    chosen = parser.parse_args().parts or parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    print("| Work | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    for part in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["THEO_CACHE"] = str(Path(scratch, "cache"))
            for row in importlib.import_module(f"speeds.{part}").rows(Path(scratch)):
                print(f"| {' | '.join(row.cells())} |", flush=True)


if __name__ == "__main__":
    main()
