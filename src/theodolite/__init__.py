"""Theodolite answers spatial questions by measuring."""

from theodolite.errors import EvidenceError, InputError, TheoError

TYPE_CHECKING = False  # every `theo` call imports this file, and importing `typing` would show in its time
if TYPE_CHECKING:
    from theodolite.api import Scene
    from theodolite.toolkit.reading import Reading

__all__ = ["EvidenceError", "InputError", "Reading", "Scene", "TheoError"]

_HOMES = {"Scene": "theodolite.api", "Reading": "theodolite.toolkit.reading"}


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
