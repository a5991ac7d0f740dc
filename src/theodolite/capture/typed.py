"""Intrinsics as people type or paste them. The command line reads these too, so nothing heavy is imported."""

import re

_NAMES = ("fx", "fy", "cx", "cy")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_LABELLED = re.compile(
    rf"""(?<![\w.])([fc])_?([xy])["']?[ \t]*[=:,;\t ][ \t]*({_NUMBER})(?!\w|[.,]\d)""", re.IGNORECASE
)


def labelled(text: str) -> list[float] | None:
    """fx, fy, cx and cy, if the text gives each of them once by name, in any order: `fx=525 fy=525`, `cx: 319.5`."""
    found = [((kind + axis).lower(), float(value)) for kind, axis, value in _LABELLED.findall(text)]
    return [dict(found)[name] for name in _NAMES] if sorted(name for name, _ in found) == sorted(_NAMES) else None


def typed_intrinsics(text: str) -> tuple[float, ...]:
    """Four numbers, named or in order, or a camera matrix row by row. Raises ValueError with the cause."""
    text = text.replace("\ufeff", "").lower()
    fields = re.findall(r"[^\s,;\[\]()]+", text)
    numeric = all(re.fullmatch(_NUMBER, field) for field in fields)
    values = list(map(float, fields)) if numeric else labelled(text) or []
    if len(values) == 9 and [values[k] for k in (1, 3, 6, 7, 8)] == [0, 0, 0, 0, 1]:
        values = [values[k] for k in (0, 4, 2, 5)]
    if len(values) != 4 or not all(0 < value < 1e9 for value in values):
        commas = "; write decimals with a point" if len(values) > 4 and re.search(r"\d,\d+[\s;]", text) else ""
        raise ValueError(f"{text!r} is not four positive numbers fx,fy,cx,cy, or a 3x3 camera matrix{commas}")
    return tuple(values)
