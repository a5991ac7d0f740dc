"""Codex CLI."""

import json
from base64 import b64decode
from string import Template

from theodolite.agents.harnesses.stock.harness import Order, Stock
from theodolite.agents.model.dialect import Picture
from theodolite.agents.model.responses import RESPONSES
from theodolite.agents.sandbox.workspace import Launch

# Its own sandbox cannot start inside ours. A login shell would reset PATH, and lose `theo`.
_CONFIG = Template("""\
model = $model
model_provider = "relay"
developer_instructions = $instruction
approval_policy = "never"
sandbox_mode = "danger-full-access"
allow_login_shell = false
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
agents.enabled = false

[features]
apps = false
goals = false
plugins = false
unbounded_connection_retries = false

[model_providers.relay]
name = "relay"
base_url = $url
env_key = "RELAY_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
stream_idle_timeout_ms = $patience_ms
""")


class Codex(Stock):
    name = "codex"
    dialect = RESPONSES

    def launch(self, order: Order) -> Launch:
        home = order.workspace.home / ".codex"
        values = {"model": order.model, "instruction": order.instruction, "url": f"{order.url}/v1"}
        quoted = {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}
        config = _CONFIG.substitute(quoted, patience_ms=1000 * order.patience_s)
        pictures = {}
        for number, part in enumerate(part for part in order.parts if isinstance(part, Picture)):
            kind, _, content = part.url.removeprefix("data:image/").partition(";base64,")
            pictures[order.workspace.home / f"shown-{number + 1}.{kind}"] = b64decode(content)
        argv = [*self.program.argv, "exec", *["resume", "--last"] * order.resume, "--skip-git-repo-check"]
        return Launch(
            [*argv, *(f"--image={path}" for path in pictures), "--", "-"],
            "\n\n".join(part for part in order.parts if isinstance(part, str)),
            {"CODEX_HOME": str(home), "RELAY_KEY": order.key},
            {home / "config.toml": config.encode(errors="replace"), **pictures},
        )
