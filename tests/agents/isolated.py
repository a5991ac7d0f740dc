"""`theo ask` and its scripted server, with no variables of ours, in a network that has only loopback."""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from agents.fakes import model_server


def ask_in_isolation(argv, script, environment):
    command = [shutil.which("bwrap"), "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
    done = subprocess.run(
        [*command, sys.executable, "-m", "agents.isolated"],
        input=json.dumps({"argv": argv, "script": script}),
        env=environment,
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr
    return SimpleNamespace(**json.loads(done.stdout))


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    order = json.load(sys.stdin)
    with model_server(*order["script"]) as (url, requests):
        ask = [sys.executable, "-m", "theodolite", "ask", *order["argv"], "--base-url", url, "--json"]
        done = subprocess.run(ask, stdout=subprocess.PIPE)
    json.dump({"status": done.returncode, "reply": json.loads(done.stdout), "requests": requests}, sys.stdout)
