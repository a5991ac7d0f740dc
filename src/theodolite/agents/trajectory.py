"""The record of an episode, in one format for every harness."""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from theodolite.files import write_whole
from theodolite.toolkit.checking.question import Answer

FORMAT_VERSION = 1

# "kind" is "call" (argv, then reading or error), "model" (text, tool_calls, tokens) or "note" (text told to the model).
Step = dict[str, Any]


@dataclass
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    model_calls: int = 0
    calls: int = 0  # of the toolkit
    seconds: float = 0.0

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
            "answer": self.answer,
            "conclusion": self.conclusion,
            "warnings": self.warnings,
            "error": self.error,
            "usage": self.usage.to_json(),
            "steps": self.steps,
        }
        write_whole(self.path, json.dumps(record, indent=1).encode())
