"""Anthropic's Messages, which Claude Code speaks."""

import json
from collections.abc import Sequence
from typing import Any

from theodolite.agents.model.dialect import Dialect, Json, Part, Reply, ToolCall, count, events, objects, text_of

_MOST_OUTPUT_TOKENS = 8192  # the protocol requires a limit


class Messages(Dialect):
    path = "/v1/messages"
    reply_name = "a reply of the Messages API"
    picture_type = "image"

    def request(self, instruction: str, parts: Sequence[Part]) -> Json:
        turn = {"role": "user", "content": self.content(parts)}
        return {"system": instruction, "messages": [turn], "max_tokens": _MOST_OUTPUT_TOKENS}

    def read(self, body: str) -> Reply:
        message = _assembled(stream) if (stream := events(body)) else json.loads(body)
        calls = [
            ToolCall(block["id"], block["name"], block.get("partial_json") or json.dumps(block.get("input", {})))
            for block in message["content"]
            if block["type"] == "tool_use"
        ]
        text, usage = text_of([block for block in message["content"] if block["type"] == "text"]), message.get("usage")
        cached = count(usage, "cache_read_input_tokens")
        sent = count(usage, "input_tokens") + count(usage, "cache_creation_input_tokens") + cached
        cut_off = message.get("stop_reason") in (None, "max_tokens", "model_context_window_exceeded")
        return Reply(body, text, calls, sent, cached, count(usage, "output_tokens"), cut_off)

    def outputs(self, request: Json) -> dict[str, Any]:
        results = (block for block in objects(request["messages"]) if block.get("type") == "tool_result")
        return {block["tool_use_id"]: block.get("content") for block in results}

    def picture(self, url: str) -> Json:
        kind, _, data = url.removeprefix("data:").partition(";base64,")
        return {"type": self.picture_type, "source": {"type": "base64", "media_type": kind, "data": data}}

    def with_note(self, request: Json, note: str) -> Json:
        """As part of the user's last turn, since turns must alternate."""
        turns = list(request["messages"])
        last = max(number for number, turn in enumerate(turns) if turn["role"] == "user")
        said = turns[last]["content"]
        content = [*(self.content([said]) if isinstance(said, str) else said), *self.content([note])]
        turns[last] = turns[last] | {"content": content}
        return request | {"messages": turns}

    def base_url(self, given: str) -> str:
        """This protocol's addresses are usually given without /v1, and the others' with it."""
        return given.rstrip("/").removesuffix("/v1")

    def headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}


def _assembled(stream: list[Json]) -> Json:
    blocks: dict[int, Json] = {}
    usage: Json = {}
    stop_reason = None
    for event in stream:
        if event["type"] == "content_block_start":
            blocks[event["index"]] = event["content_block"]
        elif event["type"] == "content_block_delta":
            block = blocks[event["index"]]
            for name in event["delta"].keys() & {"text", "partial_json"}:
                block[name] = block.get(name, "") + event["delta"][name]
        elif event["type"] == "message_delta":
            stop_reason = event["delta"].get("stop_reason")
        usage |= {name: used for name, used in (event.get("message", event).get("usage") or {}).items() if used}
    return {"content": list(blocks.values()), "usage": usage, "stop_reason": stop_reason}


MESSAGES = Messages()
