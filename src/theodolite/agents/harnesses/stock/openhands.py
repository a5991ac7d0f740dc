"""OpenHands, which is a library with needs of its own: a script drives it in its own environment."""

import json
from pathlib import Path

from theodolite.agents.harnesses.stock.harness import Order, Stock
from theodolite.agents.model.chat import CHAT
from theodolite.agents.sandbox import programs
from theodolite.agents.sandbox.workspace import Launch

_QUIET = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "OPENHANDS_SUPPRESS_BANNER": "1",
    "ANONYMIZED_TELEMETRY": "false",
    "DO_NOT_TRACK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}


class OpenHands(Stock):
    name = "openhands"
    dialect = CHAT

    def find(self, path: str) -> programs.Program:
        return programs.python(path)

    def launch(self, order: Order) -> Launch:
        script = order.workspace.home / "drive.py"
        told = {name: getattr(order, name) for name in ("url", "key", "model", "instruction", "patience_s")}
        stdin = json.dumps(told | {"content": CHAT.content(order.parts)})
        source = Path(__file__).with_name("openhands_script.py").read_bytes()
        return Launch([*self.program.argv, "-I", str(script)], stdin, _QUIET, {script: source})
