"""A program that an episode has started, and answering it while it runs.

Threads only read its requests and write the replies, since a client that cannot finish sending soon gives up. The
work is done on the episode's own thread, one request at a time. So a limit, a failure or Ctrl-C in a request is an
ordinary exception, and the trajectory needs no lock.
"""

import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

InTurn = Callable[[Callable[[], Any]], Any]  # has the episode's thread do something, and waits for the result
Service = Callable[[socket.socket, InTurn], None]  # answers one connection, on a thread of its own

_TICK_S = 0.02
_PATIENCE_S = 60.0  # with a client that stops in the middle of a request
_MOST_CONNECTIONS = 16  # at once; more wait to be accepted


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
        self._output, self._half, self._shortened = bytearray(), most_bytes // 2, False
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._started, self._ended = time.monotonic(), threading.Event()
        self._reader = _thread(self._read)
        self._acceptors: list[threading.Thread] = []

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.wait()
        self._ended.set()
        for thread in (self._reader, *self._acceptors):
            thread.join(1.0)  # with no sandbox, a stray child may hold the output open

    @property
    def pid(self) -> int:
        return self._popen.pid

    @property
    def output(self) -> bytes:
        """Both streams, once its block is left. Of more than `most_bytes`, the start and the end."""
        gap = b"\n(Some output is left out here.)\n" * self._shortened
        return bytes(self._output[: self._half] + gap + self._output[self._half :])

    @property
    def seconds(self) -> float:
        """How long it has run, less the time that it was kept waiting for answers."""
        return time.monotonic() - self._started

    def listen(self, listener: socket.socket, service: Service) -> None:
        self._acceptors.append(_thread(self._accept, listener, service))

    def attend(self, until: Callable[[], bool], tick_s: float = _TICK_S) -> int | None:
        """Does what it asks. Gives its exit status, or None if `until` came true first."""
        while not until():
            if (status := self._popen.poll()) is not None:
                return status
            try:
                job, result = self._jobs.get(timeout=tick_s)
            except Empty:
                continue
            began = time.monotonic()
            result.set_result(job())
            self._started += time.monotonic() - began
        return None

    def _in_turn(self, job: Callable[[], Any]) -> Any:
        result: Future[Any] = Future()
        self._jobs.put((job, result))
        while not self._ended.is_set():
            with suppress(TimeoutError):
                return result.result(0.5)
        raise ConnectionAbortedError("the program has been ended")

    def _accept(self, listener: socket.socket, service: Service) -> None:
        listener.settimeout(_TICK_S)
        serving: list[threading.Thread] = []
        while not self._ended.is_set():
            serving = list(filter(threading.Thread.is_alive, serving))
            if len(serving) >= _MOST_CONNECTIONS:
                self._ended.wait(_TICK_S)
                continue
            with suppress(OSError):
                serving.append(_thread(self._serve, listener.accept()[0], service))

    def _serve(self, connection: socket.socket, service: Service) -> None:
        with connection, suppress(OSError):
            connection.settimeout(_PATIENCE_S)
            service(connection, self._in_turn)

    def _read(self) -> None:
        assert self._popen.stdout
        with self._popen.stdout as pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self._output += chunk
                if len(self._output) > 2 * self._half:
                    del self._output[self._half : -self._half]
                    self._shortened = True


def _thread(work: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread
