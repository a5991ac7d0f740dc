"""A benchmark's own way of averaging, and bootstrap intervals for it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from theodolite.evaluate.store import Record
from theodolite.geometry import Array

RESAMPLES = 2000
FEWEST_SCENES = 20  # with fewer, resampling them tells too little, and questions are resampled instead
FEWEST_ITEMS = 5


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None  # 95%


def average(items: Sequence[Record], values: Sequence[float]) -> float:
    return float(_averages(items, values, np.zeros(len(items), int), np.ones((1, 1)))[0])


def estimate(items: Sequence[Record], values: Sequence[float]) -> Estimate:
    """Questions on one scene share its faults, so whole scenes are resampled. The same input gives the same result."""
    value = round(average(items, values), 4)
    if len(items) < FEWEST_ITEMS:
        return Estimate(value, None)
    units = _numbered([item["scene"] for item in items])
    if units.max() + 1 < FEWEST_SCENES:
        units = np.arange(len(items))
    count = units.max() + 1
    drawn = np.random.default_rng(0).integers(count, size=(RESAMPLES, count)) + count * np.arange(RESAMPLES)[:, None]
    times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
    low, high = np.percentile(_averages(items, values, units, times), [2.5, 97.5]).round(4).tolist()
    return Estimate(value, (low, high))


def _averages(items: Sequence[Record], values: Sequence[float], units: Array, times: Array) -> Array:
    """The average for each row of `times`, which says how often each unit counts. What has no item is left out."""
    cells = _numbered([f"{item['task']}\n{item['category']}" if item["task"] else "" for item in items])
    tasks = _numbered([item["task"] for item in items])
    sums, counts = np.zeros((2, times.shape[1], cells.max() + 1))
    np.add.at(sums, (units, cells), values)
    np.add.at(counts, (units, cells), 1)
    in_task = np.zeros((cells.max() + 1, tasks.max() + 1))
    in_task[cells, tasks] = 1
    sums, counts = times @ sums, times @ counts
    sums, counts = (sums / counts.clip(1)) @ in_task, (counts > 0) @ in_task
    return (sums / counts.clip(1)).sum(axis=1) / (counts > 0).sum(axis=1)


def _numbered(names: list[str]) -> Array:
    return np.unique(names, return_inverse=True)[1]
