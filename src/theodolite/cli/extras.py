"""The parts that are installed on request."""

from importlib.util import find_spec

from theodolite.errors import TheoError

PACKAGES = {"mcp": "mcp", "view": "viser"}  # by the name of the extra, which is that of its command


def install_hint(extra: str) -> str:
    return f'In Theodolite\'s folder: pip install ".[{extra}]"'


def require(extra: str) -> None:
    if not find_spec(PACKAGES[extra]):
        raise TheoError("missing_extra", f"theo {extra} needs the package {PACKAGES[extra]}.", install_hint(extra))
