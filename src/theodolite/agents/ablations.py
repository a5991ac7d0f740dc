"""The parts that `--without` switches off, as changes to the table of commands that an agent is offered."""

import re
from collections.abc import Collection
from dataclasses import replace

from theodolite.errors import InputError
from theodolite.toolkit.arguments import FACING, POSITION
from theodolite.toolkit.declare import Command
from theodolite.toolkit.table import COMMANDS

PARTS = ("tools", "memory", "model-perception", "conclusions")

_WRITERS = {"add-instance", "place-camera", "drop", "merge", "split", "rename", "floor", "undo"}
_WITHHELD = {
    "tools": COMMANDS.keys() - {"answer"},
    "memory": _WRITERS | {"list-instance"},
    "model-perception": _WRITERS,
}
_POINTING = {"name", "box", "point", "erase", "observer"}


def read_parts(names: Collection[str]) -> tuple[str, ...]:
    parts = {part.strip().replace("_", "-") for name in names for part in name.split(",")}
    if unknown := parts - set(PARTS):
        message = f"There is no part {min(unknown)!r} to do without. The parts are {', '.join(PARTS)}."
        raise InputError("bad_arguments", message, "--without memory")
    return tuple(part for part in PARTS if part in parts)


def offered(without: Collection[str] = ()) -> dict[str, Command]:
    withheld = {name for part in without for name in _WITHHELD.get(part, ())}
    commands = (command for command in COMMANDS.values() if command.for_agents and command.name not in withheld)
    return {command.name: _unaided(command) if "model-perception" in without else command for command in commands}


def still_true(text: str, without: Collection[str]) -> str:
    """The lines that name no command or flag that has been withheld."""
    gone = _words(offered()) - _words(offered(without))
    named = re.compile(r"(?:(?<=`)|(?<=theo )|(?=--))[a-z-]+")
    return "\n".join(line for line in text.splitlines() if gone.isdisjoint(named.findall(line)))


def _unaided(command: Command) -> Command:
    """An observer given inline is `add-instance` by another name, so it goes too."""
    args = tuple(arg for arg in command.args if arg not in (*POSITION, *FACING) and arg.name not in _POINTING)
    example = re.sub(r"--at \S+ --facing \S+", "--view 0", command.example)
    return replace(command, args=args, example=re.sub(r"--name .*", "--prompt sofa", example))


def _words(commands: dict[str, Command]) -> set[str]:
    return {*commands, *(arg.flag for command in commands.values() for arg in command.args)}
