"""Claude Code."""

import json

from theodolite.agents.harnesses.stock.harness import Order, Stock
from theodolite.agents.model.messages import MESSAGES
from theodolite.agents.sandbox.workspace import Launch

_TOOLS = "Bash,Read,Write,Edit"
_TIMEOUTS = (
    *("API_TIMEOUT_MS", "CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS", "CLAUDE_STREAM_IDLE_TIMEOUT_MS"),
    "BASH_DEFAULT_TIMEOUT_MS",
)
_QUIET = (
    *("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "DISABLE_ERROR_REPORTING"),
    *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"),
)


class Claude(Stock):
    name = "claude"
    dialect = MESSAGES

    def launch(self, order: Order) -> Launch:
        argv = [
            *self.program.argv,
            *("--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
            *(f"--model={order.model}", "--append-system-prompt", order.instruction),
            # Skipping permissions altogether is refused to root, so its tools are allowed by name.
            *("--permission-mode", "dontAsk", "--tools", _TOOLS, "--allowedTools", _TOOLS, "--strict-mcp-config"),
            *["--continue"] * order.resume,
        ]
        said = {"type": "user", "message": {"role": "user", "content": MESSAGES.content(order.parts)}}
        environment = {
            "ANTHROPIC_BASE_URL": order.url,
            "ANTHROPIC_API_KEY": order.key,
            "CLAUDE_CONFIG_DIR": str(order.workspace.home / ".claude"),
            "API_FORCE_IDLE_TIMEOUT": "0",  # the relay sends nothing until the reply is whole
            **dict.fromkeys(_TIMEOUTS, str(1000 * order.patience_s)),
            **dict.fromkeys(_QUIET, "1"),
        }
        return Launch(argv, json.dumps(said) + "\n", environment)
