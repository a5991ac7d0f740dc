"""One call of a `theo serve`. Pictures and the token go to that address alone, through no proxy or redirect."""

import json
import os
from collections.abc import Sequence
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from theodolite.errors import Outage, TheoError
from theodolite.files import cache_folder
from theodolite.perception.remote import Refused, wire

PORT = 8470
_CONNECT_S, _REPLY_S = 10, 3600  # a first call may download gigabytes
_CHECK = "Check that `theo serve` runs at $THEO_SERVER, or unset that to run the models here."


def token_file() -> Path:
    return cache_folder() / "server-token"


def stored_token() -> str:
    return token_file().read_text(errors="replace").strip() if token_file().exists() else ""


def token() -> str:
    """Empty if there is none."""
    found = os.environ.get("THEO_SERVER_TOKEN") or stored_token()
    if not ((found := found.strip()).isascii() and found.isprintable()):
        raise Refused("bad_token", "The server's token holds characters that no token has.", "Set it again.")
    return found


def call(address: str, name: str, arguments: Sequence[Any]) -> Any:
    connection, prefix = _connection(address)
    where, headers = f"{connection.host}:{connection.port}", {"Authorization": f"Bearer {token()}"}
    message = wire.dumps(list(arguments))
    try:
        with closing(connection):
            connection.connect()
            connection.sock.settimeout(_REPLY_S)
            with suppress(ConnectionError):  # a refusal comes before the body has been read
                connection.request("POST", f"{prefix}{wire.PATH}{name}", message, headers)
            reply = connection.getresponse()
            body = reply.read()
    except (OSError, HTTPException) as error:
        raise Outage("server_unreachable", f"The perception server at {where} does not answer.", _CHECK) from error
    kind = Outage if reply.status in (502, 503, 504) else TheoError if reply.status == 500 else Refused
    try:
        if reply.status == 200:
            return wire.loads(body)
        told = json.loads(body)["error"]
        failure = kind(told["code"], f"The perception server at {where} says: {told['message']}", told["hint"])
    except (ValueError, LookupError, TypeError):
        failure = kind("server_reply", f"{where} answered with status {reply.status}, and not as theo does.", _CHECK)
    raise failure


def _connection(address: str) -> tuple[HTTPConnection, str]:
    with suppress(ValueError, KeyError, HTTPException):
        parts = urlsplit(address.strip() if "://" in address else f"http://{address.strip()}")
        kind, port = {"http": (HTTPConnection, PORT), "https": (HTTPSConnection, 443)}[parts.scheme]
        if parts.hostname:
            return kind(parts.hostname, parts.port or port, timeout=_CONNECT_S), parts.path.rstrip("/")
    raise Refused("bad_server", "$THEO_SERVER is not an http(s) address.", f"THEO_SERVER=http://127.0.0.1:{PORT}")
