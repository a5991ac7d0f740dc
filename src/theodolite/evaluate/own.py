"""A user's own questions, in JSONL or CSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from theodolite.capture.text import read_text
from theodolite.errors import InputError
from theodolite.evaluate.data import Row
from theodolite.evaluate.items import Item, Medium, with_options
from theodolite.toolkit.checking.question import Question

_NEEDED = ("question", "answer", "inputs")
_COLUMNS = (*_NEEDED, "id", "options", "category")
_ALIASES = dict.fromkeys(("input", "image", "images", "video", "scene"), "inputs") | {"choices": "options"}
_FORM = "Each row needs question, answer and inputs, and may have id, options and category."
_Lines = Iterator[tuple[int, Callable[[], Row]]]  # each row's line, and a reading of it that may raise ValueError


def read_own(path: Path, folder: Path | None) -> list[Item]:
    """Inputs are relative to `folder`, or else to the file."""
    text, items = read_text(path), list[Item]()
    for line, row in _csv_rows(text) if path.suffix.lower() in (".csv", ".tsv") else _json_rows(text):
        try:
            items.append(_item(row(), len(items), folder or path.parent))
        except (ValueError, InputError) as error:
            cause = error.message if isinstance(error, InputError) else str(error)
            raise InputError("bad_text", f"{path}, line {line}: {cause.rstrip('.')}.", _FORM) from error
    if not items:
        raise InputError("bad_text", f"{path} has no questions under a header that names their columns.", _FORM)
    return items


def _json_rows(text: str) -> _Lines:
    def read(line: str) -> Row:
        try:
            row = json.loads(line)
        except json.JSONDecodeError as error:
            raise ValueError(f"not one whole JSON object ({error.msg})") from error
        if not isinstance(row, dict):
            raise ValueError("not a JSON object")
        return _named(list(row.items()))

    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            yield number, partial(read, line)


def _csv_rows(text: str) -> _Lines:
    """The header is the first row that names a question and an answer, and shows what separates the cells."""

    def read(header: list[str], cells: list[str]) -> Row:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise ValueError("there are more cells than columns; quote a cell that holds the separator")
        return _named(list(zip(header, cells, strict=False)))

    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        if header := next((cells for cells in reader if {"question", "answer"} <= set(map(_column, cells))), None):
            for cells in reader:
                if "".join(cells).strip():
                    yield reader.line_num, partial(read, header, cells)
            return


def _column(name: str) -> str:
    return _ALIASES.get(name := name.strip().lower(), name)


def _named(fields: list[tuple[str, Any]]) -> Row:
    row = {}
    for name, value in fields:
        value = value.strip() if isinstance(value, str) else value
        if (column := _column(name)) in _COLUMNS and value not in (None, "", []):
            if column in row:
                raise ValueError(f"{column} is given twice")
            row[column] = value
    return row


def _item(row: Row, number: int, folder: Path) -> Item:
    if missing := [name for name in _NEEDED if name not in row]:
        raise ValueError(f"there is no {missing[0]}")
    options = _list(row.get("options", []), r"[|\n]")
    lettered = bool(Question.read(with_options("?", options)).options)
    question = Question.read(with_options(str(row["question"]), options, lettered))
    typed = {True: "yes", False: "no"}[row["answer"]] if isinstance(row["answer"], bool) else str(row["answer"])
    if not question.options and re.search(r"\d,\d", typed):
        raise ValueError(f"write the answer {typed!r} with a decimal point and no comma")
    key = question.answer_from(typed)
    if not question.options and isinstance(key, str) and re.match(r"\W*\d[^a-z]*$|#", key, re.IGNORECASE):
        raise ValueError(f"the answer {typed!r} is neither a number nor words")
    metric = "choice" if question.options else "words" if isinstance(key, str) else "mra"
    media = tuple(Medium(name, folder / Path(name).expanduser()) for name in _list(row["inputs"], r"[;|\n]"))
    return Item(str(row.get("id", number)), question.text, media, str(key), metric, str(row.get("category", "")))


def _list(value: Any, separator: str) -> list[str]:
    if isinstance(value, dict):
        raise ValueError(f"{json.dumps(value):.40} should be a list")
    if isinstance(value, str) and value.startswith('["'):
        value = json.loads(value)
    parts = value if isinstance(value, list) else re.split(separator, str(value))
    return list(filter(None, (str(part).strip() for part in parts)))
