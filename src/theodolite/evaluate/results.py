"""A run's answers against their keys. Scores are always worked out afresh from the answers."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from theodolite.evaluate.averages import average, estimate
from theodolite.evaluate.metrics import METRICS, view_change_by_truth
from theodolite.evaluate.store import FORMAT, Record, RunFolder, slug
from theodolite.toolkit.checking.question import Question

COSTS = ("tokens", "input_tokens", "cached_tokens", "output_tokens", "model_calls", "calls", "agent_calls", "seconds")


class Results:
    def __init__(self, run: RunFolder, items: list[Record]) -> None:
        self.run, self.items = run, items
        self.rows: dict[str, Record] = {}  # of the finished items, by id
        self._left = {slug(item["id"]): item for item in items}
        self.refresh()

    def refresh(self) -> None:
        for name in self.run.finished() & self._left.keys():
            item = self._left.pop(name)
            self.rows[item["id"]] = _scored(item, self.run.answer(item["id"]))

    def in_order(self) -> list[Record]:
        return [self.rows[item["id"]] for item in self.items if item["id"] in self.rows]

    def score(self) -> float | None:
        return average(rows, points(rows)) if (rows := self.in_order()) else None

    def save(self, failures: dict[str, str]) -> Record:
        rows = self.in_order()
        summary = {"theodolite_run": FORMAT, **self.run.settings(), "perception": self.run.perception()}
        summary |= {"planned": len(self.items), "complete": not self._left, **described(rows)}
        summary["categories"] = {name: described(some) for name, some in grouped(rows, "category").items()}
        if any(row["task"] not in ("", row["category"]) for row in rows):
            summary["tasks"] = {name: described(some) for name, some in grouped(rows, "task").items()}
        if any(row["metric"] == "view-change" for row in rows):
            summary["score_by_truth"] = round(average(rows, points(rows, _by_truth)), 4)
        summary["failed"] = {name: why for name, why in failures.items() if name not in self.rows}
        self.run.write_lines("results.jsonl", rows)
        self.run.write("summary.json", summary)
        return summary


def described(rows: Sequence[Record]) -> Record:
    """`usage` is the mean for a question."""
    score, interval = estimate(rows, points(rows)) if rows else (None, None)
    if interval and interval[0] == interval[1]:  # all scored alike, which does not make the score certain
        interval = None
    statuses = Counter(row["status"] for row in rows)
    usage = {name: round(float(np.mean([row["usage"][name] for row in rows])), 3) for name in COSTS} if rows else {}
    counts = {"n": len(rows), "unreadable": statuses["unreadable"], "refused": statuses["refused"]}
    return {"score": score, "interval": interval, **counts, "usage": usage}


def points(rows: Sequence[Record], score: Callable[[Record], float] = lambda row: row["score"]) -> list[float]:
    return [100 * score(row) for row in rows]


def grouped(rows: Sequence[Record], field: str) -> dict[str, list[Record]]:
    """Empty if no row has the field."""
    names = sorted({row[field] for row in rows})
    return {name or "(none)": [row for row in rows if row[field] == name] for name in names} if any(names) else {}


def _scored(item: Record, answer: Record) -> Record:
    score, status = None, answer["status"]
    if status == "answered":
        score = METRICS[item["metric"]](Question.read(item["question"]), str(answer["answer"]), item["key"])
        status = "unreadable" if score is None else status
    return item | answer | {"status": status, "score": score or 0.0}


def _by_truth(row: Record) -> float:
    return view_change_by_truth(str(row["answer"]), row["key"]) if row["metric"] == "view-change" else row["score"]
