"""Commands as the methods of a Python class."""

import inspect
import keyword
from collections.abc import Callable, Iterable
from typing import Any

from theodolite.errors import InputError
from theodolite.toolkit.calls import to_argv
from theodolite.toolkit.declare import Arg, Command
from theodolite.toolkit.reading import Reading


def python_name(name: str) -> str:
    name = name.replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def add_methods(scene: type, commands: Iterable[Command]) -> None:
    """The class's own `run` takes the words of a command line."""
    for command in commands:
        setattr(scene, python_name(command.name), _method(command))


def _method(command: Command) -> Callable[..., Reading]:
    positionals = [arg for arg in command.args if arg.positional]

    def method(self: Any, *args: Any, **values: Any) -> Reading:
        return self.run(to_argv(command, _by_name(command, positionals, list(args), values)))

    ordered = [*positionals, *(arg for arg in command.args if not arg.positional)]
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD), *map(_parameter, ordered)]
    method.__signature__ = inspect.Signature(parameters, return_annotation=Reading)  # type: ignore[attr-defined]
    method.__name__ = python_name(command.name)
    method.__qualname__ = f"Scene.{method.__name__}"
    method.__doc__ = "\n".join([command.help, "", *map(_described, ordered), "", f"In a shell: theo {command.example}"])
    return method


def _by_name(command: Command, positionals: list[Arg], args: list[Any], values: dict[str, Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for arg in positionals:
        if args and arg.name not in values:
            if arg.many:
                named[arg.name] = [one for item in args for one in (item if isinstance(item, list | tuple) else [item])]
                args = []
            else:
                named[arg.name] = args.pop(0)
    if args:
        name = python_name(command.name)
        message = f"{name} has no place for {args[0]!r}; give it by keyword."
        raise InputError("bad_arguments", message, f"help(theodolite.Scene.{name})")
    return named | values


def _parameter(arg: Arg) -> inspect.Parameter:
    name = python_name(arg.name)
    if arg.positional and arg.many:
        return inspect.Parameter(name, inspect.Parameter.VAR_POSITIONAL)
    if arg.positional:
        return inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    default = inspect.Parameter.empty if arg.required else None if arg.metavar else False
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)


def _described(arg: Arg) -> str:
    form = (arg.metavar or "True or False") + ", or a list" * arg.many
    return f"{python_name(arg.name)} ({form}): {arg.help}"
