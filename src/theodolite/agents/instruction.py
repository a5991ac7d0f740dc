"""What a model is told before any question. It is the same every time, so that servers can cache it."""

from importlib.resources import files
from string import Template

from theodolite.toolkit.table import COMMANDS


def prompt(name: str) -> str:
    return files("theodolite.agents").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8").strip()


def instruction() -> str:
    examples = (command.example for command in COMMANDS.values() if command.for_agents and command.example)
    return Template(prompt("instruction")).substitute(examples="\n".join(examples))
