"""A coding agent in a workspace, with `theo` on its PATH and the relay for its model."""

import json
import subprocess
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from theodolite.agents import availability
from theodolite.agents.harnesses.led import Brief, Led, Turn
from theodolite.agents.model.dialect import Part, Reply
from theodolite.agents.model.relay import Relay
from theodolite.agents.sandbox import bubblewrap, programs
from theodolite.agents.sandbox.workspace import Launch, Workspace, workspace
from theodolite.agents.settings import Settings
from theodolite.errors import InputError, TheoError
from theodolite.toolkit.checking.question import Question


@dataclass(frozen=True)
class Order:
    """All that one run of the program depends on."""

    workspace: Workspace
    url: str  # of the relay, without /v1
    key: str  # the relay's
    model: str
    instruction: str
    parts: Sequence[Part]
    resume: bool  # the conversation of the run before
    patience_s: int  # how long it must be willing to wait for the model or a command: the episode keeps the time


class Stock(Led):
    name: str

    def __init__(self, question: Question, settings: Settings) -> None:
        super().__init__(question, settings)
        if not (path := availability.program_path(self.name)):
            missing = availability.coding_agent(self.name)
            raise InputError("no_harness", missing.detail, missing.hint)
        if not settings.unconfined:
            bubblewrap.require(self.name)
        try:
            self.program = self.find(path)
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise InputError("no_harness", f"{path} cannot be run: {error}", self._reinstall) from None

    def find(self, path: str) -> programs.Program:
        return programs.executable(path)

    @abstractmethod
    def launch(self, order: Order) -> Launch: ...

    @contextmanager
    def agent(self, brief: Brief) -> Iterator[Turn]:
        brief.run.trajectory.confined = confined = not self.settings.unconfined
        with workspace(brief.run, brief.gate, confined=confined) as place:
            yield partial(self._turn, brief, place, Relay(brief.model))

    def _turn(self, brief: Brief, place: Workspace, relay: Relay, parts: Sequence[Part]) -> str:
        run, model, before = brief.run, brief.model, brief.model.last_reply
        patience_s = int(min(self.settings.max_seconds, 86_400)) + 60

        def launch_for(url: str) -> Launch:
            return self.launch(
                Order(place, url, relay.token, model.name, brief.instruction, parts, bool(before), patience_s)
            )

        def over() -> bool:
            return run.answered or brief.budget.left("seconds") <= 0

        with place.launched(launch_for, self.program.needs, relay.serve) as process:
            status = process.attend(over)
        if run.answered:
            return ""
        brief.budget.check("seconds")
        if relay.rejections:
            raise relay.rejections[-1]
        # Its exit status says little: each of them can fail and exit with 0.
        said = "".join(filter(str.isprintable, " ".join(process.output.decode(errors="replace").split())[-600:]))
        if not model.last_reply:
            message = f"{self.name} ended with status {status} before the model had replied: {said}"
            raise TheoError("harness_failed", message, self._reinstall)
        if status:
            run.warn(f"{self.name} ended with status {status}: {said}")
        return _closing_words(model.last_reply)

    @property
    def _reinstall(self) -> str:
        tested, variable = availability.PACKAGES[self.name], f"THEO_{self.name.upper()}"
        return f"The tested version is {tested}. Name the program itself, not a wrapper, in {variable}."


def _closing_words(reply: Reply) -> str:
    """OpenHands has the model put them in a call of its tool `finish`."""
    for call in reply.tool_calls:
        with suppress(ValueError, LookupError, TypeError):
            if call.name == "finish":
                return str(json.loads(call.arguments)["message"])
    return reply.text
