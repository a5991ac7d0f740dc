"""A run from start to end: what is left to ask, who asks it, and the score so far."""

import hashlib
import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, wait
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

from filelock import FileLock, Timeout

import theodolite
from theodolite.agents.ablations import read_parts
from theodolite.agents.settings import Settings
from theodolite.errors import InputError
from theodolite.evaluate import pools
from theodolite.evaluate.choosing import media_of
from theodolite.evaluate.items import Item
from theodolite.evaluate.results import Results
from theodolite.evaluate.store import Record, RunFolder
from theodolite.evaluate.worker import Batch, Job
from theodolite.toolkit.commands.recon import asked_backend

_LOOK_EVERY_S = 0.5


@dataclass(frozen=True)
class Plan:
    benchmark: str
    config: str | None
    items: list[Item]
    settings: Settings
    recon: dict[str, Any]  # its flags


def run_plan(
    plan: Plan,
    run: RunFolder,
    *,
    threads: int = 4,
    cluster: str | None = None,
    patience_s: float = 300,
    on_progress: Callable[[Results, int], None] = lambda results, failed: None,
    on_outage: Callable[[str], None] = lambda message: None,
) -> Record:
    """Asks what the run lacks, and gives its summary, which is written however the run ends."""
    settings = replace(plan.settings, without=read_parts(plan.settings.without))
    records = list(map(_record, plan.items))
    with _held(run):
        run.begin(_decisive(plan, settings), records)
        results = Results(run, records)
        failures: dict[str, str] = {}
        # Dask's messages are not encrypted, so its workers take the model's key from their own environment.
        sent = replace(settings, api_key=None) if cluster else settings
        job = Job(run, sent, plan.recon, patience_s, os.urandom(8).hex())
        left = [item for item in plan.items if item.id not in results.rows]
        batches = _batches(left, len(left) if cluster else math.ceil(len(left) / threads))
        (run.path / "running").write_text(job.token)
        try:
            pool = (
                pools.on_cluster(job, batches, cluster) if cluster and left else pools.in_threads(job, batches, threads)
            )
            with pool as futures:
                waiting = set(futures)
                while waiting:
                    on_progress(results, len(failures))
                    done, waiting = wait(waiting, _LOOK_EVERY_S, FIRST_EXCEPTION)
                    results.refresh()
                    if (note := run.path / "outage").exists():
                        on_outage(f"{note.read_text(encoding='utf-8')} Trying again for up to {patience_s:g} s.")
                        note.unlink()
                    for future in done:
                        failures |= future.result()
        finally:
            for passing in ("running", "outage"):
                (run.path / passing).unlink(missing_ok=True)
            results.refresh()
            summary = results.save(failures)
    return summary


@contextmanager
def _held(run: RunFolder) -> Iterator[None]:
    run.require_own()
    try:
        lock = FileLock(run.path / "lock").acquire(blocking=False)
    except Timeout:
        message = f"Another `theo eval` is at work in {run.path}."
        raise InputError("run_in_use", message, "Wait for it, or use another --out.") from None
    with lock:
        yield


def _decisive(plan: Plan, settings: Settings) -> Record:
    """What can change a score. The endpoint's address is left out: a server moves, and a URL can hold a secret."""
    agent = {name: value for name, value in asdict(settings).items() if name not in ("base_url", "api_key")}
    recon = plan.recon | {"backend": asked_backend(plan.recon["backend"], plan.recon["preset"])}
    asked = {"benchmark": plan.benchmark, "config": plan.config, "version": theodolite.__version__}
    return asked | agent | {"harness": settings.harness_name} | recon


def _record(item: Item) -> Record:
    scene = hashlib.sha256(ascii([medium.name for medium in media_of(item)]).encode()).hexdigest()[:16]
    return {name: value for name, value in vars(item).items() if name != "media"} | {"scene": scene}


def _batches(items: list[Item], most: int) -> list[Batch]:
    """One for each scene, unless it has more than `most` questions."""
    scenes = defaultdict(list)
    for item in items:
        scenes[media_of(item)].append(item)
    return [
        Batch(media, {item.id: item.question for item in group[start : start + most]})
        for media, group in scenes.items()
        for start in range(0, len(group), most)
    ]
