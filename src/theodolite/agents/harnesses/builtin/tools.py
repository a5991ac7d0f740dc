"""The command table as a model's tools, and its tool calls as commands."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from theodolite.agents.model.dialect import ToolCall
from theodolite.errors import InputError
from theodolite.toolkit.calls import find_command, to_argv
from theodolite.toolkit.declare import Command
from theodolite.toolkit.schemas import given_values, input_schema


def tool_schemas(commands: Iterable[Command]) -> list[dict[str, Any]]:
    return [{"type": "function", "function": _function(command)} for command in commands]


def read_tool_call(call: ToolCall, commands: Mapping[str, Command]) -> tuple[Command, dict[str, Any]]:
    """The command and its keyword arguments. Those that the model left empty are left out."""
    command = find_command(call.name, commands)
    try:
        values = json.loads(call.arguments or "{}")
    except ValueError:
        values = None
    if not isinstance(values, dict):
        message = f"The arguments of {command.name} are not a JSON object."
        raise InputError("bad_arguments", message, f"Call it again, as for `{command.example}`.")
    return command, given_values(command, values)


def to_command_line(command: Command, values: dict[str, Any]) -> list[str]:
    if command.name != "answer":
        return to_argv(command, values)
    # After "--", the value cannot be taken for one more reading.
    flags = {name: value for name, value in values.items() if name != "value"}
    return [*to_argv(command, flags), "--", str(values.get("value", ""))]


def _function(command: Command) -> dict[str, Any]:
    return {"name": command.name, "description": command.help, "parameters": input_schema(command)}
