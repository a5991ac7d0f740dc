"""Rewrites the generated part of docs/commands.md from the table of commands."""

from collections.abc import Iterable
from pathlib import Path

from theodolite.cli.jobs import JOBS
from theodolite.toolkit.declare import Arg, Command
from theodolite.toolkit.table import COMMANDS

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
MARK = "<!-- scripts/write_reference.py writes everything below this line. -->"


def current_page() -> str:
    head = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    parts = [MARK, *section("Whole jobs", JOBS.values()), *section("Commands on a scene", COMMANDS.values())]
    return head + "\n\n".join(parts) + "\n"


def section(title: str, commands: Iterable[Command]) -> Iterable[str]:
    yield f"## {title}"
    for command in commands:
        yield from (f"### {command.name}", command.help, f"    theo {command.example}")
        if command.args:
            yield "\n".join(["| Argument | Meaning |", "|---|---|", *map(row, command.args)])


def row(arg: Arg) -> str:
    words = ["" if arg.positional else arg.flag, arg.metavar, "..." if arg.many else ""]
    cells = (f"`{' '.join(filter(None, words))}`", arg.help + " (required)" * arg.required)
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
