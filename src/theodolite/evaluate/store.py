"""A run's folder. An item is finished once its file is in `answers/`, which happens by one rename."""

import hashlib
import json
import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from theodolite.errors import InputError
from theodolite.files import staged

FORMAT = 1
Record = dict[str, Any]
_ANOTHER = "Use the first settings to resume it, or another --out."


def slug(item_id: str) -> str:
    """A file's name that no other id has, even where case is ignored."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", item_id):
        return item_id
    digest = hashlib.sha256(item_id.encode(errors="replace")).hexdigest()[:12]
    return f"_{re.sub(r'[^A-Za-z0-9_-]', '_', item_id)[:60]}-{digest}"


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def begin(self, settings: Record, items: list[Record]) -> None:
        """Starts the run, or checks that this is the run that is already here. One with no answer can be changed."""
        if (self.path / "run.json").exists() and self.finished():
            stored = self.settings()
            for name, value in json.loads(json.dumps(settings)).items():
                if stored.get(name, value) != value:  # a setting from a later release is not in an older run
                    message = f"{self.path} was run with {name} {stored[name]!r}, and this call has {value!r}."
                    raise InputError("mixed_settings", message, _ANOTHER)
            if self.items() != items:
                message = f"{self.path} was run on other questions, keys or inputs (see --ids, --limit and --seed)."
                raise InputError("mixed_settings", message, _ANOTHER)
            return
        (self.path / "perception.json").unlink(missing_ok=True)
        self.write("run.json", {"theodolite_run": FORMAT, "settings": settings})
        self.write_lines("items.jsonl", items)

    def require_own(self) -> None:
        if not (self.path / "run.json").exists() and set(os.listdir(self.path) if self.path.exists() else ()) - {
            "lock"
        }:
            raise InputError("bad_run", f"{self.path} holds other files, and is not a run.", "Choose another --out.")

    def settings(self) -> Record:
        if not (self.path / "run.json").is_file():
            raise InputError("bad_run", f"{self.path} is not a run.", "Give a folder that `theo eval --out` made.")
        (stored,) = self._read("run.json", "theodolite_run", "settings")
        if stored["theodolite_run"] > FORMAT:
            message = f"{self.path} has format {stored['theodolite_run']}, and this Theodolite reads up to {FORMAT}."
            raise InputError("newer_format", message, "Upgrade Theodolite.")
        return dict(stored["settings"])

    def items(self) -> list[Record]:
        return self._read("items.jsonl", "id", "question", "key", "metric", "category", "task", "scene")

    def finished(self) -> set[str]:
        """Slugs."""
        names = os.listdir(folder) if (folder := self.path / "answers").exists() else []
        return {name.removesuffix(".json") for name in names if name.endswith(".json")}

    def has_answer(self, item_id: str) -> bool:
        return (self.path / "answers" / f"{slug(item_id)}.json").exists()

    def answer(self, item_id: str) -> Record:
        return self._read(f"answers/{slug(item_id)}.json", "answer", "status", "usage")[0]

    def finish(self, item_id: str, answer: Record) -> None:
        self.write(f"answers/{slug(item_id)}.json", {"id": item_id, **answer})

    def episode(self, item_id: str) -> Path:
        return self.path / "episodes" / slug(item_id)

    def perception(self) -> Record:
        return self._read("perception.json")[0] if (self.path / "perception.json").exists() else {}

    def pin(self, part: str, value: str) -> None:
        """The first worker to use a part of perception records which it is. No other may then use another."""
        if part not in self.perception():
            with FileLock(self.path / "perception.lock"):
                self.write("perception.json", {part: value} | self.perception())
        if (pinned := self.perception()[part]) != value:
            message = f"{self.path} was run with {pinned} as its {part}, and this machine would use {value}."
            raise InputError("mixed_settings", message, "See `theo doctor` for what it lacks, or use another --out.")

    def write(self, name: str, record: Record) -> None:
        self._write(name, json.dumps(record, indent=1) + "\n")

    def write_lines(self, name: str, records: Collection[Record]) -> None:
        self._write(name, "".join(json.dumps(record) + "\n" for record in records))

    def _write(self, name: str, text: str) -> None:
        with staged(self.path / name, text.encode(), durable=True):
            pass

    def _read(self, name: str, *fields: str) -> list[Record]:
        try:
            content = (self.path / name).read_bytes()
            records = [json.loads(line) for line in (content.splitlines() if name.endswith("l") else [content])]
            return [record | {field: record[field] for field in fields} for record in records]
        except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
            hint = "Delete it, and run `theo eval` again." if "/" in name else "Restore it, or use another folder."
            raise InputError("bad_run", f"{self.path / name} is damaged or missing ({error}).", hint) from error
