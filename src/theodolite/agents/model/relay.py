"""What a coding agent takes for its model's server. The key, the limits and the record stay on this side."""

import json
import secrets
import socket
from http.server import BaseHTTPRequestHandler
from typing import Any

from theodolite.agents.model.chat import CHAT
from theodolite.agents.model.client import Model
from theodolite.agents.model.dialect import Json, objects
from theodolite.agents.model.endpoint import Rejected
from theodolite.agents.model.messages import MESSAGES
from theodolite.agents.model.responses import RESPONSES
from theodolite.agents.sandbox.process import InTurn

_DIALECTS = {"/v1/chat/completions": CHAT, "/v1/responses": RESPONSES, "/v1/messages": MESSAGES}
_PASSED_HEADERS = ("anthropic-", "openai-beta", "x-openai-")
_OWN_TOOLS = (None, "function", "custom", "namespace")  # the agent runs these; the server would run any other
_SERVER_FEATURES = {"mcp_servers", "web_search_options"}
_MOST_BYTES = 64 << 20
_MOST_REJECTIONS = 4  # in a row. An agent may answer one by shortening its history or leaving out a setting.


class Relay:
    def __init__(self, model: Model) -> None:
        self.token = f"relay-{secrets.token_hex(16)}"  # the agent's key, which is good for nothing else
        self.rejections: list[Rejected] = []  # since the last reply
        self._model = model
        self._signatures: dict[str, Any] = {}

    def serve(self, connection: socket.socket, in_turn: InTurn) -> None:
        _Handler(connection, ("", 0), (self, in_turn))  # type: ignore[arg-type]

    def reply(self, path: str, request: Any, headers: dict[str, str]) -> tuple[int, str]:
        """Raises what ends the agent's work: a limit, or a failure of the endpoint."""
        if not (dialect := _DIALECTS.get(path)):
            return _refusal(404, "Only the model can be reached.")
        try:
            dialect.outputs(dialect.with_note(request, ""))  # reads all that will be read of it
            if _reaches_out(request, request[dialect.turns]):
                return _refusal(400, "There is no network here, neither through the server's tools nor by a link.")
            self._sign(request[dialect.turns])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return _refusal(400, "That is not a request to a model.")
        self._model.dialect = dialect
        try:
            reply = self._model.send(request, headers)
        except Rejected as rejected:
            self.rejections.append(rejected)
            if len(self.rejections) >= _MOST_REJECTIONS:
                raise
            return rejected.status, rejected.body
        self.rejections.clear()
        signed = (call for call in reply.message.get("tool_calls", ()) if "extra_content" in call)
        self._signatures |= {call["id"]: call["extra_content"] for call in signed}
        return 200, reply.body

    def _sign(self, turns: list[Json]) -> None:
        """Gemini signs its tool calls and refuses a history without the signatures, which OpenHands drops."""
        for call in (call for turn in turns for call in turn.get("tool_calls") or ()):
            if call["id"] in self._signatures:
                call.setdefault("extra_content", self._signatures[call["id"]])


class _Handler(BaseHTTPRequestHandler):
    server: Any  # the relay, and the way to its thread

    def do_POST(self) -> None:
        status, text = self._reply()
        body = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", "application/json" if text.lstrip()[:1] == "{" else "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _reply(self) -> tuple[int, str]:
        relay, in_turn = self.server
        try:
            request = json.loads(self.rfile.read(min(abs(int(self.headers["Content-Length"])), _MOST_BYTES)))
        except (ValueError, TypeError, RecursionError):
            return _refusal(400, "The request is not JSON.")
        given = self.headers.get("x-api-key") or self.headers.get("Authorization", "").removeprefix("Bearer ")
        if not secrets.compare_digest(given.encode(), relay.token.encode()):
            return _refusal(401, "That is not this episode's key.")
        named = (
            (name.lower(), value) for name, value in self.headers.items() if value.isascii() and value.isprintable()
        )
        headers = {name: value for name, value in named if name.startswith(_PASSED_HEADERS)}
        return in_turn(lambda: relay.reply(self.path.partition("?")[0], request, headers))

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _reaches_out(request: Json, turns: list[Json]) -> bool:
    """Whether it asks the server to search, run or fetch something, which would be a network by proxy."""
    tools = [tool for holder in (request, *turns) for tool in holder.get("tools") or ()]
    hosted = [tool for tool in tools if tool.get("type") not in _OWN_TOOLS and not _searches_its_own(tool)]
    if hosted or _SERVER_FEATURES & request.keys():
        return True
    parts = (part for part in objects(turns) if isinstance(part.get("type"), str))
    links = (link for part in parts for name, link in part.items() if name.endswith("url"))
    return any(not str(link["url"] if isinstance(link, dict) else link).startswith("data:") for link in links)


def _searches_its_own(tool: Json) -> bool:
    return tool.get("type") == "tool_search" and tool.get("execution") == "client"


def _refusal(status: int, message: str) -> tuple[int, str]:
    return status, json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": message}})
