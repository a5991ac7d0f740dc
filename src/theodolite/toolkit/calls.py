"""Command lines to typed calls, and keyword arguments to command lines. Every interface goes through here."""

import argparse
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any, NoReturn

from theodolite.errors import InputError
from theodolite.toolkit.declare import Arg, Command
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.regrouping import regrouped

# Runs one command line (without the leading "theo") on one scene. Raises TheoError.
Toolkit = Callable[[Sequence[str]], Reading]


@dataclass(frozen=True)
class Call:
    command: Command
    arguments: dict[str, Any]
    argv: tuple[str, ...]
    scene: str | None
    json: bool


def find_command(name: str, commands: Mapping[str, Command]) -> Command:
    if command := commands.get(name.replace("_", "-")):
        return command
    close = get_close_matches(name, commands, n=1)
    message = f"There is no command {name!r}. The commands are {', '.join(commands)}."
    raise InputError("unknown_command", message, f"theo {close[0]} --help" if close else "theo --help")


def parse(argv: Sequence[str], commands: Mapping[str, Command]) -> Call:
    command = find_command(argv[0] if argv else "", commands)
    words = regrouped(command, argv[1:])
    arguments = vars(parser_for(command).parse_args(words))
    scene, as_json = arguments.pop("scene"), arguments.pop("json")
    return Call(command, arguments, (command.name, *words), scene, as_json)


def to_argv(command: Command, values: Mapping[str, Any]) -> list[str]:
    """The command line for these keyword arguments. A repeatable one takes a list or a single value."""
    known = {arg.name.rstrip("_"): arg for arg in command.args}
    flags: list[str] = []
    positionals: list[str] = []
    for name, value in values.items():
        if not (arg := known.get(name.replace("-", "_").rstrip("_"))):
            message = f"{command.name} takes no argument {name!r}; it takes {', '.join(known) or 'none'}."
            raise InputError("bad_arguments", message, f"theo {command.example}")
        if value is None:
            continue
        texts = [_typed(item) for item in (value if arg.many and isinstance(value, list | tuple) else [value])]
        if not arg.metavar:
            flags += [arg.flag] * bool(value)
        elif arg.positional:
            positionals += texts
        else:
            flags += [word for text in texts for word in _flagged(arg.flag, text)]
    separator = ["--"] * any(text.startswith("-") for text in positionals)
    return [command.name, *flags, *separator, *positionals]


@cache
def parser_for(command: Command) -> argparse.ArgumentParser:
    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            hint = f"theo {command.name} --help; for example, theo {command.example}"
            raise InputError("bad_arguments", f"{command.name}: {message}.", hint)

    epilog = f"example: theo {command.example}"
    parser = Parser(f"theo {command.name}", None, command.help, epilog, add_help=False, allow_abbrev=False)
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # as from Python 3.14, so that -90° is no flag
    for arg in command.args:
        _add(parser, arg)
    parser.add_argument("--scene", metavar="DIR", help="the scene's folder (else $THEO_SCENE, else ./.theo)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


class _Once(argparse.Action):
    """Refuses a second value, which argparse would take in silence."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        if getattr(namespace, self.dest) is not None:
            parser.error(f"{option_string} takes one value and was given twice")
        setattr(namespace, self.dest, values)


def _add(parser: argparse.ArgumentParser, arg: Arg) -> None:
    def read(text: str) -> Any:
        try:
            return arg.parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    options: dict[str, Any] = {"help": arg.help.replace("%", "%%")}
    if not arg.metavar:
        parser.add_argument(arg.flag, dest=arg.name, action="store_true", **options)
        return
    options |= {"metavar": arg.metavar.replace("[", "{").replace("]", "}"), "type": read}
    if arg.many:
        options |= {"nargs": "*" if arg.positional else "+", "default": []}
    if arg.positional:
        parser.add_argument(arg.name, **options)
    else:
        action: Any = "extend" if arg.many else _Once
        parser.add_argument(arg.flag, dest=arg.name, action=action, required=arg.required, **options)


def _typed(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _flagged(flag: str, text: str) -> Iterable[str]:
    return [f"{flag}={text}"] if text.startswith("-") else [flag, text]
