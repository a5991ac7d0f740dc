"""Finding a checkpoint on this machine, or fetching it from the hub."""

import hashlib
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import huggingface_hub as hub
from safetensors import SafetensorError, safe_open

from theodolite.errors import TheoError
from theodolite.files import cache_folder, write_whole
from theodolite.perception.reconstruct.estimate import Progress

PUBLISHER, FILE = "depth-anything", "model.safetensors"
PATIENCE_S = 2.0
REMEMBERED_S = 600


def provide(checkpoints: Iterable[str], progress: Progress) -> None:
    """Nothing is downloaded unless the hub offers all that is missing."""
    wanted = dict.fromkeys(checkpoints)
    sizes = {checkpoint: _offered_bytes(checkpoint) for checkpoint in wanted if not _find(checkpoint)}
    for checkpoint, size in sizes.items():
        progress(f"Downloading {checkpoint} ({size / 1e9:.1f} GB), once")
        try:
            hub.hf_hub_download(f"{PUBLISHER}/{checkpoint}", FILE)
        except Exception as error:  # the disk's, the HTTP library's or the transfer library's, with no common base
            raise _missing(checkpoint, f"the download failed ({_brief(error)})") from error
    for checkpoint in wanted:
        try:
            safe_open(path_of(checkpoint), "numpy")
        except (SafetensorError, OSError) as error:
            raise unsound(checkpoint, "is damaged or incomplete") from error


def path_of(checkpoint: str) -> Path:
    if path := _find(checkpoint):
        return path
    raise _missing(checkpoint, "it was removed")


def identity(checkpoint: str) -> tuple[object, ...]:
    """Changes when the weights do."""
    path = path_of(checkpoint).resolve()
    return str(path), path.stat().st_size, path.stat().st_mtime_ns


def unsound(checkpoint: str, fault: str) -> TheoError:
    hint = f"Replace it with {FILE} from {PUBLISHER}/{checkpoint} on the hub."
    return TheoError("bad_weights", f"{path_of(checkpoint).resolve()} {fault}.", hint)


def _find(checkpoint: str) -> Path | None:
    folder = os.environ.get("THEO_WEIGHTS")
    if folder and os.path.isfile(path := Path(folder).expanduser() / checkpoint / FILE):
        return path
    cached = hub.try_to_load_from_cache(f"{PUBLISHER}/{checkpoint}", FILE)
    return Path(cached) if isinstance(cached, str) else None


def _offered_bytes(checkpoint: str) -> int:
    """One request with no retry, where a download would keep trying for half a minute."""
    if hub.is_offline_mode():
        raise _missing(checkpoint, "HF_HUB_OFFLINE is set")
    url = hub.hf_hub_url(f"{PUBLISHER}/{checkpoint}", FILE)
    record = cache_folder() / "refusals" / hashlib.sha256(f"{url} {hub.get_token()}".encode()).hexdigest()[:32]
    with suppress(OSError):
        if 0 <= time.time() - record.stat().st_mtime < REMEMBERED_S:
            raise _missing(checkpoint, f"{record.read_text(errors='replace')} a few minutes ago")
    started = time.monotonic()
    try:
        return hub.get_hf_file_metadata(url, timeout=PATIENCE_S).size or 0
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the hub refused it (HTTP {status})" if status else "the hub could not be reached"
        if status or time.monotonic() - started > PATIENCE_S / 2:  # a network that is plainly down costs no wait
            with suppress(OSError):
                write_whole(record, cause.encode())
        raise _missing(checkpoint, cause) from error


def _missing(checkpoint: str, cause: str) -> TheoError:
    hint = f"Run `hf download {PUBLISHER}/{checkpoint}`, or set THEO_WEIGHTS to a folder with {checkpoint}/{FILE}."
    return TheoError("no_weights", f"{checkpoint} is not on this machine, and {cause}.", hint)


def _brief(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:100] or type(error).__name__
