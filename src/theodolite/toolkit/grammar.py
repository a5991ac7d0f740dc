"""Values as people and models type them. Each reader raises ValueError with the cause."""

import math
import re
from typing import NamedTuple
from unicodedata import normalize

METRES_PER_UNIT = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("cm", "centimetre", "centimetres", "centimeter", "centimeters"), 0.01),
    **dict.fromkeys(("mm", "millimetre", "millimetres", "millimeter", "millimeters"), 0.001),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **dict.fromkeys(("in", "inch", "inches"), 0.0254),
    **dict.fromkeys(("yd", "yard", "yards"), 0.9144),
}
COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
SIDES = {  # of an observer, in its own axes
    "forward": (0, 0, 1),
    "back": (0, 0, -1),
    "left": (-1, 0, 0),
    "right": (1, 0, 0),
    "up": (0, -1, 0),
    "down": (0, 1, 0),
}
_SIDE_WORDS = {
    "front": "forward",
    "forwards": "forward",
    "backward": "back",
    "backwards": "back",
    "top": "up",
    "bottom": "down",
}
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)"


class Spot(NamedTuple):
    """A point (two values) or a box (four) in a picture. Each value is pixels, or a share of the side if marked."""

    frame: int
    values: tuple[float, ...]
    shares: tuple[bool, ...]

    def __str__(self) -> str:
        typed = (f"{value:g}{'%' * share}" for value, share in zip(self.values, self.shares, strict=True))
        return f"f{self.frame}:{','.join(typed)}"

    def pixels(self, width: int, height: int) -> tuple[float, ...]:
        sides = (width, height, width, height)
        return tuple(v * side / 100 if s else v for v, s, side in zip(self.values, self.shares, sides, strict=False))


class Prompt(NamedTuple):
    text: str
    frames: range | None


class Known(NamedTuple):
    field: str | None  # without its unit
    length_m: float


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) < 1e9:
        raise ValueError(f"{text!r} is not a usable number")
    return value


def positive_count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise ValueError(f"{text!r} is not a whole number above 0")
    return int(text)


def degrees(text: str) -> float:
    return number(re.sub(r"\s*(°|deg|degrees)$", "", text.strip()))


def length(text: str) -> float:
    """Metres, from `2.5`, `75 cm`, `6ft` or `5ft 10in`."""
    if both := re.fullmatch(rf"\s*(\d+)\s*(?:ft|feet|foot|')\s*({NUMBER})\s*(?:in|inch|inches|\")?\s*", text.lower()):
        return number(both[1]) * METRES_PER_UNIT["ft"] + number(both[2]) * METRES_PER_UNIT["in"]
    match = re.fullmatch(rf"\s*({NUMBER})\s*([a-z]*)\s*", text.lower())
    if not match or (match[2] or "m") not in METRES_PER_UNIT:
        raise ValueError(f"{text!r} is not a length such as 2.5, 75cm or 6ft")
    return number(match[1]) * METRES_PER_UNIT[match[2] or "m"]


def known(text: str) -> Known:
    field, _, value = text.rpartition("=")
    if length(value) <= 0:
        raise ValueError(f"{text!r} is not a length above 0")
    return Known(field.strip().lower().removesuffix("_m").replace("center", "centre") or None, length(value))


def percent(text: str) -> float:
    if not 0 < (value := number(text.strip().removesuffix("%"))) < 100:
        raise ValueError(f"{text!r} is not a percentage between 0 and 100")
    return value / 100


def frame(text: str) -> int:
    match = re.fullmatch(r"\s*(?:camera:)?f?(\d{1,9})\s*", text.lower())
    if not match:
        raise ValueError(f"{text!r} is not a frame number such as 3 or f3")
    return int(match[1])


def frames(text: str) -> tuple[int, ...]:
    return tuple(map(frame, re.split(r"[,\s]+", text.strip(" ,"))))


def spot(text: str) -> Spot:
    where, colon, rest = text.partition(":")
    values = [value.strip() for value in rest.strip(" []()").split(",")]
    if not colon or len(values) not in (2, 4):
        raise ValueError(f"{text!r} is not a point fN:x,y or a box fN:x0,y0,x1,y1")
    return Spot(frame(where), tuple(number(v.removesuffix("%")) for v in values), tuple("%" in v for v in values))


def point(text: str) -> Spot:
    if len((found := spot(text)).values) != 2:
        raise ValueError(f"{text!r} is a box; a point is fN:x,y")
    return found


def box(text: str) -> Spot:
    if len((found := spot(text)).values) != 4:
        raise ValueError(f"{text!r} is a point; a box is fN:x0,y0,x1,y1")
    return found


def pixel(text: str) -> Spot:
    """A point whose frame another argument gives."""
    if text.count(",") != 1 or ":" in text:
        raise ValueError(f"{text!r} is not a point x,y")
    return point(f"f0:{text}")


def prompt(text: str) -> Prompt:
    words, at, where = text.partition("@")
    if not words.strip():
        raise ValueError("the prompt is empty")
    if not at:
        return Prompt(words.strip(), None)
    first, _, last = where.partition("-")
    frames = range(frame(first), frame(last or first) + 1)
    if not frames:
        raise ValueError(f"the frames in {text!r} run backwards")
    return Prompt(words.strip(), frames)


def intrinsics(text: str) -> tuple[float, ...]:
    from theodolite.capture.typed import typed_intrinsics

    return typed_intrinsics(text)


def step(text: str) -> tuple[str, float]:
    side, distance = _sided(text, ":", "DIR:LENGTH")
    return side, length(distance)


def aim(text: str) -> tuple[str, str]:
    return _sided(text, "=", "AXIS=WAY")


def _sided(text: str, separator: str, form: str) -> tuple[str, str]:
    word, _, rest = (part.strip() for part in text.partition(separator))
    side = _SIDE_WORDS.get(word.lower(), word.lower())
    if side not in SIDES or not rest:
        raise ValueError(f"{text!r} is not {form}, starting with one of {', '.join(SIDES)}")
    return side, rest


def compass_word(text: str) -> int:
    """Degrees clockwise from north."""
    squeezed = re.sub(r"[\s_-]", "", text.lower())
    for sector, word in enumerate(COMPASS):
        if squeezed in (word.replace("-", ""), "".join(part[0] for part in word.split("-"))):
            return 45 * sector
    raise ValueError(f"{text!r} is not one of {', '.join(COMPASS)}")


def heading(text: str) -> tuple[str, int]:
    name, _, word = text.rpartition("=")
    if not name.strip():
        raise ValueError(f"{text!r} is not NAME=DIR, such as camera:f0=north")
    return name.strip(), compass_word(word)


def arrow(text: str) -> tuple[str, str]:
    start, _, end = (part.strip() for part in text.replace("→", "->").partition("->"))
    if not start or not end:
        raise ValueError(f'{text!r} is not an arrow "A->B" (a shell needs the quotes)')
    return start, end


def tidy(text: str) -> str:
    """One spelling for texts that look the same: composed accents and single plain spaces."""
    return " ".join(normalize("NFC", text).split())


def new_name(text: str) -> str:
    """Any name that cannot be mistaken for another form of the name grammar."""
    name = tidy(text)
    if not 0 < len(name) <= 64 or not name.isprintable() or name.startswith("-"):
        raise ValueError("a name has 1 to 64 printable characters and does not start with '-'")
    if re.search(r"[:@|=]|->", name) or name.lower() == "scene":
        raise ValueError(f"{text!r} is reserved: a name is not 'scene' and holds none of : @ | = ->")
    return name
