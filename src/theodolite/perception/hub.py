"""Finding a repository's weights on this machine, or fetching them from the hub."""

import hashlib
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import huggingface_hub as client

from theodolite.errors import TheoError
from theodolite.files import cache_folder, write_whole

FILE = "model.safetensors"
PATIENCE_S = 2.0
REMEMBERED_S = 600


class Missing(TheoError):
    def __init__(self, repository: str, cause: str) -> None:
        name = repository.partition("/")[2]
        hint = f"Run `hf download {repository}`, or set THEO_WEIGHTS to a folder with {name}/{FILE}."
        super().__init__("no_weights", f"{name} is not on this machine, and {cause}.", hint)
        self.cause = cause


def own_folder(repository: str) -> Path | None:
    """The user's copy under $THEO_WEIGHTS, which comes before the hub's."""
    root = os.environ.get("THEO_WEIGHTS")
    folder = Path(root or "").expanduser() / repository.partition("/")[2]
    return folder if root and os.path.isfile(folder / FILE) else None


def find(repository: str) -> Path | None:
    if folder := own_folder(repository):
        return folder / FILE
    cached = client.try_to_load_from_cache(repository, FILE)
    return Path(cached) if isinstance(cached, str) else None


def provide(repositories: Iterable[str], progress: Callable[[str], None]) -> None:
    """Nothing is downloaded unless the hub offers all that is missing."""
    sizes = {name: _offered_bytes(name) for name in dict.fromkeys(repositories) if not find(name)}
    for repository, size in sizes.items():
        progress(f"Downloading {repository.partition('/')[2]} ({size / 1e9:.1f} GB), once")
        try:
            client.hf_hub_download(repository, FILE)
        except Exception as error:  # the disk's, the HTTP library's or the transfer library's, with no common base
            _remember(repository, cause := f"the download failed ({brief(error)})")
            raise Missing(repository, cause) from error


def refusal(repository: str, within_s: float = float("inf")) -> str | None:
    """Why the last try failed, from the record of it."""
    for record in (_record(repository), _record("")):
        with suppress(OSError):
            if 0 <= time.time() - record.stat().st_mtime < within_s:
                return record.read_text(errors="replace")
    return None


def brief(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:100] or type(error).__name__


def _offered_bytes(repository: str) -> int:
    """One request with no retry, where a download would keep trying for half a minute."""
    if client.is_offline_mode():
        raise Missing(repository, "HF_HUB_OFFLINE is set")
    if cause := refusal(repository, REMEMBERED_S):
        raise Missing(repository, f"{cause} a few minutes ago")
    started = time.monotonic()
    try:
        return client.get_hf_file_metadata(client.hf_hub_url(repository, FILE), timeout=PATIENCE_S).size or 0
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the hub refused it (HTTP {status})" if status else "the hub could not be reached"
        if status or time.monotonic() - started > PATIENCE_S / 2:  # a network that is plainly down costs no wait
            _remember(repository if status else "", cause)
        raise Missing(repository, cause) from error


def _remember(repository: str, cause: str) -> None:
    with suppress(OSError):
        write_whole(_record(repository), cause.encode())


def _record(repository: str) -> Path:
    """With no repository, that of the hub as a whole. Another token may get another answer."""
    asked = f"{client.constants.ENDPOINT} {repository} {client.get_token()}"
    return cache_folder() / "refusals" / hashlib.sha256(asked.encode()).hexdigest()[:32]
