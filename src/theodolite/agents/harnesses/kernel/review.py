"""The plan before the work and the review of an answer. Each is a conversation of its own, and may fail harmlessly."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from theodolite.agents.answers import without_thought
from theodolite.agents.harnesses.led import Brief
from theodolite.agents.instruction import prompt
from theodolite.agents.limits import Stop
from theodolite.agents.model.dialect import Part
from theodolite.agents.model.endpoint import Rejected

_MOST_CHARACTERS, _MOST_CHECKS = 4000, 10
_CHECKLIST = re.compile(r"^\W*checklist\W*$", re.IGNORECASE | re.MULTILINE)
_ITEM = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+(?:\[.\]\s*)?(.+)", re.MULTILINE)
_VERDICT = re.compile(r"\bverdict\W+(accept|revise)\b\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Plan:
    steps: str = ""
    checks: tuple[str, ...] = ()

    @property
    def checklist(self) -> list[Part]:
        return ["\n- ".join(["Check before answering:", *self.checks])] * bool(self.checks)

    @property
    def parts(self) -> list[Part]:
        steps: list[Part] = [f"A plan, made without seeing the pictures. Depart from it if need be.\n{self.steps}"]
        return steps * bool(self.steps) + self.checklist


def make_plan(brief: Brief, manual: str, opening: Sequence[Part]) -> Plan:
    """It is shown no picture, so it plans how to measure and does not guess the answer."""
    facts = [part for part in opening if isinstance(part, str)]
    steps, *rest = _CHECKLIST.split(_aside(brief, f"{manual}\n\n{prompt('kernel/plan')}", facts, "plan"), maxsplit=1)
    checks = [item.strip()[:300] for item in _ITEM.findall("".join(rest))]
    return Plan(steps.strip()[:_MOST_CHARACTERS], tuple(checks[:_MOST_CHECKS]))


def concern(brief: Brief, work: Sequence[Part], plan: Plan, value: str) -> str:
    """Why the answer should go back. Empty unless the reviewer says plainly that it should."""
    parts = [*work, *plan.checklist, f"The answer given: {value}"]
    reply = _aside(brief, prompt("kernel/reflect"), parts, "reflect")
    verdicts = _VERDICT.findall(reply)
    if not verdicts or verdicts[-1].lower() == "accept":
        return ""
    return _VERDICT.sub("", reply).strip()[-_MOST_CHARACTERS:] or "It gave no reason."


def _aside(brief: Brief, instruction: str, parts: Sequence[Part], purpose: str) -> str:
    try:
        return without_thought(brief.model.ask(instruction, parts, purpose))
    except (Stop, Rejected) as failure:  # a limit of the episode's stops its next step too
        why = f"the model {failure.told}" if isinstance(failure, Stop) else f"the server said: {failure.said}"
        brief.run.warn(f"--{purpose} was skipped, as {why.rstrip('.')}.")
        return ""
