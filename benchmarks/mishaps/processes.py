"""Real processes of `theo`: killed at a planned step, or many at once."""

import json
import os
import pickle
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE

from mishaps.cases import Case, Cases, litter
from theodolite import Scene
from theodolite.scene.journal import Journal

VICTIMS = ("client alone", "client of the resident", "resident")
_SITE = """\
import os, sys
if os.environ.get("THEO_RESIDENT") == "0" or "theodolite.cli.resident" in sys.orig_argv:
    from mishaps.steps import stop_as_planned
    stop_as_planned({oracle!r})
"""


class Theo:
    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment

    def start(self, line: str, place: Path, resident: bool) -> subprocess.Popen[str]:
        command = [sys.executable, "-m", "theodolite", *shlex.split(line), "--scene", "scene", "--json"]
        environment = self.environment | {"THEO_RESIDENT": str(int(resident))}
        return subprocess.Popen(command, cwd=place, env=environment, stdin=PIPE, stdout=PIPE, text=True)

    def run(self, line: str, place: Path, resident: bool) -> dict:
        return json.loads(self.start(line, place, resident).communicate()[0])

    def kill(self, case: Case, place: Path, victim: str, kind: str, step: int) -> tuple[str, str, str]:
        """Gives the kind of step and the place at which it landed, and the state that it left."""
        case.copy(place)
        (place / "plan").write_text(json.dumps([kind, step]))
        resident, reached = victim != "client alone", place / "reached"
        with self.start(case.line, place, resident) as client:
            try:
                _wait(lambda: client.poll() is not None or (reached.exists() and reached.read_text().endswith("\n")))
                pid, kind, where = json.loads(reached.read_text())
                assert (pid != client.pid) == resident
                os.kill(pid if victim == "resident" else client.pid, signal.SIGKILL)
                told = client.communicate()[0]
            finally:
                client.kill()
                (place / "go").touch()
        if victim == "resident":
            assert json.loads(told)["error"]["code"] == "resident_ended"
        elif resident:
            _wait((place / "ended").exists)
        if resident and (error := self.run("list-instance", place, resident).get("error")):
            assert error["code"] == "no_scene" and not (case.start / "scene").exists(), error
        return kind, where, case.check(place)

    def crowd(self, case: Case, place: Path, resident: bool, clients: int, rounds: int) -> int:
        """All add observers, rescale the scene, which replaces its blobs, and read it. Gives the number of calls."""
        scene = case.copy(place)
        earlier = len(list(Journal(scene.folder).newest_first()))
        running = [self.start("batch", place, resident) for _ in range(clients)]
        for client in running:
            print("size --of table", file=client.stdin, flush=True)
        replies = [client.stdout.readline() for client in running]
        for who, client in enumerate(running):
            for turn in range(rounds):
                print(f"add-instance --name c{who}t{turn} --at table", file=client.stdin)
                print(f"elevation --of table --known 0.7{who}{turn}m --within 10", file=client.stdin)
                print("distance --a table --b chair", file=client.stdin)
            client.stdin.close()
        for client in running:
            with client:
                replies += client.stdout
        assert [reply for reply in replies if "error" in json.loads(reply)] == []
        ids = sorted(int(json.loads(reply)["id"][1:]) - earlier for reply in replies)
        assert ids == list(range(1, 1 + clients * (1 + 3 * rounds)))
        names = {row["of"] for row in Scene(scene.folder).list_instance().rows}
        assert names >= {f"c{who}t{turn}" for who in range(clients) for turn in range(rounds)}
        assert not litter(scene.folder)
        return len(replies)


@contextmanager
def installed(cases: Cases) -> Iterator[Theo]:
    """With a cache, a socket and a temporary folder of its own, and the renderer's masks."""
    with tempfile.TemporaryDirectory(dir="/tmp") as home:  # a socket's path must be short
        (oracle := Path(home, "oracle")).write_bytes(pickle.dumps(cases.oracle))
        Path(home, "sitecustomize.py").write_text(_SITE.format(oracle=str(oracle)))
        own = {"THEO_CACHE": f"{home}/cache", "XDG_RUNTIME_DIR": home, "TMPDIR": home, "THEO_DETECTOR": "detr"}
        theo = Theo(os.environ | own | {"PYTHONPATH": os.pathsep.join([home, str(Path(__file__).parents[1])])})
        try:
            yield theo
        finally:
            theo.run("stop", Path(home), resident=True)


def _wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
