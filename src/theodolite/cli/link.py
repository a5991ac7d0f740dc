"""The client's end: sends commands to the resident process, or runs them here if there can be none."""

import _socket
import os

from theodolite.cli import console, identity, wire
from theodolite.errors import InputError, TheoError

_ATTEMPTS = 3


class Link:
    """One connection, made on first use and made again if the resident process has been replaced."""

    def __init__(self) -> None:
        self._usable = os.environ.get("THEO_RESIDENT") != "0" and os.name == "posix" and hasattr(_socket, "AF_UNIX")
        self._connection: _socket.socket | None = None
        self._fingerprint = ""

    def __enter__(self) -> "Link":
        return self

    def __exit__(self, *_: object) -> None:
        self._hang_up()

    def reply(self, argv: list[str], usual_scene: str | None, as_json: bool) -> tuple[int, str]:
        """The command's exit status and text."""
        request = (argv, _cwd(), usual_scene, as_json, console.debugging())
        if not any(map(_only_means_something_here, argv)) and (connection := self._hand_over(request)):
            return self._await_reply(connection, as_json)
        from theodolite.cli.replies import reply

        return reply(*request, console.progress)

    def _hand_over(self, request: tuple) -> _socket.socket | None:
        """The connection on which the command has begun. With None, it has begun nowhere."""
        for _ in range(_ATTEMPTS if self._usable else 0):
            try:
                connection = self._connection = self._connection or self._connect()
            except OSError:
                break
            try:
                connection.settimeout(wire.PATIENCE_S)
                wire.send(connection, wire.RUN, self._fingerprint, *request)
                wire.receive(connection)
                connection.settimeout(None)
                return connection
            except OSError as error:
                self._hang_up()
                if isinstance(error, TimeoutError):
                    break
        self._usable = False
        return None

    def _await_reply(self, connection: _socket.socket, as_json: bool) -> tuple[int, str]:
        try:
            while (message := wire.receive(connection))[0] == wire.PROGRESS:
                console.progress(message[1])
            return message[1], message[2]
        except OSError:
            self._hang_up()
            cause = "The resident process ended during the command; it was stopped, or ran out of memory."
            hint = (
                "The same call again, unless theo list-instance shows that its change was stored. "
                "With THEO_RESIDENT=0 it runs in this process."
            )
            return console.failure(TheoError("resident_ended", cause, hint), as_json)
        except BaseException:
            self._hang_up()  # which makes the resident process abandon the command
            raise

    def _connect(self) -> _socket.socket:
        path, self._fingerprint = identity.socket_path(), identity.fingerprint()
        if connection := wire.connect(path):
            return connection
        from theodolite.cli.launch import launch

        return launch(path, self._fingerprint)

    def _hang_up(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def _only_means_something_here(word: str) -> bool:
    """Such as the path that a shell gives for `<(...)`."""
    return word.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/"))


def _cwd() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise InputError("no_folder", "The current folder no longer exists.", "cd to one that does.") from None
