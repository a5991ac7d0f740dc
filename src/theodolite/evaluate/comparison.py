"""Runs side by side on the questions that all of them have finished, each against the first."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.evaluate.averages import estimate
from theodolite.evaluate.results import Results, described, grouped, points
from theodolite.evaluate.store import Record, RunFolder
from theodolite.toolkit.wording import counted


@dataclass(frozen=True)
class Comparison:
    runs: list[RunFolder]
    rows: list[list[Record]]  # for each run, the same questions in the same order
    figures: Record  # as --json prints them


def compare(folders: Sequence[Path]) -> Comparison:
    runs = [RunFolder(folder) for folder in folders]
    settings = [run.settings() | run.perception() for run in runs]
    results = [Results(run, run.items()) for run in runs]
    shared = [row["id"] for row in results[0].in_order() if all(row["id"] in other.rows for other in results)]
    rows = [[result.rows[name] for name in shared] for result in results]
    names = _names(folders)
    for name, own, theirs in zip(names, settings, rows, strict=True):
        if own["benchmark"] != settings[0]["benchmark"]:
            message = f"{names[0]} is a run of {settings[0]['benchmark']}, and {name} of {own['benchmark']}."
            raise InputError("not_comparable", message, "Compare runs of one benchmark.")
        if odd := [a["id"] for a, b in zip(rows[0], theirs, strict=True) if _asked(a) != _asked(b)]:
            message = f"Question {odd[0]} has another text or key in {name} than in {names[0]}."
            raise InputError("not_comparable", message, "Compare runs of one file and one --config.")
    if not shared:
        raise EvidenceError("nothing_shared", "No question is finished in every run.", "Run them with the same --ids.")

    differing = [key for key in dict.fromkeys(key for own in settings for key in own) if _differs(settings, key)]
    figures = []
    for name, own, theirs in zip(names, settings, rows, strict=True):
        base, parts = grouped(rows[0], "category"), {}
        by_id = {row["id"]: row for row in theirs}
        for category, first in base.items():
            parts[category] = _against(first, [by_id[row["id"]] for row in first])
        told = {"name": name, "settings": {key: own.get(key) for key in differing}}
        figures.append(told | _against(rows[0], theirs) | {"categories": parts})
    warnings = [
        f"Left out of {name}: {counted(len(result.items) - len(shared), 'question')} that not every run has finished."
        for name, result in zip(names, results, strict=True)
        if len(result.items) > len(shared)
    ]
    whole = {"benchmark": settings[0]["benchmark"], "n": len(shared), "runs": figures, "warnings": warnings}
    return Comparison(runs, rows, whole)


def _against(first: list[Record], rows: list[Record]) -> Record:
    changes = np.subtract(points(rows), points(first))
    difference, interval = estimate(first, changes.tolist())
    counts = {"better": int((changes > 0).sum()), "worse": int((changes < 0).sum())}
    return described(rows) | {"difference": difference, "difference_interval": interval, **counts}


def _asked(row: Record) -> tuple[str, str]:
    return row["question"], row["key"]


def _differs(settings: list[Record], key: str) -> bool:
    return any(own.get(key) != settings[0].get(key) for own in settings)


def _names(folders: Sequence[Path]) -> list[str]:
    """As much of each path as tells them apart."""
    top = os.path.commonpath([folder.parent for folder in folders])
    return [os.path.relpath(folder, top) for folder in folders]
