"""A viser server for this machine's user alone."""

import socket
from urllib.parse import urlsplit

import rich
import viser
from viser.infra import WebsockClientConnection

from theodolite.errors import InputError

HOST = "127.0.0.1"


class PrivateServer(viser.ViserServer):
    """Listens on loopback, on any free port if none is chosen."""

    def __init__(self, port: int | None) -> None:
        try:
            socket.create_server((HOST, port or 0)).close()  # viser would take the next port in silence
        except (OSError, OverflowError) as error:
            raise InputError("bad_port", f"Port {port} cannot be used: {error}.", "Leave out --port.") from error
        rich.get_console().quiet = True  # viser prints a banner on stdout, verbose or not
        super().__init__(HOST, port or 0, "Theodolite", verbose=False)
        self._websock_server.on_client_connect(self._refuse_other_sites)
        self.url = f"http://{HOST}:{self.get_port()}"

    def request_share_url(self, verbose: bool = True) -> None:
        """viser would publish the scene through its makers' relay, at any client's request."""

    async def _refuse_other_sites(self, client: WebsockClientConnection) -> None:
        """A browser lets any site open a WebSocket to loopback. This runs before any of the scene is sent."""
        connection = self._websock_server._live_connections[client.client_id]
        origin = connection.request.headers.get("Origin", "") if connection.request else ""
        if urlsplit(origin).hostname not in (HOST, "localhost"):
            await connection.close(1008, "Only the viewer's own page may connect.")
