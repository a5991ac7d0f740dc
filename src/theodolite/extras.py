"""The parts that are installed on request."""

from importlib.util import find_spec

from theodolite.errors import TheoError

PACKAGES = {"mcp": "mcp", "view": "viser", "parquet": "pyarrow", "cluster": "distributed"}  # by the extra's name
_USES = {"parquet": "theo eval on Parquet files", "cluster": "theo eval --cluster"}


def use_of(extra: str) -> str:
    return _USES.get(extra, f"theo {extra}")


def install_hint(extra: str) -> str:
    return f'In Theodolite\'s folder: pip install ".[{extra}]"'


def require(extra: str) -> None:
    if not find_spec(PACKAGES[extra]):
        raise TheoError("missing_extra", f"{use_of(extra)} needs the package {PACKAGES[extra]}.", install_hint(extra))
