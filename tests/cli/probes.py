"""Commands that the tests add to a copy of the package, to see and steer the process that runs them."""

import os
import time
from dataclasses import replace

from theodolite.errors import EvidenceError
from theodolite.toolkit.declare import Arg, Command
from theodolite.toolkit.reading import Reading


def where(session, text):
    session.progress("Looking round")
    session.scene.folder.mkdir(parents=True, exist_ok=True)
    about = {
        "pid": os.getpid(),
        "cwd": str(session.cwd),
        "own_cwd": os.getcwd(),
        "scene": str(session.scene.folder),
        "environment": dict(os.environ),
    }
    return Reading(" | ".join(text) or "Here.", about=about)


def slow_write(session):
    """Notes its start in `started`, waits for `go`, then changes the scene."""
    with (session.cwd / "started").open("a") as file:
        file.write(f"{os.getpid()}\n")
    while not (session.cwd / "go").exists():
        time.sleep(0.01)
    session.scene.state = replace(session.scene.state)
    return Reading("Written.")


def fail(session, how):
    raise EvidenceError("unseen", "It was not seen.", "theo where") if how == "evidence" else ValueError("two\nlines")


def _probe(function, *args):
    name = function.__name__.replace("_", "-")
    return name, Command(name, "A probe.", f"{__name__}:{function.__name__}", args, name, needs_scene=False)


PROBES = dict(
    [
        _probe(where, Arg("text", "TEXT", "said back", many=True, positional=True)),
        _probe(slow_write),
        _probe(fail, Arg("how", "HOW", "evidence or bug", positional=True)),
    ]
)
