"""A Jupyter kernel in the workspace: starting it, running a cell within its limits, and replacing it."""

import json
import secrets
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import psutil
import zmq
from jupyter_client.blocking.client import BlockingKernelClient

from theodolite.agents.availability import INSTALL_KERNEL
from theodolite.agents.harnesses.kernel.cell import Cell
from theodolite.agents.sandbox.workspace import Workspace
from theodolite.errors import TheoError

LOST = ("stuck", "memory", "died")  # the statuses of a cell after which the kernel is a fresh one

_PACKAGE = Path(__file__).parents[3]
_MAIN = (
    "import sys; sys.path.append(sys.argv.pop(1)); "
    "from theodolite.agents.harnesses.kernel.inside.start import main; main(sys.argv.pop())"
)
# Each thread reserves address space, which is what the limit counts.
_VARIABLES = (
    "OPENBLAS_NUM_THREADS=1",
    "OMP_NUM_THREADS=1",
    "OPENCV_FOR_THREADS_NUM=1",
    "MALLOC_ARENA_MAX=1",
    "MPL_IGNORE_SYSTEM_FONTS=1",
)
_TICK_S, _WEIGH_EVERY_S = 0.002, 0.25
_START_S, _GRACE_S = 60.0, 3.0  # to start; to obey an interrupt, or to finish publishing
_MOST_MESSAGE_BYTES, _MOST_QUEUED = 32 << 20, 16
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


class Kernel:
    """It starts at once and is waited for only by the first cell, so it gets ready while the model thinks."""

    def __init__(self, place: Workspace, setup: dict[str, Any], most_bytes: int) -> None:
        self._place, self._most_bytes = place, most_bytes
        self._setup = setup | {"address": str(place.kit / "socket")}
        self._start()

    def close(self) -> None:
        self._stack.close()

    def run(self, code: str, most_seconds: float, give_up: Callable[[], bool] = lambda: False) -> Cell:
        """The time for which it waits on the episode is not counted against `most_seconds`."""
        self._wait_until_ready()
        cell, started, deadline = Cell(code), time.monotonic(), self._process.seconds + most_seconds
        self._open(cell, self._client.execute(code, allow_stdin=False, stop_on_error=False))
        if not self._attend(lambda: self._process.seconds > deadline or give_up()):
            self._client.control_channel.send(self._client.session.msg("interrupt_request", {}))
            deadline = self._process.seconds + _GRACE_S
            if not self._attend(lambda: self._process.seconds > deadline):
                cell.status = "stuck"
            elif cell.status == "error":
                cell.status = "interrupted"
        if cell.status in LOST:
            self.close()
            self._start()
        cell.seconds = time.monotonic() - started
        return cell

    def _start(self) -> None:
        with ExitStack() as stack, ExitStack() as listeners:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="theo-", dir="/tmp"))  # a short path
            ports: dict[str, Any] = {}
            for channel in ("shell", "iopub", "stdin", "control"):
                listener = listeners.enter_context(socket.socket(socket.AF_UNIX))
                listener.bind(f"{folder}/kernel-{listener.fileno()}")
                listener.listen()
                ports[f"{channel}_port"] = listener.fileno()
            key = secrets.token_hex()
            orders = json.dumps({"ports": ports, "key": key, "bytes": self._most_bytes, "setup": self._setup})
            argv = ["/usr/bin/env", *_VARIABLES, sys.executable, "-I", "-c", _MAIN, str(_PACKAGE.parent), orders]
            self._process = stack.enter_context(self._place.start(argv, [_PACKAGE], list(ports.values())))
            context = zmq.Context()
            stack.callback(context.destroy, linger=0)
            context.setsockopt(zmq.MAXMSGSIZE, _MOST_MESSAGE_BYTES)
            context.setsockopt(zmq.RCVHWM, _MOST_QUEUED)
            self._client = BlockingKernelClient(transport="ipc", ip=f"{folder}/kernel", context=context, **ports)
            self._client.session.key = key.encode()
            self._client.start_channels(stdin=False, hb=False)
            self._stack, self._ready = stack.pop_all(), False

    def _wait_until_ready(self) -> None:
        if self._ready:
            return
        deadline = time.monotonic() + _START_S
        self._open(trial := Cell(""), self._client.kernel_info())
        if not self._attend(lambda: time.monotonic() > deadline) or trial.status != "ok":
            self.close()
            said = " ".join(self._process.output.decode(errors="replace").split())[-400:]
            hint = f"Raise --kernel-gb if it is under 1. {INSTALL_KERNEL}"
            raise TheoError("harness_failed", f"The kernel did not start: {said or trial.error}", hint)
        self._ready = True

    def _open(self, cell: Cell, request: str) -> None:
        self._cell, self._request = cell, request
        self._idle, self._replied_at, self._weighed_at = False, 0.0, time.monotonic()

    def _attend(self, too_late: Callable[[], bool]) -> bool:
        """Answers the cell's requests. False if it is still running when it is too late."""
        over = False

        def until() -> bool:
            nonlocal over
            return (over := self._finished() or self._too_heavy()) or too_late()

        if (status := self._process.attend(until, _TICK_S)) is not None:
            self._finished()
            self._cell.status, self._cell.error = "died", f"Its exit status was {status}."
        return over or status is not None

    def _finished(self) -> bool:
        for channel in (self._client.iopub_channel, self._client.shell_channel):
            for _ in range(_MOST_QUEUED):
                if not channel.msg_ready():
                    break
                with suppress(*_MALFORMED):
                    self._take(channel.get_msg(0))
        if self._replied_at and not self._idle and time.monotonic() > self._replied_at + _GRACE_S:
            self._cell.write("\n(Output was lost: there was too much of it at once.)")
            self._idle = True
        return self._idle and bool(self._replied_at)

    def _take(self, message: dict[str, Any]) -> None:
        if message["parent_header"].get("msg_id") != self._request:
            return
        if message["msg_type"].endswith("_reply"):
            self._replied_at = time.monotonic()
        elif message["msg_type"] == "status":
            self._idle = message["content"]["execution_state"] == "idle"
        else:
            self._cell.take(message["msg_type"], message["content"])

    def _too_heavy(self) -> bool:
        """The system holds each process to the limit. This holds the kernel to it together with all that it starts."""
        if time.monotonic() < self._weighed_at + _WEIGH_EVERY_S:
            return False
        self._weighed_at, total = time.monotonic(), 0
        with suppress(psutil.Error):
            first = psutil.Process(self._process.pid)
            for process in (first, *first.children(recursive=True)):
                with suppress(psutil.Error):
                    total += process.memory_full_info().uss
        if total > self._most_bytes:
            self._cell.status = "memory"
        return total > self._most_bytes
