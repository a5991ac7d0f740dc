"""The loop: the model writes a cell, the kernel runs it, and the model is told what came of it, until it answers."""

from collections.abc import Sequence
from itertools import count

from theodolite.agents.gate import in_words
from theodolite.agents.harnesses.kernel import review
from theodolite.agents.harnesses.kernel.feedback import Feedback
from theodolite.agents.harnesses.kernel.interfaces import INTERFACES
from theodolite.agents.harnesses.kernel.jupyter import Kernel
from theodolite.agents.harnesses.kernel.offer import Offer
from theodolite.agents.harnesses.kernel.services import Errands, Proposal, Services
from theodolite.agents.harnesses.led import Brief, measured
from theodolite.agents.instruction import prompt
from theodolite.agents.limits import Stop
from theodolite.agents.model.chat import CHAT
from theodolite.agents.model.dialect import Json, Part
from theodolite.agents.settings import Settings
from theodolite.errors import TheoError

_MOST_SENT_BACK = 2


class Loop:
    def __init__(self, brief: Brief, settings: Settings, offer: Offer, services: Services, kernel: Kernel) -> None:
        self.sent_back: list[tuple[Proposal, str]] = []  # answers that were not accepted, and why
        self._brief, self._settings, self._offer, self._services, self._kernel = (
            brief,
            settings,
            offer,
            services,
            kernel,
        )
        self._feedback = Feedback(brief.run.trajectory, settings)
        self._transcript: list[str] = []
        self._plan = review.Plan()

    @property
    def evidence(self) -> list[Part]:
        return measured("\n\n".join(self._transcript), self._feedback.pictures)

    def turn(self, opening: Sequence[Part]) -> str:
        """Returns only once an answer is recorded. Raises Stop at a limit."""
        settings, manual, failures = self._settings, self._offer.manual(), 0
        if settings.plan:
            self._plan = review.make_plan(self._brief, manual, opening)
        told = [*opening, *self._plan.parts]
        messages: list[Json] = [{"role": "system", "content": f"{prompt(f'kernel/{settings.interface}')}\n\n{manual}"}]
        for step in count(1):
            messages.append({"role": "user", "content": CHAT.content(told)})
            reply = self._brief.model.send({"messages": messages})
            messages.append({"role": "assistant", "content": reply.text or "(nothing)"})
            told, ran, proposal = self._act(reply.text, step)
            if proposal:
                if not (objection := self._concern(opening, proposal) or self.submit(proposal)):
                    break
                self.sent_back.append((proposal, objection))
                told += self._say(f"{objection}\n{prompt('kernel/sent_back')}")
            failures = 0 if ran else failures + 1
            if self._services.refused:
                raise Stop(
                    "tool_calls", f"gave no answer in {settings.max_tool_calls} tool calls (see --max-tool-calls)"
                )
            if failures >= settings.max_failures:
                raise Stop("failures", f"failed {failures} steps running (see --max-failures)")
        return ""

    def submit(self, proposal: Proposal, final: bool = False) -> str:
        """Records the answer, or gives the toolkit's objection. A model that has no readouts hears none."""
        unheard = None if self._offer.has("scene") else "the model was given no readouts"
        try:
            self._brief.gate.answer(proposal.value, proposal.cited, unheard, final)
        except TheoError as error:
            if final:
                raise
            return error.message
        return ""

    def _act(self, reply: str, step: int) -> tuple[list[Part], bool, Proposal | None]:
        """What to tell the model, whether its cell ran to the end, and the answer if it gave one."""
        try:
            code = INTERFACES[self._settings.interface](reply, step)
        except TheoError as error:
            return self._say(in_words(error)), False, None
        self._services.errands = errands = Errands()
        cell = self._kernel.run(code, self._settings.cell_seconds, lambda: self._brief.budget.left("seconds") <= 0)
        told = self._feedback.on(cell, errands, self._services.calls_left)
        self._transcript.append(f"```python\n{code}\n```\n{told[0]}")
        return told, cell.status == "ok", errands.proposal

    def _concern(self, opening: Sequence[Part], proposal: Proposal) -> str:
        """There is a review only while the model could still act on it: one step to check, and one to answer."""
        if not self._settings.reflect or len(self.sent_back) >= _MOST_SENT_BACK or self._brief.budget.left("steps") < 2:
            return ""
        concern = review.concern(self._brief, [*opening, *self.evidence], self._plan, proposal.value)
        return concern and f"A review objects: {concern}"

    def _say(self, text: str) -> list[Part]:
        self._brief.run.trajectory.add("note", text=text)
        self._transcript.append(text)
        return [text]
