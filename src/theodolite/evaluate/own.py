"""A user's own questions, in JSON lines, a JSON list or CSV."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from theodolite import limits
from theodolite.capture.text import read_text
from theodolite.errors import InputError
from theodolite.evaluate.data import Row
from theodolite.evaluate.items import Item, Medium, with_options
from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.typed_json import once_each, slip

_NEEDED = ("question", "answer", "inputs")
_COLUMNS = (*_NEEDED, "id", "options", "category")
_ALIASES = dict.fromkeys(("input", "image", "images", "video", "scene"), "inputs") | {"choices": "options"}
_FORM = "Each row needs question, answer and inputs, and may have id, options and category."
_BETWEEN = re.compile(r"(?:[\s,\[\]]|(?:#|//|```).*)*+")  # the objects of a file
_END = "\0end"
_Lines = Iterator[tuple[int, Callable[[], Row]]]  # each row's line, and a reading of it that may raise ValueError


def read_own(path: Path, folder: Path | None) -> list[Item]:
    """Inputs are relative to `folder`, or else to the file."""
    limits.LIST_BYTES.check(path.stat().st_size if path.is_file() else 0, path)
    text, items = read_text(path), list[Item]()
    for line, row in _csv_rows(text) if path.suffix.lower() in (".csv", ".tsv") else _json_rows(text):
        try:
            items.append(_item(row(), len(items), folder or path.parent))
        except (ValueError, RecursionError, InputError) as error:
            cause = error.message if isinstance(error, InputError) else str(error)
            raise InputError("bad_text", f"{path}, line {line}: {cause.rstrip('.')}.", _FORM) from error
    if not items:
        raise InputError("bad_text", f"{path} has no questions under a header that names their columns.", _FORM)
    return items


def _json_rows(text: str) -> _Lines:
    """Objects, one to a line or set out over several, in a list or not."""
    decoder, line, start, end = json.JSONDecoder(object_pairs_hook=once_each), 1, 0, 0

    def read() -> Row:
        nonlocal end
        try:
            row, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise ValueError(f"not one whole JSON object ({slip(error)})") from error
        if not isinstance(row, dict):
            raise ValueError("not a JSON object")
        return _named(list(row.items()))

    while (between := _BETWEEN.match(text, end)) and between.end() < len(text):
        line, start = line + text.count("\n", start, between.end()), between.end()
        yield line, read


def _csv_rows(text: str) -> _Lines:
    """The header is the first row that names a question and an answer, and shows what separates the cells."""

    def read(header: list[str], cells: list[str] | None) -> Row:
        if cells is None:
            raise ValueError("a cell is far too long, or its quote is never closed")
        if any(cell.strip() for cell in cells[len(header) :]):
            raise ValueError("there are more cells than columns; quote a cell that holds the separator")
        return _named(list(zip(header, cells, strict=False)))

    for separator in ",;\t|":
        rows = _cells(text, separator)
        headers = (cells for _, cells in rows if {"question", "answer"} <= set(map(_column, cells or ())))
        if header := next(headers, None):
            yield from ((line, partial(read, header, cells)) for line, cells in rows)
            return


def _cells(text: str, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """The rows that hold anything, by their first lines. None is one that never ends."""
    reader, line = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True), 1
    with suppress(csv.Error):  # a cell is longer than any question
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            if "".join(cells).strip():
                yield line, cells
            line = reader.line_num + 1
    yield line, None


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
    for name in ("question", "answer"):
        if isinstance(value := row[name], list | dict) or (isinstance(value, float) and not math.isfinite(value)):
            raise ValueError(f"the {name} {json.dumps(value):.40} is not one text or number")
    options = _list(row.get("options", []), r"[|\n]")
    lettered = bool(Question.read(with_options("?", options)).options)
    question = Question.read(with_options(str(row["question"]), options, lettered))
    typed = {True: "yes", False: "no"}[row["answer"]] if isinstance(row["answer"], bool) else str(row["answer"])
    if not question.options:
        typed = re.sub(r"^(-?\d+),(\d\d?)(?![\d.,])", r"\1.\2", typed)
    if not question.options and re.search(r"\d,\d", typed):
        raise ValueError(f"write the answer {typed!r} with a decimal point and no comma")
    key = question.answer_from(typed)
    if not question.options and isinstance(key, str) and re.match(r"\W*\d[^a-z]*$|#", key, re.IGNORECASE):
        raise ValueError(f"the answer {typed!r} is neither a number nor words")
    metric = "choice" if question.options else "words" if isinstance(key, str) else "mra"
    media = tuple(Medium(name, folder / os.path.expanduser(name)) for name in _list(row["inputs"], r"[;|\n]"))
    return Item(str(row.get("id", number)), question.text, media, str(key), metric, str(row.get("category", "")))


def _list(value: Any, separator: str) -> list[str]:
    if isinstance(value, dict):
        raise ValueError(f"{json.dumps(value):.40} should be a list")
    if isinstance(value, str) and value.startswith('["'):
        value = json.loads(value)
    parts = value if isinstance(value, list) else re.split(separator, str(value))
    return list(filter(None, (str(part).strip() for part in parts)))
