"""Where a checkpoint is, and whether it is sound."""

from collections.abc import Iterable
from pathlib import Path

from safetensors import SafetensorError, safe_open

from theodolite.errors import TheoError
from theodolite.perception import hub
from theodolite.perception.hub import FILE
from theodolite.perception.reconstruct.estimate import Progress

PUBLISHER = "depth-anything"


def provide(checkpoints: Iterable[str], progress: Progress) -> None:
    wanted = dict.fromkeys(checkpoints)
    hub.provide((f"{PUBLISHER}/{checkpoint}" for checkpoint in wanted), progress)
    for checkpoint in wanted:
        try:
            safe_open(path_of(checkpoint), "numpy")
        except (SafetensorError, OSError) as error:
            raise unsound(checkpoint, "is damaged or incomplete") from error


def path_of(checkpoint: str) -> Path:
    if path := hub.find(repository := f"{PUBLISHER}/{checkpoint}"):
        return path
    raise hub.Missing(repository, "it was removed")


def identity(checkpoint: str) -> tuple[object, ...]:
    """Changes when the weights do."""
    path = path_of(checkpoint).resolve()
    return str(path), path.stat().st_size, path.stat().st_mtime_ns


def unsound(checkpoint: str, fault: str) -> TheoError:
    hint = f"Replace it with {FILE} from {PUBLISHER}/{checkpoint} on the hub."
    return TheoError("bad_weights", f"{path_of(checkpoint).resolve()} {fault}.", hint)
