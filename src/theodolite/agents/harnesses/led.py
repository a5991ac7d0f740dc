"""The course of every episode that a model leads: the opening, its work, one reminder, and a last call."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from theodolite.agents.ablations import read_parts
from theodolite.agents.answers import read_answer
from theodolite.agents.gate import Gate, in_words
from theodolite.agents.instruction import instruction, prompt
from theodolite.agents.limits import Budget, Stop, limits_of
from theodolite.agents.model.client import Model
from theodolite.agents.model.dialect import Dialect, Part
from theodolite.agents.model.endpoint import Endpoint, Rejected
from theodolite.agents.opening import opening, pictures_of
from theodolite.agents.run import Run
from theodolite.agents.settings import Settings
from theodolite.errors import TheoError
from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.reading import Reading

# Says something to the agent and lets it work until it has answered or stops. Gives its closing words; may raise Stop.
Turn = Callable[[Sequence[Part]], str]

_MOST_EVIDENCE_CHARACTERS, _MOST_EVIDENCE_PICTURES = 24_000, 4  # the newest of each
_MOST_LAST_WORDS = 2000
_CHECK_TOOLS = "Check that the endpoint supports tool calls."
_BY_EYE = "No reading is known to support the answer, so it may be the model's judgement by eye. See the report."


@dataclass(frozen=True)
class Brief:
    """What an agent works with."""

    run: Run
    gate: Gate
    model: Model
    budget: Budget
    instruction: str


class Led(ABC):
    dialect: Dialect
    unsupported = _BY_EYE  # the warning on an answer that rests on no reading

    def __init__(self, question: Question, settings: Settings) -> None:
        limits_of(settings)
        self.settings = replace(settings, without=read_parts(settings.without))
        self._endpoint = Endpoint(settings)

    @abstractmethod
    def agent(self, brief: Brief) -> AbstractContextManager[Turn]:
        """The agent, which remembers its earlier turns."""

    def first_parts(self, run: Run) -> list[Part]:
        """What the agent is shown before the question."""
        return opening(run, self.settings.without)

    def last_step(self) -> str:
        return "" if "tools" in self.settings.without else prompt("last_step")

    def force_ending(self, brief: Brief, shown: list[Part], stop: Stop) -> None:
        told = brief.gate.told
        evidence = "\n\n".join(f"$ theo {shlex.join(argv)}\n{in_words(result)}" for argv, result in told)
        pictures = [picture for _, result in told if isinstance(result, Reading) for picture in pictures_of(result)]
        last_call(brief, [*shown, *measured(evidence, pictures)], stop)

    def solve(self, run: Run) -> None:
        without, budget = self.settings.without, Budget(self.settings, run.trajectory.usage)
        run.trajectory.without, run.trajectory.limits = list(without), budget.limits
        shown = self.first_parts(run)
        model = Model(self._endpoint, self.dialect, run, budget, self.last_step())
        brief = Brief(run, Gate(run, without, budget), model, budget, instruction(without))
        try:
            self._work(brief, [*shown, f"Question: {run.question.text}"])
        except Stop as stop:
            run.trajectory.stopped = stop.why
            self.force_ending(brief, shown, stop)
        if not run.trajectory.rests_on and "tools" not in without:
            run.warn(self.unsupported)

    def _work(self, brief: Brief, first: list[Part]) -> None:
        run, unaided = brief.run, "tools" in self.settings.without
        reminder = prompt("answer_line" if unaided else "reminder")
        try:
            with self.agent(brief) as turn:
                for parts in (first, [reminder]):
                    if parts is not first:
                        brief.budget.check()
                        run.trajectory.add("note", text=reminder)
                    closing_words = turn(parts)
                    if run.answered or (unaided and _take(brief, closing_words)):
                        return
        except Rejected as rejected:  # once it has replied, most likely because the conversation has grown too long
            if not brief.model.last_reply:
                raise
            raise Stop("rejected", f"could not go on, as its server said: {rejected.said.rstrip('.')}") from None
        raise Stop("silent", "stopped without an answer, even when reminded")


def _take(brief: Brief, words: str) -> bool:
    if (answer := read_answer(brief.run.question, words)) is not None:
        brief.gate.answer(str(answer), final=True)
    return brief.run.answered


def measured(evidence: str, pictures: Sequence[Part]) -> list[Part]:
    """The newest of it, for a conversation that has seen none."""
    if not evidence:
        return []
    return [f"What you measured:\n\n{evidence[-_MOST_EVIDENCE_CHARACTERS:]}", *pictures[-_MOST_EVIDENCE_PICTURES:]]


def last_call(brief: Brief, shown: list[Part], stop: Stop, advice: str = _CHECK_TOOLS) -> None:
    """A fresh conversation with no tools, which is short enough to be taken and cannot be spent on measuring."""
    run, model, parts = brief.run, brief.model, [*shown]
    if model.last_reply and model.last_reply.text.strip():
        parts.append(f"Your last words: {model.last_reply.text.strip()[-_MOST_LAST_WORDS:]}")
    run.trajectory.add("note", text=prompt("last_call"))
    try:
        parts.append(f"Question: {run.question.text}\n\n{prompt('answer_line')}")
        words = model.ask(prompt("last_call"), parts, "last_call")
    except Stop:
        words = ""
    if not _take(brief, words):
        quoted = f" Its last words: {words.strip()[:300]!r}" if words.strip() else ""
        message = f"The model {stop.told}, and a last call brought none.{quoted}"
        raise TheoError("no_answer", message, f"{advice} Every step is in {run.trajectory.path}")
    run.warn(f"The model {stop.told}. This answer is from a last call, with what had been measured by then.")
