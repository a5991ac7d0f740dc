"""The resident process: keeps libraries, models and scenes loaded, and serves each client on its own thread."""

import math
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

from theodolite.cli import wire
from theodolite.cli.launch import sole_use
from theodolite.files import cache_folder
from theodolite.stamp import PACKAGE

DEFAULT_IDLE_S = 600.0
_TICK_S = 0.25


class ClientGone(BaseException):
    """Abandons a command. Like an interrupt, it passes the command's own handlers."""


class Resident:
    def __init__(self, listener: socket.socket, fingerprint: str, idle_s: float) -> None:
        self.listener = listener
        self.fingerprint = fingerprint
        self.idle_s = idle_s
        self.path: str = listener.getsockname()
        self.inode = os.stat(self.path).st_ino
        self.cache = cache_folder()
        self.lock = threading.Lock()
        self.running = 0  # commands, not connections: a client that is kept waiting for input connects again
        self.last_used = time.monotonic()
        self.retired = False

    def serve(self) -> None:
        """Returns when no command is running and none will be taken up."""
        self.listener.settimeout(_TICK_S)
        while not self._finished():
            with suppress(TimeoutError, ConnectionError):
                connection, _ = self.listener.accept()
                self.last_used = time.monotonic()
                threading.Thread(target=self._attend, args=(connection,), daemon=True).start()

    def retire(self) -> None:
        """Takes up no more commands, and leaves the socket's name to a successor."""
        self.retired = True
        with suppress(OSError), sole_use(self.path):
            if self._reachable():
                os.unlink(self.path)

    def _finished(self) -> bool:
        with self.lock:
            idle = time.monotonic() - self.last_used > max(self.idle_s, _TICK_S)
            if not self.running and (idle or not self._reachable() or not self.cache.is_dir()):
                self.retired = True
            return self.retired and not self.running

    def _reachable(self) -> bool:
        try:
            return os.stat(self.path).st_ino == self.inode
        except OSError:
            return False

    def _attend(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, EOFError, ValueError, ClientGone):
            while True:
                kind, *request = wire.receive(connection)
                if kind == wire.STOP:
                    self._stop(connection)
                if not self._take_up(request[0]):
                    self.retire()
                    return
                try:
                    _run(connection, *request[1:])
                finally:
                    with self.lock:
                        self.running -= 1
                        self.last_used = time.monotonic()

    def _take_up(self, fingerprint: str) -> bool:
        with self.lock:
            if self.retired or fingerprint != self.fingerprint:
                return False
            self.running += 1
            return True

    def _stop(self, connection: socket.socket) -> None:
        with suppress(OSError):  # first, as the main thread may end the process once it is retired
            wire.send(connection, wire.STOPPING, os.getpid())
        self.retire()
        os._exit(0)


def _run(
    connection: socket.socket, argv: list[str], cwd: str, usual_scene: str | None, as_json: bool, debug: bool
) -> None:
    from theodolite.cli.replies import reply

    sending = threading.Lock()  # a command may report from several threads

    def progress(text: str) -> None:
        try:
            with sending:
                wire.send(connection, wire.PROGRESS, text)
        except OSError as error:
            raise ClientGone from error

    wire.send(connection, wire.BEGUN)
    wire.send(connection, wire.DONE, *reply(argv, cwd, usual_scene, as_json, debug, progress))


def _idle_s() -> float:
    with suppress(ValueError):
        if not math.isnan(seconds := float(os.environ.get("THEO_IDLE_S", ""))):
            return seconds
    return DEFAULT_IDLE_S


def main(descriptor: str, fingerprint: str, package: str) -> None:
    if os.path.realpath(package) != os.path.realpath(PACKAGE):
        sys.exit(f"The client runs {package}, but this interpreter finds {PACKAGE}.")
    resident = Resident(socket.socket(fileno=int(descriptor)), fingerprint, _idle_s())
    resident.listener.set_inheritable(False)
    if os.fork():
        os._exit(0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        # Before any thread: what every command needs, so that a broken install fails before a command has begun.
        import theodolite.cli.replies
        import theodolite.toolkit.session  # noqa: F401

        resident.last_used = time.monotonic()
        resident.serve()
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        resident.retire()
        os._exit(0)  # without waiting for the threads of any library


if __name__ == "__main__":
    main(*sys.argv[1:])
