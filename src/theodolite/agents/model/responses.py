"""OpenAI's Responses, which Codex speaks."""

import json
from collections.abc import Sequence
from typing import Any

from theodolite.agents.model.dialect import Dialect, Json, Part, Reply, ToolCall, count, events, text_of


class Responses(Dialect):
    path = "/responses"
    reply_name = "a reply of the Responses API"
    text_type = "input_text"
    picture_type = "input_image"
    turns = "input"

    def request(self, instruction: str, parts: Sequence[Part]) -> Json:
        return {
            "instructions": instruction,
            "input": [{"role": "user", "content": self.content(parts)}],
            "store": False,
        }

    def read(self, body: str) -> Reply:
        if stream := events(body):
            items = [event["item"] for event in stream if event["type"] == "response.output_item.done"]
            response: Json = next((event["response"] for event in reversed(stream) if "response" in event), {})
            ended = any(event["type"] == "response.completed" for event in stream)
        else:
            response = json.loads(body)
            items, ended = response["output"], True
        calls = [
            ToolCall(item["call_id"], item["name"], item.get("arguments") or item.get("input") or "")
            for item in items
            if item["type"] in ("function_call", "custom_tool_call")
        ]
        text, usage = text_of([item for item in items if item["type"] == "message"]), response.get("usage")
        cached = count(usage, "input_tokens_details", "cached_tokens")
        cut_off = not ended or response.get("status") == "incomplete"
        return Reply(body, text, calls, count(usage, "input_tokens"), cached, count(usage, "output_tokens"), cut_off)

    def outputs(self, request: Json) -> dict[str, Any]:
        return {item["call_id"]: item["output"] for item in request["input"] if {"call_id", "output"} <= set(item)}

    def picture(self, url: str) -> Json:
        return {"type": self.picture_type, "image_url": url, "detail": "auto"}


RESPONSES = Responses()
