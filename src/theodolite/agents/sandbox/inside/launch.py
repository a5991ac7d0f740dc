"""Opens a port on the sandbox's own loopback, passes it out to the episode, and becomes the program that it is told.

So the episode answers on that port with no forwarder in between, and the sandbox needs no network of any other kind.
"""

import json
import os
import socket
import sys
import tempfile
from binascii import a2b_base64
from pathlib import Path


def main(descriptor: str) -> None:
    with socket.socket(fileno=int(descriptor)) as episode, socket.create_server(("127.0.0.1", 0)) as listener:
        socket.send_fds(episode, [b"."], [listener.fileno()])
        with episode.makefile("rb") as lines:
            launch = json.loads(lines.readline())
    for name, content in launch["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(a2b_base64(content))
    with tempfile.TemporaryFile(buffering=0) as stdin:
        stdin.write(launch["stdin"].encode(errors="replace"))
        stdin.seek(0)
        os.dup2(stdin.fileno(), 0)
    os.execve(launch["argv"][0], launch["argv"], os.environ | launch["environment"])


if __name__ == "__main__":
    main(*sys.argv[1:])
