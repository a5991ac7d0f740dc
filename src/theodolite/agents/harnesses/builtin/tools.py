"""The command table as a model's tools, and its tool calls as commands."""

import json
from typing import Any

from theodolite.errors import InputError
from theodolite.toolkit.calls import find_command
from theodolite.toolkit.declare import Arg, Command
from theodolite.toolkit.table import COMMANDS

OFFERED = {name: command for name, command in COMMANDS.items() if command.for_agents}


def tool_schemas() -> list[dict[str, Any]]:
    return [{"type": "function", "function": _function(command)} for command in OFFERED.values()]


def read_tool_call(name: str, arguments: str) -> tuple[Command, dict[str, Any]]:
    """The command and its keyword arguments. Those that the model left empty are left out."""
    command = find_command(name, OFFERED)
    try:
        values = json.loads(arguments or "{}")
    except ValueError:
        values = None
    if not isinstance(values, dict):
        message = f"The arguments of {command.name} are not a JSON object."
        raise InputError("bad_arguments", message, f"Call it again, as for `{command.example}`.")
    switches = {_key(arg) for arg in command.args if not arg.metavar}
    return command, {
        key: str(value).lower() == "true" if key in switches else value
        for key, value in values.items()
        if value not in (None, "", [])
    }


def _key(arg: Arg) -> str:
    return arg.name.rstrip("_")


def _function(command: Command) -> dict[str, Any]:
    parameters = {
        "type": "object",
        "properties": {_key(arg): _property(arg) for arg in command.args},
        "required": [_key(arg) for arg in command.args if arg.required],
    }
    return {"name": command.name, "description": command.help, "parameters": parameters}


def _property(arg: Arg) -> dict[str, Any]:
    if not arg.metavar:
        return {"type": "boolean", "description": arg.help}
    shape = {"type": "array", "items": {"type": "string"}} if arg.many and not arg.positional else {"type": "string"}
    return {**shape, "description": f"{arg.metavar}: {arg.help}"}
