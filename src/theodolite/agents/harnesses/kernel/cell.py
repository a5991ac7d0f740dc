"""What came of running one cell, gathered from the kernel's messages, none of which is trusted."""

import re
from base64 import b64decode
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

from PIL import Image

from theodolite.agents.harnesses.kernel.inside import REPORT
from theodolite.agents.harnesses.kernel.inside.pictures import SHOWN_SIDE

MOST_PICTURES = 8
_HEAD, _TAIL = 1000, 3000  # characters of the output that are kept
_MOST_VARIABLES, _MOST_LINE = 20, 500
_MOST_PIXELS = 25_000_000
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


@dataclass
class Cell:
    code: str
    status: str = "ok"  # or error; interrupted; or, and then the kernel is lost, stuck, memory or died
    error: str = ""
    variables: list[str] = field(default_factory=list)  # a line for each that is new or changed
    pictures: list[tuple[str, bytes]] = field(default_factory=list)  # captions and PNGs
    unshown: int = 0  # pictures beyond those
    seconds: float = 0.0
    _kept: str = ""
    _written: int = 0

    @property
    def output(self) -> str:
        gap = "\n(Some output is left out here.)\n" * (self._written > len(self._kept))
        return _COLOURS.sub("", self._kept[:_HEAD] + gap + self._kept[_HEAD:]).strip()

    def write(self, text: str) -> None:
        whole, self._written = self._kept + text, self._written + len(text)
        self._kept = whole if len(whole) <= _HEAD + _TAIL else whole[:_HEAD] + whole[-_TAIL:]

    def take(self, kind: str, content: dict[str, Any]) -> None:
        """One message that the kernel published. May raise anything that wrongly shaped JSON causes."""
        data = content.get("data", {})
        if kind == "stream":
            self.write(content["text"])
        elif REPORT in data:
            self._conclude(**data[REPORT])
        elif "image/png" in data:
            self._show(str(content["metadata"].get("caption", ""))[:_MOST_LINE], data["image/png"])
        elif "text/plain" in data:
            self.write(data["text/plain"] + "\n")

    def _show(self, caption: str, content: str) -> None:
        if len(self.pictures) < MOST_PICTURES:
            self.pictures.append((caption, fresh_png(content)))
        else:
            self.unshown += 1

    def _conclude(self, exhausted: bool, error: str, variables: list[str]) -> None:
        self.status, self.error = "memory" if exhausted else "error" if error else "ok", str(error)[: 3 * _MOST_LINE]
        self.variables = [str(line)[:_MOST_LINE] for line in variables[:_MOST_VARIABLES]]
        self.variables += [f"and {len(variables) - _MOST_VARIABLES} more"] * (len(variables) > _MOST_VARIABLES)


def fresh_png(content: str) -> bytes:
    """Made anew from the pixels of a PNG in base64. Raises ValueError."""
    try:
        with Image.open(BytesIO(b64decode(content)), formats=("PNG",)) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise ValueError("the picture is too large")
            bare = Image.frombytes("RGB", image.size, image.convert("RGB").tobytes())
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError("the picture cannot be read") from error
    bare.thumbnail((SHOWN_SIDE, SHOWN_SIDE))
    bare.save(png := BytesIO(), "PNG", compress_level=1)
    return png.getvalue()
