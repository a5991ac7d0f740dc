"""The text of `--help` and `--version`."""

import textwrap
from collections.abc import Iterable

import theodolite
from theodolite.cli.jobs import JOBS
from theodolite.toolkit.calls import find_command, parser_for
from theodolite.toolkit.declare import Command
from theodolite.toolkit.table import COMMANDS

_OVERVIEW = """\
usage: theo COMMAND [ARGUMENT ...] [--scene DIR] [--json]

Theodolite answers spatial questions about photos, video and RGB-D scans by measuring. Start with `theo demo`.

Whole jobs:
{jobs}

Commands on a scene:
{commands}

The scene is the folder --scene DIR, else $THEO_SCENE, else ./.theo. --json prints one object.
Exit status: 0 answered, 2 wrong call or input, 3 not enough evidence, 1 anything else.
`theo COMMAND --help` gives a command's arguments and an example; `theo --version`, the version."""


def about(argv: list[str]) -> tuple[str, str]:
    """What the line asks about ("help" or "version"), and the text for it."""
    if argv[0] == "--version":
        return "version", str(theodolite.__version__)
    names = [word for word in argv[1:2] if not word.startswith("-")] if argv[0] in ("help", "--help", "-h") else argv
    if not names:
        return "help", _OVERVIEW.format(jobs=_listed(JOBS.values()), commands=_listed(COMMANDS.values()))
    return "help", parser_for(find_command(names[0], COMMANDS | JOBS)).format_help().rstrip()


def _listed(commands: Iterable[Command]) -> str:
    indent = " " * (max(map(len, COMMANDS | JOBS)) + 4)
    return "\n".join(
        textwrap.fill(
            command.help, 100, initial_indent=f"  {command.name}".ljust(len(indent)), subsequent_indent=indent
        )
        for command in commands
    )
