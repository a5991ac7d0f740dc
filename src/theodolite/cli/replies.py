"""One command line to its exit status and text, in this process. The resident process calls this too."""

from collections.abc import Callable
from pathlib import Path

from theodolite.api import scene_folder
from theodolite.cli.console import failure, to_json
from theodolite.cli.jobs import JOBS
from theodolite.cli.usage import about
from theodolite.cli.words import wants_help
from theodolite.errors import InputError
from theodolite.toolkit.calls import find_command, parse
from theodolite.toolkit.table import COMMANDS


def reply(
    argv: list[str], cwd: str, usual_scene: str | None, as_json: bool, debug: bool, progress: Callable[[str], None]
) -> tuple[int, str]:
    try:
        if wants_help(argv):
            topic, text = about(argv)
            return 0, to_json({topic: text}) if as_json else text
        if (name := find_command(argv[0], COMMANDS | JOBS).name) in JOBS:
            raise InputError("bad_arguments", f"{name} cannot be a line of a batch.", f"theo {JOBS[name].example}")
        call = parse(argv, COMMANDS)
        from theodolite.toolkit.session import execute

        folder = scene_folder(usual_scene if call.scene is None else call.scene, cwd)
        reading = execute(call, folder, Path(cwd), progress)
        return 0, to_json(reading.to_json()) if as_json else str(reading)
    except Exception as error:
        return failure(error, as_json, debug)
