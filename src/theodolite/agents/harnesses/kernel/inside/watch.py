"""After each cell, publishes what it did to the variables and, in a few lines, why it failed."""

import reprlib
import sys
import traceback
import zlib
from collections.abc import Mapping
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np
from PIL import Image

from theodolite.agents.harnesses.kernel.inside import REPORT
from theodolite.agents.harnesses.kernel.inside.namespace import Answered

_MOST_CHARACTERS, _MOST_ERROR_CHARACTERS = 400, 600
_SAMPLE = 4096  # of an array's values, to tell whether it was changed in place
_BALLAST_BYTES = 16 << 20  # given up when memory runs out, so that there is room to say so


class _Brief(reprlib.Repr):
    def repr_ndarray(self, array: Any, level: int) -> str:
        values = f" {np.array2string(array, precision=4, suppress_small=True)}" if array.size <= 16 else ""
        return " ".join(f"{array.dtype} array {array.shape}{values}".split())

    def repr_instance(self, value: Any, level: int) -> str:
        if isinstance(value, Image.Image):
            return f"image, {value.width} by {value.height}"
        return str(value) if isinstance(value, np.generic) else " ".join(super().repr_instance(value, level).split())


class Watch:
    def __init__(self, shell: Any, large_bytes: int) -> None:
        self._shell, self._large_bytes = shell, large_bytes
        self._brief, self._ballast = _Brief(), bytes(_BALLAST_BYTES)
        self._brief.maxlevel, self._brief.maxstring, self._brief.maxother = 3, 120, _MOST_CHARACTERS
        self._seen = {name: self._look(value) for name, value in self._variables().items()}
        shell.showtraceback = shell.showsyntaxerror = shell.showindentationerror = lambda *_, **__: None
        shell.events.register("post_run_cell", self._report)
        shell.display_formatter.active_types = ["text/plain", "image/png"]

    def _report(self, result: Any) -> None:
        error = result and (result.error_before_exec or result.error_in_exec)
        if isinstance(error, MemoryError):
            self._ballast = b""
        report: dict[str, Any] = {"exhausted": isinstance(error, MemoryError), "error": "", "variables": []}
        if error is not None and not isinstance(error, Answered):
            report["error"] = _condensed(error, self._shell.compile._filename_map)
            traceback.clear_frames(error.__traceback__)
        if not report["exhausted"]:
            report["variables"] = self._changes()
        self._shell.display_pub.publish({REPORT: report})

    def _variables(self) -> dict[str, Any]:
        hidden = self._shell.user_ns_hidden
        named = ((name, value) for name, value in list(self._shell.user_ns.items()) if not name.startswith("_"))
        return {n: v for n, v in named if hidden.get(n, self) is not v and not issubclass(type(v), ModuleType)}

    def _changes(self) -> list[str]:
        before, values = self._seen, self._variables()
        self._seen = {name: self._look(value) for name, value in values.items()}
        changed = {name: look for name, look in self._seen.items() if look != before.get(name)}
        lines = [f"{name}{' (changed)' * (name in before)} = {look[0]}" for name, look in changed.items()]
        large = ((name, look[1]) for name, look in changed.items() if look[1] > self._large_bytes)
        return [f"Warning: {name} takes {size / 1e6:,.0f} MB. Thin it or `del` it." for name, size in large] + lines

    def _look(self, value: Any) -> tuple[str, int, int]:
        """Its description, its size, and a number that changes with what the description leaves out."""
        try:
            text = self._brief.repr(value)[:_MOST_CHARACTERS]
            if type(value) in (list, tuple, dict, set):
                text = f"{type(value).__name__} of {len(value)}: {text}"
            if isinstance(value, np.ndarray):
                return text, value.nbytes, zlib.crc32(value.flat[:: 1 + value.size // _SAMPLE | 1].tobytes(), id(value))
            return text, _size(value), 0
        except Exception:  # a cell's own classes may do anything
            return type(value).__name__, 0, 0


def _size(value: Any, depth: int = 2) -> int:
    """A container is judged by its first items."""
    if depth and isinstance(value, list | tuple | set | Mapping) and value:
        first = list(islice(value.values() if isinstance(value, Mapping) else value, 16))
        return sys.getsizeof(value) + len(value) * sum(_size(item, depth - 1) for item in first) // len(first)
    return value.nbytes if isinstance(value, np.ndarray) else sys.getsizeof(value)


def _condensed(error: BaseException, cells: Mapping[str, int]) -> str:
    """The lines of the model's own code that led to it, outermost and innermost, and none of any library's."""
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in cells]
    places = [
        f"Line {frame.lineno}{f' in {frame.name}' * (frame.name != '<module>')}: {(frame.line or '')[:200]}"
        for frame in own[:1] + own[1:][-1:]
    ]
    said = str(error)
    if isinstance(error, SyntaxError) and not own:
        places, said = [f"Line {error.lineno}: {(error.text or '').strip()[:200]}"], f"{error.msg}. No line was run."
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return "\n".join([*places, f"{name}: {said[:_MOST_ERROR_CHARACTERS]}".removesuffix(": ")])
