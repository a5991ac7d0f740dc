"""A command's arguments as a JSON schema, and a model's JSON as their values."""

from collections.abc import Mapping
from typing import Any

from theodolite.toolkit.declare import Arg, Command


def input_schema(command: Command) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {_key(arg): _property(arg) for arg in command.args},
        "required": [_key(arg) for arg in command.args if arg.required],
    }


def given_values(command: Command, values: Mapping[str, Any]) -> dict[str, Any]:
    """Less those that were left empty, and with a switch that came as text read as one."""
    switches = {_key(arg) for arg in command.args if not arg.metavar}
    return {
        key: str(value).lower() == "true" if key in switches else value
        for key, value in values.items()
        if value not in (None, "", [])
    }


def _key(arg: Arg) -> str:
    return arg.name.rstrip("_")


def _property(arg: Arg) -> dict[str, Any]:
    if not arg.metavar:
        return {"type": "boolean", "description": arg.help}
    is_phrase = arg.positional and arg.required  # several words only because a shell splits them
    shape = {"type": "array", "items": {"type": "string"}} if arg.many and not is_phrase else {"type": "string"}
    return {**shape, "description": f"{arg.metavar}: {arg.help}"}
