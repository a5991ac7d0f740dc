"""The parts that are installed on request."""

from importlib.util import find_spec

from theodolite.agents.availability import install_hint
from theodolite.errors import TheoError

PACKAGES = {"mcp": "mcp", "view": "viser"}  # by the name of the extra, which is that of its command


def require(extra: str) -> None:
    if not find_spec(PACKAGES[extra]):
        raise TheoError("missing_extra", f"theo {extra} needs the package {PACKAGES[extra]}.", install_hint(extra))
