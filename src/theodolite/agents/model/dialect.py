"""What must be known of a wire protocol to limit and record a conversation in it. None is translated to another."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Picture:
    url: str  # a data URL


Part = str | Picture


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON, if the model got it right


@dataclass(frozen=True)
class Reply:
    body: str  # as it came: JSON, or a stream of events
    text: str
    tool_calls: list[ToolCall]
    input_tokens: int  # the cached ones included
    cached_tokens: int
    output_tokens: int
    cut_off: bool  # by the limit on its length, or by a stream that broke
    message: Json = field(default_factory=dict)  # a chat completion's, to be replayed whole


class Dialect(ABC):
    path: str
    reply_name: str
    text_type = "text"
    picture_type: str
    turns = "messages"  # the request's field that holds the conversation

    @abstractmethod
    def request(self, instruction: str, parts: Sequence[Part]) -> Json:
        """Opens a conversation, with no tools."""

    @abstractmethod
    def read(self, body: str) -> Reply: ...

    @abstractmethod
    def outputs(self, request: Json) -> dict[str, Any]:
        """What the request says that each tool call gave, by the call's id."""

    @abstractmethod
    def picture(self, url: str) -> Json: ...

    def content(self, parts: Sequence[Part]) -> list[Json]:
        return [
            {"type": self.text_type, "text": one} if isinstance(one, str) else self.picture(one.url) for one in parts
        ]

    def with_note(self, request: Json, note: str) -> Json:
        return request | {self.turns: [*request[self.turns], {"role": "user", "content": note}]}

    def base_url(self, given: str) -> str:
        return given

    def headers(self, key: str) -> dict[str, str]:
        return {}


def events(body: str) -> list[Json]:
    """Those of a server-sent stream, less any that is not whole JSON; none if the body is not a stream."""
    found = []
    for data in re.findall(r"^data:(.*)", body, re.MULTILINE):
        with suppress(ValueError):
            found.append(json.loads(data))
    return found


def objects(value: Any) -> Iterator[Json]:
    """Every object in a piece of JSON, outermost first and otherwise in order."""
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(inner)


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in objects(content) if isinstance(part.get("text"), str))


def count(usage: Any, *path: str) -> int:
    for name in path:
        usage = (usage or {}).get(name)
    return int(usage or 0)
