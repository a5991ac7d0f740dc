"""The record of an episode, in one format for every harness."""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from theodolite.files import write_whole
from theodolite.toolkit.checking.question import Answer

FORMAT_VERSION = 1

# By its "kind":
#   call   argv, seconds, by ("agent", or "episode" for the calls made on its behalf), then reading or error
#   model  text, tool_calls, input_tokens, cached_tokens, output_tokens, seconds, cut_off, and purpose ("step" or
#          "last_call"). A tool call has id, name and arguments (text), and output once the model has been shown it.
#          The kernel's other purposes are "plan", "reflect", "locate" and "ask".
#   note   text, which was told to the model
#   cell   code, status, output (as the model was told it), pictures (paths), tool_calls (how many) and seconds
Step = dict[str, Any]


@dataclass
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    model_calls: int = 0
    calls: int = 0  # of the toolkit
    seconds: float = 0.0
    cached_tokens: int = 0  # those of the input that the server had cached
    agent_calls: int = 0  # those of the toolkit that the agent chose

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def to_json(self) -> dict[str, float]:
        return {"tokens": self.tokens, **asdict(self)}


@dataclass
class Trajectory:
    path: Path
    question: str
    harness: str
    model: str | None
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    answer: Answer | None = None
    conclusion: str = ""
    warnings: list[str] = field(default_factory=list)
    error: dict[str, str] | None = None
    started: float = field(default_factory=time.monotonic)
    rests_on: list[str] = field(default_factory=list)  # ids of the readings behind the answer
    without: list[str] = field(default_factory=list)  # the parts that were switched off
    limits: dict[str, float] = field(default_factory=dict)  # steps, seconds and tokens; empty with no model
    confined: bool | None = None  # None if the agent could run no code
    # Why the ending was forced: steps, seconds, tokens, silent, cut_off, rejected, failures or tool_calls.
    stopped: str | None = None
    options: dict[str, Any] = field(default_factory=dict)  # the harness's own settings

    @property
    def status(self) -> str:
        return "failed" if self.error else "running" if self.answer is None else "answered"

    def add(self, kind: str, **facts: Any) -> None:
        self.steps.append({"kind": kind, **facts})
        self.save()

    def save(self) -> None:
        self.usage.seconds = round(time.monotonic() - self.started, 3)
        record = {
            "version": FORMAT_VERSION,
            "status": self.status,
            "question": self.question,
            "harness": self.harness,
            "model": self.model,
            "without": self.without,
            "limits": self.limits,
            "options": self.options,
            "confined": self.confined,
            "answer": self.answer,
            "conclusion": self.conclusion,
            "rests_on": self.rests_on,
            "stopped": self.stopped,
            "warnings": self.warnings,
            "error": self.error,
            "usage": self.usage.to_json(),
            "steps": self.steps,
        }
        write_whole(self.path, json.dumps(record, indent=1).encode())
