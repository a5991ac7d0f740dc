"""The three ways in which the model may act. Each is only a way to read a reply as a cell."""

import json
import re
import textwrap
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from theodolite.agents.answers import without_thought
from theodolite.errors import InputError

_BLOCK = re.compile(r"(?<!`)(`{3,})[ \t]*(\w*)[ \t]*\n(.*?)\1`*[ \t]*$", re.MULTILINE | re.DOTALL)
_PYTHON = ("python", "python3", "py", "ipython")
_PLACE = r"""(?:\.[A-Za-z]\w*|\[(?:-?\d+|[-\d:, ]+|'\w+'|"\w+")\])*"""  # attributes and items, and nothing computed
_TOOL = re.compile(rf"show|ReturnAnswer|(?:tools|vlm|geometry|scene|result_\d+){_PLACE}\.[A-Za-z]\w*", re.ASCII)
_REFERENCE = re.compile(rf"\$((?:result_\d+|frames|metadata){_PLACE})", re.ASCII)
_ONE_BLOCK = "Reply with exactly one block that opens with ```python. To answer, call ReturnAnswer(...) in it."
_ONE_CALL = 'Reply with one JSON object, such as {"tool": "ReturnAnswer", "args": {"value": "B"}}.'


def python_block(reply: str, step: int) -> str:
    """Of several, none is run: one may be a draft, or follow from an output that the model only imagined."""
    blocks = [(kind.lower(), code) for _, kind, code in _BLOCK.findall("\n".join(without_thought(reply).splitlines()))]
    cells = [code for kind, code in blocks if kind in _PYTHON] or [code for kind, code in blocks if not kind]
    if len(cells) != 1 or not cells[0].strip():
        found = f"{len(cells)} blocks of code" if len(cells) > 1 else "no block of Python"
        raise InputError("no_action", f"Your reply has {found}, so nothing was run.", _ONE_BLOCK)
    return textwrap.dedent(cells[0]).rstrip().encode(errors="replace").decode()


def json_call(reply: str, step: int) -> str:
    """The call as a line of Python, whose value is kept as `result_STEP`."""
    text, calls = without_thought(reply), []
    for brace in re.finditer(r'\{\s*"(?:tool|args)"', text):
        with suppress(ValueError, RecursionError):
            calls.append(json.JSONDecoder(parse_constant=str).raw_decode(text, brace.start())[0])
    if len(calls) != 1:
        found = f"{len(calls)} calls" if calls else "no call that is whole JSON"
        raise InputError("no_action", f"Your reply has {found}, so nothing was run.", _ONE_CALL)
    tool, args = calls[0].get("tool"), calls[0].get("args") or {}
    if not isinstance(tool, str) or not _TOOL.fullmatch(tool):
        raise InputError("no_action", f"{str(tool)[:80]!r} is not one of the tools.", _ONE_CALL)
    if not isinstance(args, dict):
        raise InputError("no_action", "`args` is an object, with the arguments by name.", _ONE_CALL)
    return f"result_{step} = {tool}(**{_value(args)})\nresult_{step}"


def _value(value: Any, depth: int = 0) -> str:
    if isinstance(value, list | dict) and depth > 8:
        raise InputError("no_action", "The arguments are nested too deeply.", _ONE_CALL)
    if isinstance(value, list):
        return f"[{', '.join(_value(item, depth + 1) for item in value)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name!a}: {_value(item, depth + 1)}" for name, item in value.items()) + "}"
    if not (isinstance(value, str) and re.match(r"\$[A-Za-z_]", value)):
        return ascii(value)
    if not (reference := _REFERENCE.fullmatch(value)):
        message = f"{value[:80]!r} is not a reference. One takes attributes and items, and computes nothing."
        raise InputError("no_action", message, "Write it as in $result_2[0].box")
    return reference[1]


INTERFACES: dict[str, Callable[[str, int], str]] = {
    "code": python_block,
    "single-pass": python_block,
    "react": json_call,
}
