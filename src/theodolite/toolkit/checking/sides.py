"""Words for directions, and which of several an angle supports."""

import re
from collections.abc import Collection

from theodolite.geometry.bearings import SECTORS, wrap_deg
from theodolite.toolkit.grammar import COMPASS

ANGLES = {word: 45.0 * sector for words in (SECTORS, COMPASS) for sector, word in enumerate(words)}
LEAST_DOUBT_DEG = 3.0  # people do not agree more closely than this on where a boundary lies

_SYNONYMS = dict.fromkeys(("behind", "rear", "backward", "backwards"), "back")
_SYNONYMS |= dict.fromkeys(("ahead", "forward", "forwards"), "front")
_FILLERS = {"to", "on", "in", "at", "of", "the", "my", "your", "me", "you", "side", "hand", "and"}
_FILLERS |= {"directly", "diagonally", "straight"}
# Sets of words that share the whole circle between them, each taking the angles nearest to it.
_SCHEMES = (
    {"left", "right"},
    {"front", "back"},
    {"left", "right", "back"},
    *(set(words[start::step]) for words in (SECTORS, COMPASS) for start, step in ((0, 1), (0, 2), (1, 2))),
)


def read_side(text: str) -> str | None:
    """`to my rear left` is `back-left`. None if the text says anything more."""
    words = [_SYNONYMS.get(word, word) for word in re.split(r"[ -]+", text.lower().strip()) if word not in _FILLERS]
    side = "-".join(sorted(words, key=lambda word: word in ("left", "right")))
    return side if side in (*SECTORS, "above", "below") else None


def read_compass(text: str) -> str | None:
    letters = re.sub(r"^(?:to |towards? )?(?:the )?|[ -]", "", text.lower())
    return next((word for word in COMPASS if word.replace("-", "") == letters), None)


def off_deg(angle: float, word: str) -> float:
    return abs(wrap_deg(angle - ANGLES[word]))


def rules_out(angle: float, doubt: float, word: str, offered: Collection[str]) -> bool:
    """Whether the word is wrong wherever in its interval the angle lies."""
    doubt, off = max(doubt, LEAST_DOUBT_DEG), off_deg(angle, word)
    if len(offered) < 2:  # alone, "left" is a half of the circle and "front-left" a quarter
        return off - doubt > (45 if "-" in word else 90)
    best = min(offered, key=lambda other: off_deg(angle, other))
    if set(offered) not in _SCHEMES and (off - doubt <= 45 or off_deg(angle, best) > 67.5):
        return False
    ends = (angle - doubt, angle + doubt)
    return doubt < 45 and all(off_deg(end, word) > min(off_deg(end, other) for other in offered) for end in ends)
