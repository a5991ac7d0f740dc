"""The toolkit's pictures as data URLs, for a model's request and for the report."""

from base64 import b64encode
from functools import lru_cache
from io import BytesIO
from pathlib import Path

_MOST_PNG_BYTES = 200_000  # every picture is sent again with each request, and servers limit a request's size


def data_url(path: str) -> str | None:
    """None if the picture can no longer be read."""
    try:
        return png_url(Path(path).read_bytes())
    except OSError:
        return None


def png_url(png: bytes) -> str:
    kind, content = ("png", png) if len(png) <= _MOST_PNG_BYTES else ("jpeg", _as_jpeg(png))
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


@lru_cache(maxsize=32)  # the model and the report get the same picture, as do all questions on one scene
def _as_jpeg(png: bytes) -> bytes:
    from PIL import Image

    jpeg = BytesIO()
    Image.open(BytesIO(png)).convert("RGB").save(jpeg, "JPEG", quality=85, subsampling=0)  # keeps thin labels sharp
    return jpeg.getvalue()
