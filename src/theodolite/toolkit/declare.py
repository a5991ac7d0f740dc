"""The shape of a command's declaration. Every interface is generated from these."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Arg:
    name: str  # as a Python keyword; the flag has "-" for "_"
    metavar: str  # empty for a switch
    help: str
    parse: Callable[[str], Any] = str  # raises ValueError with the cause
    many: bool = False
    required: bool = False
    positional: bool = False

    @property
    def flag(self) -> str:
        return "--" + self.name.rstrip("_").replace("_", "-")


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    function: str  # "module:name", imported on use so that listing the commands loads nothing heavy
    args: tuple[Arg, ...] = ()
    example: str = ""
    needs_scene: bool = True
    for_agents: bool = True  # offered to a model that answers a question

    def load(self) -> Callable[..., Any]:
        module, _, name = self.function.partition(":")
        return getattr(import_module(module), name)
