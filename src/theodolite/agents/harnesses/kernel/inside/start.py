"""Becomes the kernel."""

import json
import os
import resource
import sys
from typing import Any

import zmq
from ipykernel.iostream import OutStream
from ipykernel.kernelapp import IPKernelApp
from traitlets.config import Config

_KEPT_CHARACTERS = 4000


class Stream(OutStream):
    def write(self, string: str) -> int:
        """The model would see only the two ends of a very long text, so no more is sent."""
        long = len(string) > 2 * _KEPT_CHARACTERS
        super().write(string[:_KEPT_CHARACTERS] + string[-_KEPT_CHARACTERS:] if long else string)
        return len(string)


class App(IPKernelApp):
    """Its ports are the descriptors of sockets that already listen, at paths which no cell can reach or replace."""

    def _bind_socket(self, s: zmq.Socket, port: int) -> int:
        s.setsockopt(zmq.USE_FD, port)
        s.bind(f"ipc://{port}")
        return port

    def init_heartbeat(self) -> None:
        """The episode watches the process itself."""

    def write_connection_file(self, **_: Any) -> None:
        """No other client is to connect."""


def main(orders: str) -> None:
    told = json.loads(orders)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (told["bytes"],) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    config = Config()
    config.Session.key = told["key"].encode()
    config.HistoryManager.enabled = False
    config.InteractiveShell.cache_size = 0  # else each cell's last value would stay in memory
    config.IPKernelApp.update(told["ports"], transport="ipc", ip="kernel", log_level="CRITICAL")
    config.IPKernelApp.outstream_class = f"{__name__}.Stream"
    app = App.instance(config=config)
    app.initialize([])
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"

    from theodolite.agents.harnesses.kernel.inside.namespace import namespace
    from theodolite.agents.harnesses.kernel.inside.watch import Watch

    assert app.shell
    app.shell.push(namespace(told["setup"]))
    Watch(app.shell, large_bytes=told["bytes"] // 8)
    app.start()
