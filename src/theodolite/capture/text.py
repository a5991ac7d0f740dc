"""The one reader of a capture's text files: tables of numbers, lists of files and JSON."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from theodolite import limits
from theodolite.errors import InputError
from theodolite.geometry import Array

_NOT_BARE = re.compile(r"""[`#%/,;|"'\[\]]""")
# A spreadsheet's error, such as #DIV/0!, is a value and opens no comment. A chat's code fence does.
_HASH = r"#(?!(?:DIV/0|REF|VALUE|NUM|NULL)!|N/A|NAME\?)"
_COMMENT = re.compile(rf"""^[\s"]*({_HASH}|%|//|```)|\s({_HASH}|//)""")
_WINDOWS_NAN = re.compile(r"[-+]?(1\.#(INF|IND|QNAN)0*|nan\(ind\))", re.IGNORECASE)
_DECIMAL = re.compile(r"(?<![\d.])\d+\.\d{3}")
_COLUMN_ALIASES = {"t": "timestamp", "time": "timestamp", "x": "tx", "y": "ty", "z": "tz"}


class Row(NamedTuple):
    path: Path
    line: int
    fields: list[str]

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}"

    def numbers(self, count: int, what: str) -> list[float]:
        """The row's values, of which there must be `count`; `what` names them in the error."""
        try:
            values = list(map(float, self.fields))
        except ValueError:
            values = [number(field, self.place) for field in self.fields]
        if len(values) != count:
            message = f"{self.place}: expected {count} numbers ({what}) but found {len(values)}."
            raise InputError("bad_text", message, "Correct that line.")
        return values


def read_text(path: Path) -> str:
    try:
        limits.TEXT_BYTES.check(path.stat().st_size, path)
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise InputError("missing_file", f"{path} does not exist.", "Restore the file.") from None
    except OSError as error:
        raise InputError("unreadable", f"{path} cannot be read: {error.strerror}.", "Check the file.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("bad_text", f"{path}, line {line}: the text is not UTF-8.", "Save it as UTF-8.") from error


def read_json(path: Path) -> dict[str, Any]:
    return parse_json(read_text(path), path)


def parse_json(content: str | bytes, path: Path) -> dict[str, Any]:
    try:
        value = json.loads(content)
    except json.JSONDecodeError as error:
        message = f"{path}, line {error.lineno}: not valid JSON ({error.msg})."
        raise InputError("bad_text", message, "Correct it; JSON allows no comments or trailing commas.") from error
    except (RecursionError, ValueError) as error:
        message = f"{path} is not UTF-8, is nested too deeply or holds a number of thousands of digits."
        raise InputError("bad_text", message, "Export the file again.") from error
    if not isinstance(value, dict):
        raise InputError("bad_text", f"{path} does not hold a JSON object.", "Export the file again.")
    return value


def json_array(value: object, shape: tuple[int, ...], place: str) -> Array:
    """Nested lists of numbers as an array. The first side may be -1, for any length; null counts as NaN."""
    if not isinstance(value, list) or shape[0] not in (-1, len(value)):
        count = "" if shape[0] < 0 else f" of {shape[0]} {'lists' if shape[1:] else 'numbers'}"
        raise InputError("bad_text", f"{place}: expected a list{count}.", "Correct it, or export the file again.")
    if shape[1:]:
        return np.reshape([json_array(row, shape[1:], f"{place}[{k}]") for k, row in enumerate(value)], shape)
    return np.array([math.nan if item is None else number(item, place) for item in value])


def read_rows(path: Path, columns: Sequence[str] = (), ignored: re.Pattern[str] | None = None) -> list[Row]:
    """The data lines of a file, split into fields. A header that names `columns` in another order is an error."""
    rows: list[Row] = []
    for line, text in enumerate(read_text(path).split("\n"), start=1):
        if ignored and ignored.fullmatch(text):
            continue
        if _NOT_BARE.search(text) is None:
            fields = text.split()
        else:
            comment = _COMMENT.search(text)
            fields = _split(text[: comment.start()] if comment else text)
        if not rows and _is_heading(fields):
            _check_header(Row(path, line, _split(text.lstrip("#%/ "))), columns)
        elif fields:
            rows.append(Row(path, line, fields))
    return rows


def read_table(path: Path, columns: Sequence[str]) -> tuple[Array, list[Row]]:
    """A float64 array with one column for each name, and the rows it came from."""
    rows, what = read_rows(path, columns), " ".join(columns)
    return np.array([row.numbers(len(columns), what) for row in rows]).reshape(-1, len(columns)), rows


def number(value: object, place: str) -> float:
    """A field of a table or a value from JSON as a number."""
    text = "" if value is None else str(value)
    parsed = _parse(text)
    if parsed is not None:
        return parsed
    hint = "Write numbers with a decimal point and no commas inside them." if "," in text else "Correct the value."
    cause = f"{text[:40]!r} is not a number" if text else "a value is missing"
    raise InputError("bad_text", f"{place}: {cause}.", hint)


def _parse(text: str) -> float | None:
    try:
        return float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan if _WINDOWS_NAN.fullmatch(text) else None


def _split(text: str) -> list[str]:
    """Splits on one separator only, so that a decimal comma stays in its field and is reported."""
    text = text.strip().strip("[],;| \t")
    separator = next((mark for mark in ";|\t," if mark in text), None)
    fields = [field.strip().strip("\"'[] ") for field in text.split(separator)]
    if separator == "," and any(" " in field and _parse(field.split()[0]) is not None for field in fields):
        fields = text.split()
    elif separator == "\t":  # tabs and spaces are often mixed, or doubled to align columns
        fields = [field.strip("\"'[]").removesuffix(",") for field in text.split()]
    return fields if any(fields) else []


def _is_heading(fields: list[str]) -> bool:
    """A title or a row of names, as opposed to a first row of data with a slip in it."""
    if any(map(_DECIMAL.search, fields)):
        return False
    numeric = [_parse(field.replace(",", ".")) is not None for field in fields]
    return not fields or (not numeric[0] and not fields[0][:1].isdigit() and 2 * sum(numeric) <= len(fields))


def _check_header(header: Row, columns: Sequence[str]) -> None:
    names = [re.sub(r"[\W_]", "", re.split(r"[(\[]", field)[0].lower()) for field in header.fields]
    names = [_COLUMN_ALIASES.get(name, name) for name in names]
    named = [name for name in names if name in columns]
    if len(names) >= len(columns) and named != sorted(named, key=columns.index):
        raise InputError(
            "bad_text",
            f"{header.place}: the header gives the columns as {' '.join(header.fields)}.",
            f"Put the columns in the order {' '.join(columns)}.",
        )
