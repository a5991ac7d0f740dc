"""What a cell asks the model. It is asked from here, so the key stays out of the kernel and the tokens are counted."""

import json
import re
from contextlib import suppress

from theodolite.agents.answers import without_thought
from theodolite.agents.harnesses.kernel.cell import fresh_png
from theodolite.agents.instruction import prompt
from theodolite.agents.model.client import Model
from theodolite.agents.model.dialect import Part, Picture
from theodolite.agents.pictures import png_url
from theodolite.errors import EvidenceError, InputError

_MOST_PICTURES, _MOST_CHARACTERS = 32, 8000
_SIDE = 1000  # of the picture, in the model's coordinates


def ask(model: Model, pictures: list[list[str]], words: str, purpose: str = "ask") -> str:
    if len(pictures) > _MOST_PICTURES or not 0 < len(words.strip()) <= _MOST_CHARACTERS:
        message = f"A sub-question has 1 to {_MOST_CHARACTERS:,} characters and at most {_MOST_PICTURES} pictures."
        raise InputError("bad_arguments", message, 'vlm.ask(frames[::4], "Which of these show a door?")')
    parts: list[Part] = []
    for content, caption in pictures:
        parts += [*[f"{caption[:200]}:"] * bool(caption), Picture(png_url(fresh_png(content)))]
    return without_thought(model.ask(prompt(f"kernel/{purpose}"), [*parts, words], purpose)).strip()


def locate(model: Model, pictures: list[list[str]], words: str) -> list[float] | None:
    """Left, top, right and bottom as shares. A reply that cannot be read is an error, never "it is not there"."""
    reply = ask(model, pictures[:1], words, "locate")
    with suppress(ValueError, LookupError, TypeError):
        told = json.loads(re.findall(r"\{[^{}]*\}", reply)[-1])
        if told.get("visible") is False:
            return None
        left, top, right, bottom = box = [float(told[side]) for side in ("left", "top", "right", "bottom")]
        # A box of under a hundredth of the picture in its very corner is one that was given in shares.
        if 0 <= left < right <= _SIDE and 0 <= top < bottom <= _SIDE and max(box) > 1:
            return [side / _SIDE for side in box]
    raise EvidenceError(
        "no_box", f"The reply holds no box: {reply[:200]!r}", "Ask in other words, or give a box yourself."
    )
