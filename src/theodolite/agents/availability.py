"""Which harnesses, and whether the sandbox, can be used on this machine. Nothing here runs a coding agent."""

import os
import shlex
import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from theodolite.agents.sandbox import bubblewrap
from theodolite.agents.settings import CONFIGURE_A_MODEL
from theodolite.extras import install_hint
from theodolite.files import cache_folder

# The coding agents, in the versions that the tests drive.from theodolite.extras import install_hint

PACKAGES = {
    "openhands": "openhands-sdk==1.58.2 openhands-tools==1.58.2",
    "codex": "@openai/codex@0.177.4",
    "claude": "@anthropic-ai/claude-code@2.1.358",
}
KERNEL_MODULES = ("ipykernel", "jupyter_client", "matplotlib", "psutil")
INSTALL_KERNEL = install_hint("kernel")


@dataclass(frozen=True)
class Availability:
    name: str  # of a harness, or "sandbox"
    available: bool
    detail: str  # what was found, or what is missing
    hint: str = ""  # how to get it


def availability() -> list[Availability]:
    model, url = os.environ.get("THEO_MODEL"), os.environ.get("THEO_BASE_URL")
    builtin = Availability("builtin", False, "No model is set.", f"To use it, {CONFIGURE_A_MODEL}.")
    obstacle = bubblewrap.obstacle()
    return [
        Availability("offline", True, "It needs no model."),
        Availability("builtin", True, f"The model is {model}.") if model and url else builtin,
        *map(coding_agent, PACKAGES),
        kernel(),
        Availability("sandbox", False, obstacle.message, obstacle.hint)
        if obstacle
        else Availability("sandbox", True, "Bubblewrap starts."),
    ]


def coding_agent(name: str) -> Availability:
    if path := program_path(name):
        return Availability(name, True, f"It is at {path}.")
    variable, install = _variable(name), f"npm install -g {PACKAGES[name]}"
    if name == "openhands":
        folder = shlex.quote(str(_openhands_python().parents[1]))
        install = f"python3.12 -m venv {folder} && {folder}/bin/pip install {PACKAGES[name]}"
    if chosen := os.environ.get(variable):
        return Availability(name, False, f"{variable} names {chosen}, which is not a program.", f"Correct {variable}.")
    return Availability(name, False, f"{name} is not installed.", install)


def kernel() -> Availability:
    if missing := [module for module in KERNEL_MODULES if not find_spec(module)]:
        return Availability("kernel", False, f"The kernel harness needs {', '.join(missing)}.", INSTALL_KERNEL)
    return Availability("kernel", True, "Its packages are installed. It needs a model and the sandbox too.")


def program_path(name: str) -> str | None:
    """The coding agent's command; for OpenHands, which is a library, the Python of its own environment."""
    usual = str(_openhands_python()) if name == "openhands" else name
    found = shutil.which(os.path.expanduser(os.environ.get(_variable(name)) or usual))
    return found and os.path.abspath(found)


def _variable(name: str) -> str:
    return f"THEO_{name.upper()}"


def _openhands_python() -> Path:
    return cache_folder() / "openhands" / "bin" / "python"
