"""A model within an episode's limits. What it is sent and what it replies go into the trajectory."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from theodolite.agents.instruction import prompt
from theodolite.agents.limits import Budget, Stop
from theodolite.agents.model.capping import capped, lower_cap, pictures_in
from theodolite.agents.model.dialect import Dialect, Json, Part, Reply, text_of
from theodolite.agents.model.endpoint import Endpoint, Rejected, Silence
from theodolite.agents.run import Run

_CUT_OFF_RETRIES = 2
_LAST_CALL_S = 300.0
_MOST_OUTPUT_CHARACTERS = 8000  # of a tool's output that the trajectory keeps
_PICTURES_LEFT_OUT = "The server takes few pictures in a request, so older ones were left out. Raise its limit."


class Model:
    def __init__(self, endpoint: Endpoint, dialect: Dialect, run: Run, budget: Budget, last_step: str = "") -> None:
        """`last_step` is what the model is told when it has one step left."""
        self.name, self.dialect = endpoint.model, dialect
        self.last_reply: Reply | None = None  # that was not cut off, and no aside
        self._endpoint, self._run, self._budget, self._last_step = endpoint, run, budget, last_step
        self._most_pictures: int | None = None
        self._unanswered: dict[str, Json] = {}  # the trajectory's tool calls that have no output yet

    def ask(self, instruction: str, parts: Sequence[Part], purpose: str) -> str:
        """One question in a conversation of its own, with no tools."""
        return self.send(self.dialect.request(instruction, parts), purpose=purpose).text

    def send(self, request: Json, headers: Mapping[str, str] = {}, purpose: str = "step") -> Reply:
        """A whole reply. Raises Stop at a limit, to which only the purpose "last_call" is not held.

        Any purpose but that and "step" is an aside, which costs time and tokens and no step.
        """
        aside = purpose not in ("step", "last_call")
        for call_id, output in self.dialect.outputs(request).items():
            if call := self._unanswered.pop(call_id, None):
                call["output"] = text_of(output)[:_MOST_OUTPUT_CHARACTERS]
        notes: list[str] = []
        for _ in range(1 + _CUT_OFF_RETRIES):
            if purpose != "last_call":
                self._budget.check(*("seconds", "tokens") * aside)
            if purpose == "step" and self.last_reply and self._budget.left("steps") == 1 and self._last_step:
                notes.append(self._last_step)
            started = time.monotonic()
            reply = self._post(self._noted(request, "\n".join(notes)), headers, purpose)
            self._budget.asides += aside
            self._record(reply, purpose, time.monotonic() - started)
            if not reply.cut_off:
                self.last_reply = self.last_reply if aside else reply
                return reply
            notes = [prompt("cut_off")]
        raise Stop("cut_off", f"was cut off {1 + _CUT_OFF_RETRIES} times running")

    def _noted(self, request: Json, note: str) -> Json:
        if not note:
            return request
        self._run.trajectory.add("note", text=note)
        return self.dialect.with_note(request, note)

    def _post(self, request: Json, headers: Mapping[str, str], purpose: str) -> Reply:
        is_last = purpose == "last_call"
        while True:
            sent = capped(request, self.dialect, self._most_pictures)
            seconds = min(self._budget.limits["seconds"], _LAST_CALL_S) if is_last else self._budget.left("seconds")
            try:
                reply = self._endpoint.post(self.dialect, sent, headers, max(seconds, 0.001))
            except Rejected as rejected:
                if not (most := lower_cap(rejected, len(pictures_in(sent, self.dialect)))):
                    raise
                self._most_pictures = most
            except Silence:
                if is_last:
                    raise
                raise self._budget.stop("seconds") from None
            else:
                if sent is not request:
                    self._run.warn(_PICTURES_LEFT_OUT)
                return reply

    def _record(self, reply: Reply, purpose: str, seconds: float) -> None:
        usage, calls = self._run.trajectory.usage, [asdict(call) for call in reply.tool_calls]
        tokens = {name: getattr(reply, name) for name in ("input_tokens", "cached_tokens", "output_tokens")}
        usage.model_calls += 1
        for name, used in tokens.items():
            setattr(usage, name, getattr(usage, name) + used)
        self._unanswered |= {call["id"]: call for call in calls if not reply.cut_off}
        facts = {"seconds": round(seconds, 3), "cut_off": reply.cut_off, "purpose": purpose}
        self._run.trajectory.add("model", text=reply.text, tool_calls=calls, **tokens, **facts)
