"""An agent's folder, and starting programs in it.

Once a program has run there, nothing in it is opened from outside again: any path could have become a link.
"""

import json
import os
import shlex
import shutil
import socket
import sys
import tempfile
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from theodolite.agents.gate import Gate
from theodolite.agents.opening import plain_frames
from theodolite.agents.run import Run
from theodolite.agents.sandbox import bubblewrap, programs
from theodolite.agents.sandbox.desk import Desk
from theodolite.agents.sandbox.process import Process, Service
from theodolite.scene import store

_ROOT = Path("/episode")  # the same in every sandbox, so that prompts which name it can be cached
_FRAME_SIDE = 1600
_MOST_OUTPUT_BYTES = 12_000


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    stdin: str = ""
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[Path, bytes] = field(default_factory=dict)  # written first, from inside


@dataclass(frozen=True)
class Workspace:
    confined: bool
    folder: Path  # these three as the agent names them
    home: Path  # for the program's own state, which is thrown away with the episode
    kit: Path  # read-only: `theo`, `python` and the toolkit's socket
    _outside: tuple[Path, Path]  # the folder and the kit
    _toolkit: tuple[socket.socket, Service]

    def start(
        self,
        argv: Sequence[str],
        needs: Sequence[Path] = (),
        pass_fds: Sequence[int] = (),
        most_bytes: int = _MOST_OUTPUT_BYTES,
    ) -> Process:
        """`needs` are what it must be able to read, besides the system and Python. It gets none of our variables."""
        folder, kit = self._outside
        if self.confined:
            placed = {str(self.kit): kit, "/etc/passwd": kit / "passwd"}
            writable = {str(self.folder): folder, str(self.home): kit / "home"}
            readable = [*programs.python(sys.executable).needs, *needs]
            argv = [*bubblewrap.command(readable, placed, writable, str(self.folder)), *argv]
        path = f"{self.kit / 'bin'}:/usr/bin:/bin"
        environment = {"PATH": path, "HOME": str(self.home), "USER": "agent", "SHELL": "/bin/bash", "LANG": "C.UTF-8"}
        process = Process(argv, folder, environment, pass_fds, most_bytes)
        process.listen(*self._toolkit)
        return process

    @contextmanager
    def launched(self, launch_for: Callable[[str], Launch], needs: Sequence[Path], serve: Service) -> Iterator[Process]:
        """A program that is given the URL of a server on its loopback, whose connections `serve` answers."""
        with ExitStack() as sockets:
            ours, theirs = map(sockets.enter_context, socket.socketpair())
            argv = [sys.executable, "-IS", str(self.kit / "launch.py"), str(theirs.fileno())]
            with self.start(argv, needs, [theirs.fileno()]) as process:
                theirs.close()
                for descriptor in socket.recv_fds(ours, 1, 1)[1]:  # none if it could not start, as its output tells
                    listener = sockets.enter_context(socket.socket(fileno=descriptor))
                    process.listen(listener, serve)
                    launch = launch_for(f"http://127.0.0.1:{listener.getsockname()[1]}")
                    files = {str(path): b64encode(content).decode() for path, content in launch.files.items()}
                    ours.sendall(json.dumps(vars(launch) | {"files": files}).encode() + b"\n")
                yield process


@contextmanager
def workspace(run: Run, gate: Gate, *, confined: bool, service: Service | None = None) -> Iterator[Workspace]:
    """`workspace` in the run's folder, which at first holds only the frames.

    If there is a `service`, that answers on the kit's socket, and there is no `theo`.
    """
    folder, numbers = run.trajectory.path.with_name("workspace"), range(len(store.load(run.scene).state.frames))
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "frames").mkdir()
    for number, jpeg in zip(numbers, plain_frames(run.scene, numbers, _FRAME_SIDE), strict=True):
        (folder / "frames" / f"f{number}.jpg").write_bytes(jpeg)
    kit = Path(tempfile.mkdtemp(prefix="theo-", dir="/tmp"))  # a socket's path must be short
    try:
        inner_kit, inner_folder = (_ROOT, _ROOT / "workspace") if confined else (kit, folder)
        _stock(kit, inner_kit)
        if service:
            (kit / "bin" / "theo").unlink()
        with socket.create_server(str(kit / "socket"), family=socket.AF_UNIX) as listener:
            toolkit = listener, service or Desk(gate, inner_folder / "pictures").serve
            yield Workspace(confined, inner_folder, inner_kit / "home", inner_kit, (folder, kit), toolkit)
    finally:
        shutil.rmtree(kit, ignore_errors=True)


def _stock(kit: Path, inner: Path) -> None:
    for name in ("bin", "home", "workspace"):
        (kit / name).mkdir()
    for name in ("theo.py", "launch.py"):
        shutil.copyfile(Path(__file__).with_name("inside") / name, kit / name)
    theo = [sys.executable, "-IS", str(inner / "theo.py"), str(inner / "socket")]
    for name, argv in {"theo": theo, "python": [sys.executable], "python3": [sys.executable]}.items():
        (kit / "bin" / name).write_text(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n')
        (kit / "bin" / name).chmod(0o755)
    (kit / "passwd").write_text(f"agent:x:{os.getuid()}:{os.getgid()}::{inner / 'home'}:/bin/bash\n")
