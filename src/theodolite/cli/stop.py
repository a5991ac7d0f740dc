"""`theo stop`."""

import os
from contextlib import closing, suppress

from theodolite.cli import console, identity, wire
from theodolite.errors import TheoError


def stop(scene: str | None, as_json: bool) -> int:
    pid = stop_resident()
    text = f"Stopped the resident process ({pid})." if pid else "No resident process was running."
    console.say(console.to_json({"stopped": bool(pid), "pid": pid}) if as_json else text)
    return 0


def stop_resident() -> int | None:
    """Ends this cache's resident process, with any command that it is running, and returns its id once it has gone."""
    try:
        connection = wire.connect(identity.socket_path()) if os.name == "posix" else None
    except OSError:
        return None
    if not connection:
        return None
    pid = None
    try:
        with closing(connection), suppress(ConnectionError):
            wire.send(connection, wire.STOP)
            pid = wire.receive(connection)[1]
            connection.recv(1)
    except TimeoutError as error:
        hint = "End it yourself: its command line holds theodolite.cli.resident."
        raise TheoError("resident_stuck", "The resident process does not answer.", hint) from error
    return pid
