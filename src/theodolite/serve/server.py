"""The HTTP side. No byte of a body is read until its token and size have passed."""

import hashlib
import hmac
import json
import os
import secrets
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from typing import Any

from theodolite.errors import InputError, TheoError
from theodolite.perception.remote import SERVED, client, serving, wire
from theodolite.serve import MODULES
from theodolite.serve.batching import Batcher

MOST_WAITING = 64
SHORTEST_TOKEN = 16
_SAME_VERSION = "Install the same Theodolite on both machines."


def own_token() -> str:
    """The one that is set or stored; else a new one, in a file that only this user can read."""
    stored = client.stored_token()
    damaged = len(stored) < SHORTEST_TOKEN or not (stored.isascii() and stored.isprintable())
    if damaged and not os.environ.get("THEO_SERVER_TOKEN"):
        client.token_file().parent.mkdir(parents=True, exist_ok=True)
        with open(client.token_file(), "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(secrets.token_urlsafe(32))
    if len(token := client.token()) < SHORTEST_TOKEN:
        message = f"The token has fewer than {SHORTEST_TOKEN} characters."
        raise InputError("bad_token", message, "Unset THEO_SERVER_TOKEN to have one made.")
    return token


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, host: str, port: int, token: str, most_bytes: int) -> None:
        for module in MODULES:
            import_module(f"theodolite.perception.{module}")
        self.token, self.most_bytes = token, most_bytes
        self.places, self.batcher = threading.Semaphore(MOST_WAITING), Batcher()
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except (OSError, OverflowError) as error:
            message = f"Port {port} of {host} cannot be used: {error}."
            raise InputError("bad_address", message, "Choose another --host or --port.") from error
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60  # for each read or write

    def do_POST(self) -> None:
        given, length = self.headers.get("Authorization", ""), self.headers.get("Content-Length", "")
        if not hmac.compare_digest(given.encode(), f"Bearer {self.server.token}".encode()):
            self._refuse(401, "bad_token", "The token is wrong or missing.", "Set THEO_SERVER_TOKEN to the server's.")
        elif self.path.removeprefix(wire.PATH) not in SERVED:
            self._refuse(404, "server_mismatch", "There is no such function here.", _SAME_VERSION)
        elif not (length.isdecimal() and len(length) < 16 and int(length) <= self.server.most_bytes):
            message = f"A request must state its length, and have at most {self.server.most_bytes:,} bytes."
            self._refuse(413, "too_large", message, "Lower --max-frames, or raise the server's --max-megabytes.")
        elif not self.server.places.acquire(blocking=False):
            self._refuse(503, "server_busy", f"{MOST_WAITING} calls are already waiting.", "Try again in a moment.")
        else:
            try:
                self._answer(self.path.removeprefix(wire.PATH), self.rfile.read(int(length)))
            finally:
                self.server.places.release()

    do_GET = do_POST

    def _answer(self, name: str, message: bytes) -> None:
        serving.set(True)
        try:
            arguments, entry = wire.loads(message), SERVED[name]
        except ValueError as error:
            return self._refuse(400, "server_mismatch", f"The request cannot be read ({error}).", _SAME_VERSION)
        try:
            if entry.heavy:
                digest = name.encode() + hashlib.sha256(message).digest()
                result = self.server.batcher.submit(digest, entry, arguments).result()
            else:
                result = entry.function(*arguments)
            return self._send(200, wire.dumps(result))
        except TheoError as error:
            return self._refuse(500, error.code, error.message, error.hint)
        except Exception as error:
            return self._refuse(500, "server_failed", f"Unexpected {type(error).__name__}: {error!s:.300}", "")

    def _refuse(self, status: int, code: str, message: str, hint: str) -> None:
        self._send(status, json.dumps(TheoError(code, message, hint).to_json()).encode())

    def _send(self, status: int, body: bytes) -> None:
        with suppress(OSError):  # the client has gone
            self.send_response(status)
            self.send_header("Content-Type", "application/octet-stream" if status == 200 else "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass
