"""The skill for a person's own coding agent, and putting it where that agent looks."""

import os
import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from theodolite.agents.instruction import skill_instruction
from theodolite.errors import InputError
from theodolite.files import write_whole

NAME = "theodolite"  # an agent wants its folder to be called the same
AGENTS = {"claude": ".claude", "codex": ".agents", "openhands": ".agents"}  # each looks in "skills" under this

_DESCRIPTION = (
    "Answer spatial questions about a real place from photos, video or an RGB-D scan by measuring with the theo "
    "command. Use it for distances, sizes, heights, counts, left and right from any viewpoint, room area, routes and "
    "camera motion, in place of judging by eye."
)
_SEAL = "\n<!-- `theo skill` updates this file unless it has been edited: {} -->\n"


def skill_text() -> str:
    return _sealed(f"---\nname: {NAME}\ndescription: {_DESCRIPTION}\n---\n\n{skill_instruction()}\n")


def places(agents: Iterable[str], project: bool = False) -> dict[Path, list[str]]:
    """The skill's files, each with the agents that read it."""
    found: dict[Path, list[str]] = {}
    for agent in dict.fromkeys(agents):
        if agent not in AGENTS:
            message = f"There is no agent {agent!r}. The agents are {', '.join(AGENTS)}."
            raise InputError("bad_arguments", message, "For any other, use the text of: theo skill --print")
        moved = agent == "claude" and not project and os.environ.get("CLAUDE_CONFIG_DIR")
        folder = Path(moved).absolute() if moved else (Path.cwd() if project else Path.home()) / AGENTS[agent]
        found.setdefault(folder / "skills" / NAME / "SKILL.md", []).append(agent)
    return found


def condition(path: Path) -> str:
    """It is "missing", "current", "outdated" (as another version wrote it), or the user's "own"."""
    if not os.path.lexists(path):
        return "missing"
    text = path.read_bytes().decode(errors="replace") if path.is_file() else ""
    if text == skill_text():
        return "current"
    unsealed = re.sub(re.escape(_SEAL).replace(r"\{\}", r"\w+") + r"\Z", "", text)
    return "outdated" if text == _sealed(unsealed) and not path.is_symlink() else "own"


def install(path: Path) -> str:
    """Returns the condition that it found. The user's own file stays as it is."""
    if (found := condition(path)) in ("missing", "outdated"):
        write_whole(path, skill_text().encode())
    return found


def _sealed(text: str) -> str:
    return text + _SEAL.format(sha256(text.encode()).hexdigest()[:16])
