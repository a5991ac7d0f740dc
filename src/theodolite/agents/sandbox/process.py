"""A program that an episode has started, and answering it while it runs.

It is all done on the episode's own thread, one request at a time. So a limit, a failure or Ctrl-C in a request is an
ordinary exception, and the trajectory needs no lock.
"""

import os
import selectors
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

Services = Mapping[socket.socket, Callable[[socket.socket], None]]  # for each listener, what answers a connection

_TICK_S = 0.02
_PATIENCE_S = 10.0  # with a client that stops in the middle of a request
_MOST_WAITING = 64  # connections that have said nothing yet


class Process:
    """On leaving its block, it is ended with all that it started."""

    def __init__(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], pass_fds: Sequence[int], most_bytes: int
    ) -> None:
        self._popen = subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=cwd,
            env=env,
            pass_fds=pass_fds,
            start_new_session=True,
        )
        assert self._popen.stdout
        self._pipe, self._half = self._popen.stdout.fileno(), most_bytes // 2
        self._output, self._shortened = bytearray(), False
        self._started = time.monotonic()

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        with self._popen, suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)

    @property
    def output(self) -> bytes:
        """Both streams so far. Of more than `most_bytes`, the start and the end."""
        gap = b"\n(Some output is left out here.)\n" * self._shortened
        return bytes(self._output[: self._half] + gap + self._output[self._half :])

    @property
    def seconds(self) -> float:
        """How long it has run, less the time that it was kept waiting for answers."""
        return time.monotonic() - self._started

    def attend(self, services: Services, until: Callable[[], bool]) -> int | None:
        """Its exit status, or None if `until` came true first."""
        with selectors.DefaultSelector() as selector, ExitStack() as connections:
            selector.register(self._pipe, selectors.EVENT_READ)
            for listener in services:
                selector.register(listener, selectors.EVENT_READ)
            while not until():
                status, ready = self._popen.poll(), selector.select(_TICK_S if self._popen.returncode is None else 0)
                if status is not None and all(key.fd != self._pipe for key, _ in ready):
                    return status
                for key, _ in ready[:1]:  # one at a time, since any may make `until` true
                    if key.fd == self._pipe:
                        if not self._read():
                            selector.unregister(self._pipe)
                    elif key.data:
                        self._answer(selector.unregister(key.fileobj))
                    else:
                        listener = next(one for one in services if one is key.fileobj)
                        connection = connections.enter_context(listener.accept()[0])
                        if len(selector.get_map()) > _MOST_WAITING:
                            connection.close()
                        else:
                            selector.register(connection, selectors.EVENT_READ, (services[listener], connection))
        return None

    def _answer(self, key: selectors.SelectorKey) -> None:
        (serve, connection), began = key.data, time.monotonic()
        connection.settimeout(_PATIENCE_S)
        with connection:
            serve(connection)
        self._started += time.monotonic() - began

    def _read(self) -> bool:
        self._output += (chunk := os.read(self._pipe, 1 << 16))
        if len(self._output) > 2 * self._half:
            del self._output[self._half : -self._half]
            self._shortened = True
        return bool(chunk)
