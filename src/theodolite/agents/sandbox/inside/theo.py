"""`theo` in a workspace: hands its arguments to the episode, and prints the reply.

It writes the reply's pictures itself, so that nothing outside ever opens a path that the agent could have changed.
"""

import _socket
import json
import os
import sys
from binascii import a2b_base64


def main(address: str, *argv: str) -> int:
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.connect(address)
        connection.sendall(json.dumps(argv).encode() + b"\n")
        reply = json.loads(b"".join(iter(lambda: connection.recv(1 << 20), b"")))
        for path, content in reply["pictures"].items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(a2b_base64(content))
    except (OSError, ValueError) as error:
        sys.exit(f"Error: The toolkit's reply was lost: {error}")
    (sys.stderr if reply["to_stderr"] else sys.stdout).buffer.write(reply["text"].encode(errors="replace") + b"\n")
    return int(reply["status"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
