"""Commands as a Python function, for the jobs that make calls of their own."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

from theodolite.api import parse_for_one_scene, scene_folder
from theodolite.cli.link import Link
from theodolite.errors import EvidenceError, InputError, TheoError
from theodolite.toolkit.calls import Toolkit
from theodolite.toolkit.reading import Reading

_ERRORS = {kind.exit_code: kind for kind in (InputError, EvidenceError)}


def toolkit_over(link: Link, folder: Path) -> Toolkit:
    def toolkit(argv: Sequence[str]) -> Reading:
        status, text = link.reply(list(parse_for_one_scene(argv).argv), str(folder), as_json=True)
        told = json.loads(text)
        if status:
            raise _ERRORS.get(status, TheoError)(**told["error"])
        return Reading(**told)

    return toolkit


def shell_line(argv: Sequence[str], folder: Path | None = None) -> str:
    """The call as one would type it here, naming the scene if it is not the usual one."""
    scene = ["--scene", str(folder)] if folder and folder != scene_folder(None) else []
    end = argv.index("--") if "--" in argv else len(argv)
    return shlex.join(["theo", *argv[:end], *scene, *argv[end:]])
