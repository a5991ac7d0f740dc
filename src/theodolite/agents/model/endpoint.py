"""One request to the user's endpoint. Whatever goes wrong is a TheoError, and the key goes no further."""

import json
import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from urllib.parse import urlsplit

import openai

from theodolite.agents.model.dialect import Dialect, Json, Reply
from theodolite.agents.settings import CONFIGURE_A_MODEL, Settings
from theodolite.errors import InputError, Outage, TheoError

_RETRIES = 4  # the SDK waits 0.5, 1, 2 and 4 s, or as long as the server asks
_CONNECT_S = 10.0
_SHORTEST_SECRET = 8  # a shorter key is a placeholder such as "none", which a reply may hold as an ordinary word
_CHECK_URL = "Check --base-url (it usually ends in /v1) and that the server is running."
_STATUS_HINTS = {
    400: "Check that the model takes pictures and tool calls, and that its context is long enough.",
    401: "Set THEO_API_KEY to this endpoint's key.",
    403: "Check that THEO_API_KEY may use this model.",
    404: "Check --model and --base-url (it usually ends in /v1), and that the server has {path}.",
    429: "Wait and ask again, or check the account's quota.",
}


class Rejected(TheoError):
    """The server would not take this request, and might take another."""

    status: int
    said: str  # its reason
    body: str


class Silence(Outage):
    """No reply came in the time given."""


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        # There is no default address: pictures of a home and a key go only where the user sent them.
        if not settings.model or not settings.base_url:
            missing = "the address of its endpoint" if settings.model else "a model"
            message = f"The {settings.harness_name} harness needs {missing}."
            raise InputError("no_model", message, f"To use it, {CONFIGURE_A_MODEL}.")
        self.model, self._base_url = settings.model, settings.base_url.strip()
        self._key = (settings.api_key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("bad_key", "The key holds characters that no key has.", "Set THEO_API_KEY again.")
        self._where = _host(self._base_url)

    def post(self, dialect: Dialect, request: Json, headers: Mapping[str, str], seconds: float) -> Reply:
        """Tries again after a passing failure, for `seconds` in all."""
        # A placeholder keeps the SDK from sending OPENAI_API_KEY to someone else's server.
        key, timeout = self._key or "unused", openai.Timeout(seconds, connect=_CONNECT_S)
        options: openai.RequestOptions = {"headers": dialect.headers(key) | dict(headers), "follow_redirects": False}
        base_url = dialect.base_url(self._base_url)
        # Half of a surrogate pair, as left by cutting a text short, would stop the SDK.
        request = json.loads(json.dumps(request | {"model": self.model}, ensure_ascii=False).encode(errors="replace"))
        try:
            with openai.OpenAI(api_key=key, base_url=base_url, timeout=timeout, max_retries=_RETRIES) as client:
                body = _within(seconds, lambda: client.post(dialect.path, cast_to=str, body=request, options=options))
        except openai.APIStatusError as error:
            raise self._refusal(error.status_code, self._hide(error.response.text), dialect) from None
        except TimeoutError:
            raise Silence("model_timeout", self._told(f"gave no reply in {seconds:.0f} s."), _CHECK_URL) from None
        except openai.OpenAIError:
            raise Outage("model_unreachable", self._told("could not be reached."), _CHECK_URL) from None
        try:
            return dialect.read(self._hide(body) if len(self._key) >= _SHORTEST_SECRET else body)
        except (ValueError, LookupError, TypeError, AttributeError):
            what = f"sent something that is not {dialect.reply_name}: {_quote(self._hide(body))}"
            raise Outage("model_reply", self._told(what), _CHECK_URL) from None

    def _refusal(self, status: int, body: str, dialect: Dialect) -> TheoError:
        hint = _STATUS_HINTS.get(status, "Ask again, or look at the server's log.").format(path=dialect.path)
        told = "model_refused", self._told(f"answered with status {status}: {_quote(body)}"), hint
        if status not in (400, 413, 422):
            return Outage(*told) if status in (408, 409, 429) or status >= 500 else TheoError(*told)
        rejected = Rejected(*told)
        rejected.status, rejected.said, rejected.body = status, _quote(body), body
        return rejected

    def _told(self, what: str) -> str:
        return f"The model's endpoint at {self._where} {what}"

    def _hide(self, text: str) -> str:
        if not self._key:
            return text
        escaped = json.dumps(self._key)[1:-1]
        spellings = "|".join(map(re.escape, (self._key, escaped, escaped.replace("/", "\\/"))))
        return re.sub(spellings if len(self._key) >= _SHORTEST_SECRET else rf"\b(?:{spellings})\b", "[key]", text)


def _within(seconds: float, work: Callable[[], str]) -> str:
    """The SDK's own timeout is for one read of one try, so it does not bound retries or a reply that trickles."""
    result: Future[str] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result.result(min(seconds, threading.TIMEOUT_MAX))


def _quote(body: str) -> str:
    try:
        told = json.loads(body)
        said = str(told.get("error", told)["message"])
    except (ValueError, LookupError, TypeError, AttributeError):
        said = body
    printable = "".join(character if character.isprintable() else " " for character in said[:300])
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
