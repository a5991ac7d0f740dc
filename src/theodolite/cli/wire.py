"""Messages between the client and the resident process: a length, then a marshalled tuple.

`marshal` and `_socket` are used because `json` and `socket` take longer to import than a readout takes to run.
Only the user's own processes can reach the socket.

    client:    (RUN, fingerprint, argv, cwd, usual_scene, as_json, debug)  or  (STOP,)
    resident:  (BEGUN,), any number of (PROGRESS, text), then (DONE, status, text)  or  (STOPPING, pid)

The resident process starts no command before it has sent BEGUN. So a request that got no BEGUN is safe to send again,
and one that got it is never sent again.
"""

import _socket
import marshal

RUN, STOP = "run", "stop"
BEGUN, PROGRESS, DONE, STOPPING = "begun", "progress", "done", "stopping"

PATIENCE_S = 10.0  # for the resident process to take a request up; a command itself may take any time
_FORMAT = 2  # the same for every Python, so that any client can retire or stop any resident process


def connect(path: str) -> _socket.socket | None:
    """None if nothing listens there."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(PATIENCE_S)
        connection.connect(path)
    except OSError as error:
        connection.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            return None
        raise
    return connection


def send(connection: _socket.socket, *message: object) -> None:
    body = marshal.dumps(message, _FORMAT)  # type: ignore[arg-type]
    connection.sendall(len(body).to_bytes(4) + body)


def receive(connection: _socket.socket) -> tuple:
    """Raises OSError if the other end has gone."""
    return marshal.loads(_read(connection, int.from_bytes(_read(connection, 4))))


def _read(connection: _socket.socket, count: int) -> bytearray:
    received = bytearray()
    while len(received) < count:
        if not (part := connection.recv(min(count - len(received), 1 << 20))):
            raise ConnectionResetError("the other end has gone")
        received += part
    return received
