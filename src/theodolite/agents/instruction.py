"""What a model is told before any question. It is the same every time, so that servers can cache it."""

from collections.abc import Collection, Iterable
from importlib.resources import files
from string import Template

from theodolite.agents.ablations import offered, still_true
from theodolite.toolkit.declare import Command
from theodolite.toolkit.table import COMMANDS


def prompt(name: str) -> str:
    return files("theodolite.agents").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8").strip()


def instruction(without: Collection[str] = ()) -> str:
    """For an episode, in which the scene is built and the question open. It teaches nothing that is withheld."""
    if "tools" in without:
        return f"{prompt('without_tools')}\n\n{prompt('answer_line')}"
    return guide(prompt("episode"), prompt("episode_answer"), _examples(offered(without).values()), without)


def skill_instruction() -> str:
    """For a person's own coding agent, which builds the scene itself and replies in words."""
    commands = [COMMANDS["recon"], *(command for command in offered().values() if command.name != "answer")]
    return guide(prompt("skill"), prompt("skill_answer"), _examples(commands))


def guide(opening: str, answer: str, examples: str, without: Collection[str] = ()) -> str:
    """How to use the toolkit's commands, with the parts that depend on how they are called."""
    opening = "\n\n".join([opening, *(prompt(f"without_{part.replace('-', '_')}") for part in without)])
    body = Template(still_true(prompt("instruction"), without))
    return body.substitute(opening=opening, answer=answer, examples=examples)


def _examples(commands: Iterable[Command]) -> str:
    return "\n".join(f"theo {command.example}" for command in commands)
