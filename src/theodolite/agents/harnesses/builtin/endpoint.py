"""One request to an OpenAI-compatible endpoint. Whatever goes wrong is a TheoError, and the key goes no further."""

import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import openai

from theodolite.agents.settings import CONFIGURE_A_MODEL, Settings
from theodolite.errors import InputError, TheoError

Message = dict[str, Any]

_TIMEOUT_S = 300.0
_RETRIES = 2
_SHORTEST_SECRET = 8  # a shorter key is a placeholder such as "none", which a reply may hold as an ordinary word
_CHECK_URL = "Check --base-url (it usually ends in /v1) and that the server is running."
_STATUS_HINTS = {
    400: "Check that the model takes pictures and tool calls, and that its context is long enough.",
    401: "Set THEO_API_KEY to this endpoint's key.",
    403: "Check that THEO_API_KEY may use this model.",
    404: "Check --model, and --base-url (it usually ends in /v1).",
    429: "Wait and ask again, or check the account's quota.",
}


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON, if the model got it right


@dataclass(frozen=True)
class Reply:
    message: Message  # replayed whole, as some servers sign what they send
    text: str
    tool_calls: list[ToolCall]
    input_tokens: int
    output_tokens: int


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        # There is no default address: pictures of a home and a key go only where the user sent them.
        if not settings.model or not settings.base_url:
            missing = "the address of its endpoint" if settings.model else "a model"
            raise InputError("no_model", f"The builtin harness needs {missing}.", f"To use it, {CONFIGURE_A_MODEL}.")
        self._model, self._base_url = settings.model, settings.base_url.strip()
        self._key = (settings.api_key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("bad_key", "The key holds characters that no key has.", "Set THEO_API_KEY again.")
        self._where = _host(self._base_url)

    def complete(self, messages: list[Message], tools: list[dict[str, Any]]) -> Reply:
        request: dict[str, Any] = {"model": self._model, "messages": messages, "tools": tools}
        # A placeholder keeps the SDK from sending OPENAI_API_KEY to someone else's server.
        key = self._key or "unused"
        try:
            with openai.OpenAI(
                api_key=key, base_url=self._base_url, timeout=_TIMEOUT_S, max_retries=_RETRIES
            ) as client:
                body = client.chat.completions.with_raw_response.create(**request).text
        except openai.APIStatusError as error:
            hint = _STATUS_HINTS.get(error.status_code, "Ask again, or look at the server's log.")
            what = f"answered with status {error.status_code}: {self._quote(error.response.text)}"
            raise self._failure("model_refused", what, hint) from None
        except openai.APITimeoutError:
            raise self._failure("model_timeout", f"gave no reply in {_TIMEOUT_S:g} s.", _CHECK_URL) from None
        except openai.OpenAIError:
            raise self._failure("model_unreachable", "could not be reached.", _CHECK_URL) from None
        try:
            return _read_reply(self._hide(body) if len(self._key) >= _SHORTEST_SECRET else body)
        except (ValueError, LookupError, TypeError, AttributeError):
            what = f"sent something that is not a chat completion: {self._quote(body)}"
            raise self._failure("model_reply", what, _CHECK_URL) from None

    def _failure(self, code: str, what: str, hint: str) -> TheoError:
        return TheoError(code, f"The model's endpoint at {self._where} {what}", hint)

    def _hide(self, text: str) -> str:
        if not self._key:
            return text
        escaped = json.dumps(self._key)[1:-1]
        spellings = "|".join(map(re.escape, (self._key, escaped, escaped.replace("/", "\\/"))))
        return re.sub(spellings if len(self._key) >= _SHORTEST_SECRET else rf"\b(?:{spellings})\b", "[key]", text)

    def _quote(self, body: str) -> str:
        try:
            said = str(json.loads(body)["error"]["message"])
        except (ValueError, LookupError, TypeError):
            said = body
        printable = "".join(character if character.isprintable() else " " for character in self._hide(said)[:300])
        return " ".join(printable.split()) or "(nothing)"


def _host(base_url: str) -> str:
    """The part of the address that is safe to show: the rest may hold a password or a token."""
    try:
        parts = urlsplit(base_url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not base_url.isprintable() or " " in base_url:
        raise InputError(
            "bad_arguments", "The base URL is not an http(s) address.", "--base-url http://localhost:8000/v1"
        )
    return parts.netloc.rpartition("@")[2]


def _read_reply(body: str) -> Reply:
    completion = json.loads(body)
    message = {name: value for name, value in completion["choices"][0]["message"].items() if value not in (None, [])}
    calls = []
    for number, call in enumerate(message.get("tool_calls", ())):
        function = call["function"]
        call["id"] = call.get("id") or f"call_{number}"
        if not isinstance(function.get("arguments"), str):
            function["arguments"] = json.dumps(function.get("arguments") or {})
        calls.append(ToolCall(call["id"], str(function["name"]), function["arguments"]))
    content = message.get("content", "")
    text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    usage = completion.get("usage") or {}
    tokens = (int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
    return Reply({"role": "assistant", **({} if calls else {"content": ""}), **message}, text, calls, *tokens)
