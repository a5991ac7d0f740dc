"""The questions on one scene, answered in turn. This is all that runs on a cluster, and it is given no key."""

import json
import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from theodolite.agents.ablations import read_parts
from theodolite.agents.episode import ask
from theodolite.agents.harnesses import load_harness
from theodolite.agents.model.endpoint import Rejected
from theodolite.agents.settings import Settings
from theodolite.agents.trajectory import Usage
from theodolite.api import Scene
from theodolite.errors import EvidenceError, InputError, Outage, TheoError
from theodolite.evaluate.items import Medium
from theodolite.evaluate.scenes import built, copy_scene
from theodolite.evaluate.store import Record, RunFolder
from theodolite.files import write_whole
from theodolite.perception.segment import choice
from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.reading import Reading

FIRST_WAIT_S, LONGEST_WAIT_S = 1.0, 60.0
_WOKEN_EVERY_S = 0.25


@dataclass(frozen=True)
class Job:
    run: RunFolder
    settings: Settings
    recon: dict[str, Any]  # its flags
    patience_s: float  # for an outage
    token: str  # the content of the run's `running` for as long as this job is wanted

    @property
    def wanted(self) -> bool:
        with suppress(FileNotFoundError):
            return (self.run.path / "running").read_text() == self.token
        return False


@dataclass(frozen=True)
class Batch:
    media: tuple[Medium, ...]
    questions: dict[str, str]  # by id


class _Failed(Exception):
    """This question could not be put, though others may be."""


def answer_batch(job: Job, batch: Batch) -> dict[str, str]:
    """Gives why each question that is left could not be put. Raises TheoError if no other could be either."""
    if not (job.run.path / "run.json").exists():
        message = f"A worker cannot see {job.run.path}."
        raise InputError("not_shared", message, "Put --out and the data where every worker has them at the same path.")
    settings = replace(job.settings, api_key=job.settings.api_key or os.environ.get("THEO_API_KEY"))
    measured, failures = "tools" not in read_parts(settings.without), {}

    @cache
    def scene() -> Path:
        if measured:
            choice.fetch_best(lambda _: None)  # now, or the first search would change it
            job.run.pin("detector", choice.at_hand().name)
        try:
            return built(batch.media, job.recon, job.run, measured)
        except (InputError, EvidenceError, OSError) as error:
            if getattr(error, "code", "") in ("mixed_settings", "bad_device"):
                raise
            names = ", ".join(medium.name for medium in batch.media[:3])
            raise _Failed(f"No scene could be built from {names}: {getattr(error, 'message', error)}") from error

    for item_id, question in batch.questions.items():
        folder = job.run.episode(item_id)
        try:
            # A worker of a killed run may still be at this question.
            with FileLock(folder.with_suffix(".lock")):
                if job.wanted and not job.run.has_answer(item_id):
                    _patiently(job, item_id, partial(_episode, question, settings, scene, folder))
        except _Failed as failure:
            failures[item_id] = str(failure)
    return failures


def _patiently(job: Job, item_id: str, episode: Callable[[], Record]) -> None:
    """An episode that met an outage is thrown away and begun again, so nothing of it is scored."""
    wait_s, waited_s = FIRST_WAIT_S, 0.0
    while job.wanted:
        try:
            return job.run.finish(item_id, episode())
        except Outage as outage:
            if waited_s >= job.patience_s:
                raise
            if not waited_s:
                write_whole(job.run.path / "outage", outage.message.encode(errors="replace"))
        until = time.monotonic() + min(wait_s, job.patience_s - waited_s)
        while job.wanted and time.monotonic() < until:
            time.sleep(min(wait_s, _WOKEN_EVERY_S))
        waited_s, wait_s = waited_s + wait_s, min(2 * wait_s, LONGEST_WAIT_S)
    return None


def _episode(question: str, settings: Settings, scene: Callable[[], Path], folder: Path) -> Record:
    try:
        load_harness(settings.harness_name)(Question.read(question), settings)
    except InputError as error:
        if error.code != "not_understood":
            raise
        return {"answer": None, "status": "refused", "why": error.message, "usage": Usage().to_json()}
    shutil.rmtree(folder, ignore_errors=True)
    copy_scene(scene(), folder / "scene")
    faults: list[TheoError] = []
    status, why = "answered", None

    def toolkit(argv: Sequence[str]) -> Reading:
        """An agent that is told that a tool is down answers by eye, and that answer must not count."""
        try:
            return Scene(folder / "scene").run(argv)
        except TheoError as error:
            if error.exit_code == 1 or error.code in ("broken_scene", "bad_device"):
                faults.append(error)
            raise
        except Exception as error:  # a fault of the toolkit's own, which the agent is told of as in `ask`
            raise TheoError("internal", f"Unexpected {type(error).__name__}: {error}") from error

    try:
        ask(question, toolkit, settings, folder, figures=False)
    except TheoError as error:
        if not faults:
            status, why = _scored_as(error, settings), error.message
    if faults:
        raise faults[0]
    for bulky in ("pictures", "history"):  # the report has the pictures
        shutil.rmtree(folder / "scene" / bulky, ignore_errors=True)
    trajectory = json.loads((folder / "trajectory.json").read_bytes())
    return {"status": status, "why": why} | {name: trajectory[name] for name in ("answer", "stopped", "usage")}


def _scored_as(error: TheoError, settings: Settings) -> str:
    """The status of an episode that ended with no answer. Raises unless that was the agent's own doing."""
    if error.code == "no_answer":
        return "unreadable"
    if error.exit_code != 1 and settings.harness_name == "offline":
        return "refused"
    if error.exit_code != 1 or isinstance(error, Rejected) or error.code in ("harness_failed", "internal"):
        raise _Failed(error.message) from error
    raise error
