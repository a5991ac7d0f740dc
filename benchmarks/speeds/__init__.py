"""The parts of `speed.py`. Each module has `rows(scratch)`, which times its work beside a baseline."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    ours: float
    baseline: float | None = None
    against: str = ""
    faster: float | None = None  # the target: at least this many times less than the baseline
    within: float | None = None  # or at most this many times the baseline; with no baseline, at most this much
    unit: str = "s"

    def cells(self) -> list[str]:
        ours = f"{self.ours:.3g} {self.unit}"
        if self.baseline is None:
            target = f"{self.within:g} {self.unit}" if self.within else ""
            return [self.work, ours, "", "", self._judged(target, self.ours <= (self.within or 0))]
        baseline, gain = f"{self.against}: {self.baseline:.3g} {self.unit}", self.baseline / self.ours
        if self.within:
            target = self._judged(f"{self.within:g} times", 1 / gain <= self.within)
            return [self.work, ours, baseline, f"{1 / gain:.1f} times", target]
        target = self._judged(f"{self.faster:g}x" if self.faster else "", gain >= (self.faster or 0))
        return [self.work, ours, baseline, f"{gain:.1f}x {'faster' if self.unit == 's' else 'less'}", target]

    @staticmethod
    def _judged(target: str, met: bool) -> str:
        return target and f"{target}: {'met' if met else '**missed**'}"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median of the elapsed times."""
    taken = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)
