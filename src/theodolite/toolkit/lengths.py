"""Numbers and lengths as people and models type them. Each reader raises ValueError with the cause."""

import math
import re

METRES_PER_UNIT = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("cm", "centimetre", "centimetres", "centimeter", "centimeters"), 0.01),
    **dict.fromkeys(("mm", "millimetre", "millimetres", "millimeter", "millimeters"), 0.001),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **dict.fromkeys(("in", "inch", "inches"), 0.0254),
    **dict.fromkeys(("yd", "yard", "yards"), 0.9144),
}
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)"
HEDGE = r"(?:about|around|roughly|approximately|approx\.?|[~≈]) ?"

_KEYS = str.maketrans(
    dict.fromkeys("−‐‑–—", "-")
    | dict.fromkeys("’‘′´", "'")
    | dict.fromkeys("”“″", '"')
    | {"º": "°", "˚": "°", "½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
)
_UNITS = METRES_PER_UNIT | {"'": METRES_PER_UNIT["ft"], '"': METRES_PER_UNIT["in"], "": 1.0}
_PARTS = {_UNITS["ft"]: _UNITS["in"], _UNITS["m"]: _UNITS["cm"]}  # as in 6 ft 2 in and 1 m 80 cm
_AMOUNT = r"(?:\d+ )?\d+/\d+|\d+(?:[.,]\d+)*\.?|\.\d+"
_LENGTH = re.compile(
    rf"""(?:{HEDGE})?([-+]?)({_AMOUNT})(?:[ -]?([a-z]+|['"])\.?(?:(?:,? and|,)?[ -]?({_AMOUNT}) ?([a-z]*|")\.?)?)?"""
)


def keyed(text: str) -> str:
    """In lower case, with single spaces, and with a keyboard's own signs for a typesetter's."""
    return " ".join(text.translate(_KEYS).lower().split())


def number(text: str) -> float:
    """A decimal comma is read, unless it could as well mark thousands."""
    typed = keyed(text)
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", typed):
        raise ValueError(f"{text!r} could be {typed.replace(',', '')} or {typed.replace(',', '.')}; write one of those")
    try:
        value = float(typed.replace(",", "."))
    except ValueError:
        value = math.nan
    if not abs(value) < 1e9:
        raise ValueError(f"{text!r} is not a usable number")
    return value


def length(text: str) -> float:
    """Metres, from `2.5`, `75 cm`, `2,5 m`, `6ft`, `5'10"`, `1 m 80 cm` or `29 1/2 in`."""
    if match := _LENGTH.fullmatch(keyed(text).replace("''", '"')):
        sign, whole, word, rest, rest_word = match.groups("")
        unit = _UNITS.get(word)
        if unit and not rest:
            return float(f"{sign}1") * _amount(whole) * unit
        # With no unit of its own, the 5 of 1m5 could be 5 cm or 50.
        part = _PARTS.get(unit or 0)
        if unit and part and whole.isdecimal() and _UNITS.get(rest_word or "in" * (unit != 1)) == part:
            return float(f"{sign}1") * (number(whole) * unit + _amount(rest) * part)
    raise ValueError(f"{text!r} is not a length such as 2.5, 75cm, 6ft or 5ft10in")


def _amount(text: str) -> float:
    if "/" not in text:
        return number(text)
    *whole, above, below = map(number, re.split("[ /]", text))
    if above >= below:
        raise ValueError(f"{text!r} is not a fraction such as 1/2 or 5 3/4")
    return sum(whole) + above / below
