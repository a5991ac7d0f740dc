"""JSON that a person or a model typed: a doubled key is refused, and a slip is named."""

import json
from typing import Any

_SLIPS = {
    "“”‘’": "JSON needs straight double quotes, not curly ones",
    "'": "JSON needs double quotes",
    "/#": "JSON allows no comments",
    "`": "remove the ``` lines round it",
}


def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook`. Without it the last of two values would win in silence."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            raise ValueError(f'"{key}" is given twice')
        found[key] = value
    return found


def slip(error: json.JSONDecodeError) -> str:
    before, at = error.doc[: error.pos].rstrip()[-1:], error.doc[error.pos : error.pos + 1]
    if not at:
        return "it ends too soon" if before else "it is empty"
    if (before == "," and at in "]}") or "trailing comma" in error.msg:
        return "JSON allows no comma after the last item"
    return next((cause for marks, cause in _SLIPS.items() if at in marks), error.msg.removesuffix(" at"))
