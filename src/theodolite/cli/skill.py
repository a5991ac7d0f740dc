"""`theo skill`."""

import shutil
import sysconfig

from theodolite.agents.skill import AGENTS, install, places, skill_text
from theodolite.cli import console
from theodolite.errors import InputError
from theodolite.toolkit.wording import listed

_DONE = {"missing": "installed", "outdated": "updated", "current": "unchanged", "own": "kept"}  # by what was there


def skill(agents: list[str], project: bool, print: bool, scene: str | None, as_json: bool) -> int:
    files = places([agent.lower() for agent in agents] or AGENTS, project)
    if print:
        console.say(console.to_json({"skill": skill_text()}) if as_json else skill_text().removesuffix("\n"))
        return 0
    rows = [{"agents": readers, "file": str(path), "done": _DONE[install(path)]} for path, readers in files.items()]
    lines = [f"{str(row['done']).capitalize()} for {listed(row['agents'])}: {row['file']}" for row in rows]
    if any(row["done"] == "kept" for row in rows):
        message = "\n".join(["A file of your own, or one that you edited, is in the skill's place.", *lines])
        raise InputError("file_exists", message, "Move it away and run theo skill again; or see theo skill --print")
    warnings = (
        [] if shutil.which("theo") else [f"The agent must find theo. Add to PATH: {sysconfig.get_path('scripts')}"]
    )
    lines += [f"Warning: {warning}" for warning in warnings]
    console.say(console.to_json({"rows": rows, "warnings": warnings}) if as_json else "\n".join(lines))
    return 0
