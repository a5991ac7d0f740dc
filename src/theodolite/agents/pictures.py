"""The toolkit's pictures as data URLs, for a model's request and for the report."""

from base64 import b64encode
from pathlib import Path


def data_url(path: str) -> str | None:
    """None if the picture can no longer be read."""
    try:
        return "data:image/png;base64," + b64encode(Path(path).read_bytes()).decode()
    except OSError:
        return None
