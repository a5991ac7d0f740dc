"""The shape of a question form, and what answering one yields."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from theodolite.agents.harnesses.offline.phrases import NotUnderstood
from theodolite.agents.harnesses.offline.request import Request
from theodolite.toolkit.calls import Toolkit
from theodolite.toolkit.reading import Reading

WHAT_IS = r"(?:what is|measure|find|estimate|give(?: me)?)"
WHICH = r"(?:which|what)(?: one| object| of (?:these|the following)(?: objects| items)?)?"
ROOM = r"(?:the|this|my) (?:room|space)"
SCENE = r"(?:the|this|my) (?:room|space|scene|scan|video)"


@dataclass(frozen=True)
class Finding:
    value: str
    reading: Reading
    remark: str = ""  # follows the reading's conclusion, to say which of its facts is the answer
    warning: str = ""


# Everything that can be refused is refused before a plan is made; the plan only measures.
Plan = Callable[[Toolkit], Finding]


@dataclass(frozen=True)
class Form:
    """In a pattern, `<name>` is a phrase that `plan` gets as a keyword, and a comma may stand before any space."""

    plan: Callable[..., Plan]
    patterns: tuple[str, ...]
    unit_power: int = 0  # 1 if it can answer in a unit of length, 2 in one of area
    has_sense: bool = False

    def understand(self, request: Request, doubts: list[NotUnderstood]) -> Plan | None:
        """The plan of the first pattern that takes the whole request. Those that nearly do add to `doubts`."""
        for pattern in self.patterns:
            expanded = re.sub(r"(?<!\?P)<(\w+)>", r"(?P<\1>.+?)", pattern).replace(" ", ",? ")
            if not (match := re.fullmatch(expanded, request.text, re.IGNORECASE)):
                continue
            try:
                if request.unit and request.unit.power != self.unit_power:
                    raise NotUnderstood(f"The answer to such a question is not in {request.unit}.")
                if request.sense and not self.has_sense:
                    raise NotUnderstood("It says how to measure a distance, but asks for none.")
                return self.plan(request, **{name: said for name, said in match.groupdict().items() if said})
            except NotUnderstood as doubt:
                doubts.append(doubt)
        return None


def measure(toolkit: Toolkit, command: str, **arguments: str | list[str] | bool) -> Reading:
    argv = [command]
    for name, value in arguments.items():
        if isinstance(value, bool):
            argv += [f"--{name}"] * value
        else:
            argv += [word for text in ([value] if isinstance(value, str) else value) for word in (f"--{name}", text)]
    return toolkit(argv)
