"""Values as people and models type them. Each reader raises ValueError with the cause."""

import re
from typing import NamedTuple
from unicodedata import normalize

from theodolite.toolkit.lengths import keyed, length, number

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
    "ahead": "forward",
    "forwards": "forward",
    "behind": "back",
    "backward": "back",
    "backwards": "back",
    "top": "up",
    "bottom": "down",
}
_DEGREES = re.compile(
    r"(?:(left|right)[ :]?(?:by )?)?([-+]?[\d.,]+(?:e[-+]?\d+)?) ?(?:°|deg(?:ree)?s?)?(?: (?:to the )?(left|right))?"
)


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


def positive_count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise ValueError(f"{text!r} is not a whole number above 0")
    return int(text)


def degrees(text: str) -> float:
    """Positive to the right, from `90`, `-45°` or `45 degrees left`."""
    match = _DEGREES.fullmatch(keyed(text))
    if not match or (match[1] and match[3]):
        raise ValueError(f"{text!r} is not an angle in degrees, such as 90 for right, -90 for left or 180")
    side, value = match[1] or match[3], number(match[2])
    if side and value < 0:
        raise ValueError(f"{text!r} has both a sign and a side; give one of them")
    return -value if side == "left" else value


def known(text: str) -> Known:
    field, _, value = text.rpartition("=")
    if length(value) <= 0:
        raise ValueError(f"{text!r} is not a length above 0")
    return Known(field.strip().lower().removesuffix("_m").replace("center", "centre") or None, length(value))


def percent(text: str) -> float:
    if not 0 < (value := number(re.sub(r"^(±|\+/?-)|(%|per ?cent)$", "", keyed(text)))) < 100:
        raise ValueError(f"{text!r} is not a percentage between 0 and 100")
    return value / 100


def frame(text: str) -> int:
    match = re.fullmatch(r"(?:camera[:_ ]? ?)?(?:f|frame[_ ]?)?(\d{1,9})", keyed(text))
    if not match:
        raise ValueError(f"{text!r} is not a frame number such as 3 or f3")
    return int(match[1])


def frames(text: str) -> tuple[int, ...]:
    return tuple(map(frame, re.split(r"[,\s]+", text.strip(" ,"))))


def spot(text: str) -> Spot:
    where, colon, rest = keyed(text).partition(":")
    values = [value.strip(" []()") for value in rest.split(",")]
    if not colon or len(values) not in (2, 4):
        raise ValueError(f"{text!r} is not a point fN:x,y or a box fN:x0,y0,x1,y1")
    found = Spot(frame(where), tuple(number(v.removesuffix("%")) for v in values), tuple("%" in v for v in values))
    if len({share for value, share in zip(found.values, found.shares, strict=True) if value}) > 1:
        raise ValueError(f"{text!r} mixes shares and pixels; put % after every number, and write decimals with a point")
    return found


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
    first, _, last = keyed(where).partition("-")
    frames = range(frame(first), frame(last or first) + 1)
    if not frames:
        raise ValueError(f"the frames in {text!r} run backwards")
    return Prompt(words.strip(), frames)


def intrinsics(text: str) -> tuple[float, ...]:
    from theodolite.capture.typed import typed_intrinsics

    return typed_intrinsics(text)


def step(text: str) -> tuple[str, float]:
    side, distance = _sided(text, "[:= ]", "DIR:LENGTH")
    if side_word(re.split("[:= ]", distance)[0]):
        raise ValueError(f"{text!r} goes two ways; give a step for each, as in --step forward:1 --step left:1")
    return side, length(distance)


def aim(text: str) -> tuple[str, str]:
    return _sided(text, "=", "AXIS=WAY")


def _sided(text: str, separator: str, form: str) -> tuple[str, str]:
    match = re.fullmatch(rf"(\w+) ?{separator} ?(.+)", tidy(text))
    if not match or not (side := side_word(match[1])):
        raise ValueError(f"{text!r} is not {form}, starting with one of {', '.join(SIDES)}")
    return side, match[2]


def side_word(text: str) -> str | None:
    side = _SIDE_WORDS.get(text.lower(), text.lower())
    return side if side in SIDES else None


def compass_word(text: str) -> int:
    """Degrees clockwise from north."""
    squeezed = re.sub(r"^(to(wards?)? )?(the |due )?|wards?$|[ ._-]", "", keyed(text))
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
    if not start or not end or "->" in end:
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
