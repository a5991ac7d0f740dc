"""Which of a benchmark's questions are asked."""

import json
import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from theodolite.capture.text import read_text
from theodolite.errors import InputError
from theodolite.evaluate import parquet
from theodolite.evaluate.items import Embedded, Item, Medium
from theodolite.toolkit.wording import counted, listed

PAPERS_SEED = 42
_IDS_FORM = 'Give one id a line, a JSON list, or {"task_ids": [...]}.'


def choose(items: list[Item], ids: Path | None, limit: int | None, seed: int) -> list[Item]:
    """In the benchmark's order. The papers drew their subsets by this same shuffle."""
    if twice := [name for name, times in Counter(item.id for item in items).items() if times > 1]:
        raise InputError("bad_data", f"More than one question has the id {twice[0]!r}.", "Give each its own.")
    if ids:
        wanted = _matched(_read_ids(ids), {item.id for item in items}, ids)
        items = [item for item in items if item.id in wanted]
    if not items:
        raise InputError("bad_data", "There is no question to ask.", "Check --data and --ids.")
    order = list(range(len(items)))
    random.Random(seed).shuffle(order)
    return _with_files([items[number] for number in sorted(order[:limit])])


def media_of(item: Item) -> tuple[Medium, ...]:
    assert not isinstance(item.media, Embedded), "it was not chosen"
    return item.media


def _with_files(items: list[Item]) -> list[Item]:
    pictures = parquet.unpacked(item.media for item in items if isinstance(item.media, Embedded))
    items = [replace(item, media=pictures[item.media]) if isinstance(item.media, Embedded) else item for item in items]
    lacking = {item.id: medium.path for item in items for medium in media_of(item) if not medium.path.exists()}
    if lacking:
        first, path = next(iter(lacking.items()))
        message = f"Files are missing for {counted(len(lacking), 'question')} of {len(items):,}. {first} needs {path}."
        raise InputError("missing_file", message, "Restore them, or name the questions to ask with --ids FILE.")
    return items


def _read_ids(path: Path) -> list[str]:
    text = read_text(path).strip()
    if not text.startswith(("[", "{")):
        lines = (line for line in text.splitlines() if not line.lstrip().startswith("#"))
        words = list(filter(None, (word.strip().strip("\"'") for line in lines for word in re.split(r"[,;\t]", line))))
        return words[1:] if words and words[0].lower() in ("id", "ids") else words
    try:
        ids = json.loads(text)
    except ValueError as error:
        raise InputError("bad_text", f"{path} is not valid JSON: {error}.", _IDS_FORM) from error
    if not isinstance(ids := ids.get("task_ids") if isinstance(ids, dict) else ids, list):
        raise InputError("bad_text", f"{path} holds no list of ids.", _IDS_FORM)
    return [str(name).strip() for name in ids]


def _matched(names: list[str], known: set[str], path: Path) -> set[str]:
    """S-Agent 2.0's lists put the benchmark's name before each id."""
    prefix = re.compile(r"^(?:MMSI|MMSIVideo|MindCube|SPAR|ReVSI|VSI|ViewSpatial)_")
    ids = {name: name if name in known else prefix.sub("", name) for name in names}
    if unknown := [repr(name) for name in names if ids[name] not in known]:
        message = f"{path} names {counted(len(unknown), 'id')} that no question has: {listed(unknown, most=3)}."
        raise InputError("unknown_id", message, f"Check the benchmark and --config. {_IDS_FORM}")
    return set(ids.values())
