"""Follows a command step by step, so that it can be stopped inside its work or between any two changes to the disk."""

import json
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import theodolite
from theodolite.toolkit import session

PACKAGE = str(Path(theodolite.__file__).parent)
NEED_SPACE = ("mkdir", "write", "fsync", "replace")
_CHANGES = (*NEED_SPACE, "unlink", "flock")
_WRITERS = {
    "Session.save_picture": "picture",
    "export": "exported file",
    "Blobs.flush": "blobs",
    "Journal.append": "journal",
    "_tidy": "tidying",
    "_publishing": "scene.json and history",
    "transact": "lock",
}

Visit = Callable[[str, str], None]


@contextmanager
def followed(visit: Visit) -> Iterator[None]:
    """Calls `visit("work", function)` at each call of one of the package's functions before the commit, and
    `visit("disk", "what: call")` before each change to a file and at the end. What it raises, that call raises.
    """
    real, working = session.transact, False

    def step(frame, event, called):
        if event == "call" and working and frame.f_code.co_filename.startswith(PACKAGE):
            if not frame.f_code.co_name.startswith("<"):
                visit("work", frame.f_code.co_qualname)
        elif event == "c_call" and called.__name__ in _CHANGES and (what := _written(frame, called, working)):
            visit("disk", f"{what}: {called.__name__}")

    def transact(folder, work, record):
        def noted(draft):
            nonlocal working
            working = True
            try:
                return work(draft)
            finally:
                working = False

        sys.setprofile(step)
        try:
            result = real(folder, noted, record)
        finally:
            sys.setprofile(None)
        visit("disk", "stored, before the reply: end")
        return result

    with mock.patch.object(session, "transact", transact):
        yield


def _written(frame, called, working: bool) -> str | None:
    if type(called.__self__).__name__ not in ("module", "BufferedWriter", "BufferedRandom"):
        return None
    while frame and "importlib" not in frame.f_code.co_filename:
        if frame.f_code.co_filename.startswith(PACKAGE) and (what := _WRITERS.get(frame.f_code.co_qualname)):
            return None if working and what == "lock" else what
        frame = frame.f_back
    return None


def stop_as_planned(oracle: str) -> None:
    """In a process of `theo`: a command with a `plan` beside its scene writes `reached` there, and waits for `go`."""
    real, masks = session.execute, pickle.loads(Path(oracle).read_bytes())

    def execute(call, folder, *rest):
        if not (path := folder.with_name("plan")).exists():
            return real(call, folder, *rest)
        wanted, left = json.loads(path.read_text())
        path.unlink()

        def visit(kind, where):
            nonlocal left
            if left >= 0 and ((kind == wanted and not left) or where.endswith(": end")):
                left = -1
                folder.with_name("reached").write_text(json.dumps([os.getpid(), kind, where]) + "\n")
                while not folder.with_name("go").exists():
                    time.sleep(0.005)
            left -= kind == wanted

        try:
            with masks.installed(), followed(visit):
                return real(call, folder, *rest)
        finally:
            folder.with_name("ended").touch()

    session.execute = execute
