"""The entry point. An agent waits for it at every call, so what it imports at the top must be next to nothing."""

import gc
import os
import sys

from theodolite.cli import console
from theodolite.cli.link import Link
from theodolite.cli.words import command_first, wants_help, wants_json
from theodolite.errors import TheoError

# The names in `jobs.JOBS`, which is too slow to import for every call.
JOB_NAMES = ("ask", "demo", "view", "eval", "compare", "serve", "mcp", "skill", "doctor", "batch", "stop")

INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: list[str] | None = None) -> int:
    own_process = argv is None
    argv = command_first(sys.argv[1:] if argv is None else argv)
    if own_process and argv[0] not in JOB_NAMES:
        gc.set_threshold(50_000)  # one command's objects are mostly modules', and no garbage
    console.prepare()
    try:
        return _run(argv)
    except console.OutputLost as lost:
        if lost.by_reader:
            return PIPE_CLOSED
        console.complain(f"Error: The reply could not be written: {lost}.")
        return 1
    finally:
        if own_process:
            gc.freeze()  # spares the collections at exit, which take a tenth of a second once SciPy is loaded


def _run(argv: list[str]) -> int:
    as_json = wants_json(argv)
    try:
        if wants_help(argv):
            from theodolite.cli.replies import reply

            status, text = reply(argv, "", None, as_json, console.debugging(), console.progress)
        elif argv[0] in JOB_NAMES:
            from theodolite.cli.jobs import run_job

            return run_job(argv)
        else:
            with Link() as link:
                status, text = link.reply(argv, os.environ.get("THEO_SCENE") or None, as_json)
    except KeyboardInterrupt:
        status, text = INTERRUPTED, console.failure(TheoError("interrupted", "Interrupted."), as_json)[1]
    except Exception as error:
        status, text = console.failure(error, as_json, console.debugging())
    if status and not as_json:
        console.complain(text)
    else:
        console.say(text)
    return status
