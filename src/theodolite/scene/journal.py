"""The calls that a scene has answered, with their readings: one JSON object a line, only ever appended to."""

import json
import mmap
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock

from theodolite.errors import InputError
from theodolite.files import naming

Entry = dict[str, Any]


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "journal.jsonl"

    def append(self, entry: Entry) -> str:
        """Gives the entry the next id, which is returned."""
        with FileLock(self.path.with_suffix(".lock")):
            end, last = next(self._lines_backwards(), (0, None))
            entry_id = f"r{int(last['id'][1:]) + 1 if last else 1}"
            self.path.touch()
            with naming(self.path), self.path.open("r+b") as file:
                # An unfinished line is covered. To cut it off would crash a reader that has it mapped.
                unfinished = file.seek(0, os.SEEK_END) - file.seek(end)
                file.write(json.dumps({"id": entry_id, **entry}).encode().ljust(unfinished) + b"\n")
        return entry_id

    def newest_first(self) -> Iterator[Entry]:
        return (entry for _, entry in self._lines_backwards())

    def _lines_backwards(self) -> Iterator[tuple[int, Entry]]:
        if not self.path.exists() or not os.path.getsize(self.path):
            return
        with self.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            end = text.rfind(b"\n") + 1
            while end:
                start = text.rfind(b"\n", 0, end - 1) + 1
                try:
                    entry = json.loads(text[start:end])
                    int(entry["id"][1:])
                except (ValueError, KeyError, TypeError) as error:
                    hint = "Remove that line or the whole journal; the scene does not depend on it."
                    raise InputError("broken_scene", f"{self.path} is damaged at byte {start}.", hint) from error
                yield end, entry
                end = start
