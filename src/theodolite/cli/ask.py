"""`theo ask`. The episode, and so the model's key, stays in this process; its calls go to the resident one."""

import os
import shlex
import textwrap
from collections.abc import Sequence
from typing import Any

from theodolite.agents import episode
from theodolite.agents.settings import KERNEL_OPTIONS
from theodolite.api import episode_settings, new_run_folder, scene_folder
from theodolite.cli import console
from theodolite.cli.link import Link
from theodolite.cli.toolkit import shell_line, toolkit_over
from theodolite.errors import InputError, TheoError
from theodolite.toolkit.calls import to_argv
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.table import COMMANDS


def ask(
    question: str,
    harness: str | None,
    model: str | None,
    base_url: str | None,
    max_steps: int | None,
    max_seconds: float | None,
    max_tokens: int | None,
    without: str | None,
    unconfined: bool,
    scene: str | None,
    as_json: bool,
    **for_recon: Any,
) -> int:
    kernel = {name: for_recon.pop(name) for name in KERNEL_OPTIONS}
    recon = _recon_call(for_recon)
    run_folder = new_run_folder()
    fresh = recon and scene is None and not os.environ.get("THEO_SCENE")
    folder = run_folder / "scene" if fresh else scene_folder(scene)

    def show(argv: Sequence[str], result: Reading | TheoError) -> None:
        if not as_json:
            text = f"Error: {result}" if isinstance(result, TheoError) else str(result)
            console.say(f"$ {shell_line(argv, folder)}\n{textwrap.indent(text, '  ')}")

    settings = episode_settings(
        harness,
        model,
        base_url,
        None,
        max_steps,
        max_seconds,
        max_tokens,
        () if without is None else without,
        unconfined,
        **kernel,
    )
    try:
        with Link() as link:
            toolkit = toolkit_over(link, folder)
            outcome = episode.ask(question, toolkit, settings, run_folder, scene=folder, recon=recon, on_call=show)
    except TheoError as error:
        if fresh and (folder / "scene.json").exists():
            error.hint = f"{error.hint} (for this scene, add --scene {shlex.quote(str(folder))})".strip()
        raise
    console.say(console.to_json(outcome.to_json() | {"scene": str(folder)}) if as_json else _summary(outcome))
    return 0


def _recon_call(values: dict[str, Any]) -> list[str]:
    """Empty if no input was given."""
    command = COMMANDS["recon"]
    given = [arg for arg in command.args if values[arg.name] not in (None, False, [])]
    if given and not any(arg.positional for arg in given):
        message = f"{given[0].flag} says how to read INPUT, and none was given."
        raise InputError("bad_arguments", message, "theo ask QUESTION INPUT")
    return to_argv(command, values) if given else []


def _summary(outcome: episode.Outcome) -> str:
    lines = [
        "",
        f"Answer: {outcome.answer}",
        outcome.conclusion,
        *(f"Warning: {warning}" for warning in outcome.warnings),
        f"Report: {outcome.report}",
    ]
    return "\n".join(lines)
