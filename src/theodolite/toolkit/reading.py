"""The reply to a command."""

from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]


@dataclass
class Reading:
    conclusion: str  # one or two sentences that commit to an answer
    rows: list[Row] = field(default_factory=list)  # one a target; units are in the field names
    reference: str = "gravity-aligned world"
    details: list[str] = field(default_factory=list)  # short lines shown under the conclusion
    warnings: list[str] = field(default_factory=list)  # each names a next action
    images: list[str] = field(default_factory=list)  # paths of PNG files
    about: dict[str, Any] = field(default_factory=dict)  # facts that belong to no one row
    scale: dict[str, Any] = field(default_factory=dict)
    command: str = ""
    id: str = ""

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "command": self.command} | vars(self)

    def __str__(self) -> str:
        lines = [
            f"{self.conclusion} [{self.id}]" if self.id else self.conclusion,
            *(f"  {line}" for line in self.details),
            *(f"Warning: {warning}" for warning in self.warnings),
            *(f"Picture: {path}" for path in self.images),
        ]
        return "\n".join(lines)
