"""The ways to get from a question to an answer. Each is imported only when it is used."""

from importlib import import_module
from typing import Protocol

from theodolite.agents.run import Run
from theodolite.agents.settings import Settings
from theodolite.errors import InputError
from theodolite.toolkit.checking.question import Question

HARNESSES = {
    "builtin": "theodolite.agents.harnesses.builtin.loop:Builtin",
    "offline": "theodolite.agents.harnesses.offline.harness:Offline",
    "openhands": "theodolite.agents.harnesses.stock.openhands:OpenHands",
    "codex": "theodolite.agents.harnesses.stock.codex:Codex",
    "claude": "theodolite.agents.harnesses.stock.claude:Claude",
    "kernel": "theodolite.agents.harnesses.kernel.harness:KernelHarness",
}


class Harness(Protocol):
    def __init__(self, question: Question, settings: Settings) -> None:
        """Raises TheoError if it cannot take the question. Nothing has been built or written yet."""

    def solve(self, run: Run) -> None:
        """Works on the built scene until `run.answer` has accepted a value, or raises TheoError."""


def load_harness(name: str) -> type[Harness]:
    if name not in HARNESSES:
        message = f"There is no harness {name!r}. The harnesses are {', '.join(HARNESSES)}."
        raise InputError("unknown_harness", message, "Leave out --harness: builtin with a model, offline without.")
    module, _, attribute = HARNESSES[name].partition(":")
    harness: type[Harness] = getattr(import_module(module), attribute)
    return harness
