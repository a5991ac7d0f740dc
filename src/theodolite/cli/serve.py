"""`theo serve`."""

import os
from contextlib import suppress
from ipaddress import ip_address

from theodolite.cli import console
from theodolite.perception.remote.client import PORT, token_file
from theodolite.serve.server import Server, own_token

_IN_THE_CLEAR = "Warning: pictures and the token cross the network unencrypted. Beyond one that you trust, use ssh -L."


def serve(host: str | None, port: int | None, max_megabytes: int | None, scene: str | None, as_json: bool) -> int:
    port, most_bytes = PORT if port is None else port, (max_megabytes or 256) * 10**6
    with Server(host or "127.0.0.1", port, own_token(), most_bytes) as server, suppress(KeyboardInterrupt):
        stored = None if os.environ.get("THEO_SERVER_TOKEN") else str(token_file())
        lines = [
            f"The models are at {server.url} until you press Ctrl-C. Clients set THEO_SERVER to that.",
            f"Those with another cache folder also set THEO_SERVER_TOKEN, to the content of {stored}."
            if stored
            else "They also need this THEO_SERVER_TOKEN.",
            *[_IN_THE_CLEAR] * (not ip_address(str(server.server_address[0])).is_loopback),
        ]
        console.say(console.to_json({"url": server.url, "token_file": stored}) if as_json else "\n".join(lines))
        server.serve_forever()
    return 0
