"""Starting the resident process. The client makes the socket and hands it over, so there is nothing to poll for."""

import _socket
import fcntl
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from theodolite.cli import identity, wire
from theodolite.files import cache_folder
from theodolite.stamp import PACKAGE


def launch(path: str, fingerprint: str) -> _socket.socket:
    """A connection to a new resident process, or to one that another client has just started. Raises OSError."""
    with closing(_socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)) as listener, sole_use(path):
        if connection := wire.connect(path):
            return connection
        Path(path).unlink(missing_ok=True)
        listener.bind(path)
        listener.listen(_socket.SOMAXCONN)
        try:
            _spawn(listener, fingerprint)
        except (OSError, subprocess.SubprocessError) as error:
            os.unlink(path)
            raise OSError(f"the resident process did not start: {error}") from error
        if not (connection := wire.connect(path)):
            raise OSError("the resident process's socket has gone")
        return connection


@contextmanager
def sole_use(path: str) -> Iterator[None]:
    """Held while a socket is made or removed. The lock is on its folder, so that no file is left behind."""
    folder = os.open(os.path.dirname(path), os.O_RDONLY)
    deadline = time.monotonic() + wire.PATIENCE_S
    try:
        while True:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.005)
        yield
    finally:
        os.close(folder)


def _spawn(listener: _socket.socket, fingerprint: str) -> None:
    """Returns once the process has detached. It gets none of the caller's pipes, terminal or folder."""
    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    descriptor = fcntl.fcntl(listener.fileno(), fcntl.F_DUPFD_CLOEXEC, 3)  # never stdin's, even if that is closed
    try:
        with (cache / "resident.log").open("wb") as log:
            subprocess.run(
                [sys.executable, "-P", "-m", "theodolite.cli.resident", str(descriptor), fingerprint, PACKAGE],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[descriptor],
                cwd="/",
                env=identity.environment(),
                start_new_session=True,
                timeout=wire.PATIENCE_S,
                check=True,
            )
    finally:
        os.close(descriptor)
