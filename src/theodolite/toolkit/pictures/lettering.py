"""Text as pixels, in the typeface that comes with Pillow."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from theodolite.geometry import Array


@lru_cache(maxsize=2048)
def lettered(text: str, size: int) -> Array:
    """How much ink (0 to 255) each pixel of one line has. All lines of one size are equally high."""
    glyphs = [_glyph(character, size) for character in text]
    starts = np.rint(np.cumsum([0.0, *(advance for _, advance in glyphs)])).astype(int)
    line = np.zeros((_line_height(size), starts[-1] + 4), np.uint8)
    for start, (ink, _) in zip(starts, glyphs, strict=False):
        part = line[:, start : start + ink.shape[1]]
        np.maximum(part, ink[:, : part.shape[1]], out=part)
    return line[:, : starts[-1] + 2]


def captions(names: Iterable[str]) -> dict[str, str]:
    """What to write for each name: itself, else itself without accents, else a number such as #1."""
    written, numbered = {name: name for name in names}, 0
    for name in written:
        if not all(map(_in_typeface, name)):
            plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
            while not all(map(_in_typeface, plain)) or plain in written.values():
                numbered += 1
                plain = f"#{numbered}"
            written[name] = plain
    return written


def _in_typeface(character: str) -> bool:
    return character.isascii() or not np.array_equal(_glyph(character, 14)[0], _glyph("\uffff", 14)[0])


def _line_height(size: int) -> int:
    return round(1.25 * size)


@lru_cache(maxsize=2048)
def _glyph(character: str, size: int) -> tuple[Array, float]:
    """Drawn large and shrunk, which keeps the spacing even at small sizes."""
    font = _font(4 * size)
    advance = font.getlength(character) / 4 + (0.08 * size if character == " " else 0.25)
    image = Image.new("L", (4 * (int(advance) + 4), 4 * _line_height(size)))
    ImageDraw.Draw(image).text((4, 4 * round(0.95 * size)), character, 255, font, "ls", stroke_width=1)
    return np.asarray(image.reduce(4)), advance


@lru_cache(maxsize=16)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
