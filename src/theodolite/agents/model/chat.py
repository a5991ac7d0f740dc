"""OpenAI's Chat Completions, which nearly every server speaks."""

import json
from collections.abc import Sequence
from typing import Any

from theodolite.agents.model.dialect import Dialect, Json, Part, Reply, ToolCall, count, text_of


class Chat(Dialect):
    path = "/chat/completions"
    reply_name = "a chat completion"
    picture_type = "image_url"

    def request(self, instruction: str, parts: Sequence[Part]) -> Json:
        turns = [{"role": "system", "content": instruction}, {"role": "user", "content": self.content(parts)}]
        return {"messages": turns}

    def read(self, body: str) -> Reply:
        completion = json.loads(body)
        choice, usage = completion["choices"][0], completion.get("usage")
        message = {name: value for name, value in choice["message"].items() if value not in (None, [])}
        calls = []
        for number, call in enumerate(message.get("tool_calls", ())):
            function = call["function"]
            call["id"] = call.get("id") or f"call_{number}"
            if not isinstance(function.get("arguments"), str):
                function["arguments"] = json.dumps(function.get("arguments") or {})
            calls.append(ToolCall(call["id"], str(function["name"]), function["arguments"]))
        sent = count(usage, "prompt_tokens")
        # Some servers leave thinking out of the completion's count, and have it only in the total.
        received = max(count(usage, "completion_tokens"), count(usage, "total_tokens") - sent)
        tokens = sent, count(usage, "prompt_tokens_details", "cached_tokens"), received
        replayed = {"role": "assistant", **({} if calls else {"content": ""}), **message}
        cut_off = choice.get("finish_reason") == "length"
        return Reply(body, text_of(message.get("content")), calls, *tokens, cut_off, replayed)

    def outputs(self, request: Json) -> dict[str, Any]:
        return {turn["tool_call_id"]: turn.get("content") for turn in request["messages"] if "tool_call_id" in turn}

    def picture(self, url: str) -> Json:
        return {"type": self.picture_type, "image_url": {"url": url}}


CHAT = Chat()
