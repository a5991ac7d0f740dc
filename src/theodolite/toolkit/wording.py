"""Small parts of sentences."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from shlex import quote

__all__ = ["capital", "counted", "frame_ranges", "listed", "quote", "turned", "with_article"]


def listed(words: Iterable[str], last: str = "and", most: int = 40) -> str:
    items = list(words)
    if len(items) > most:
        items[most:] = [f"{len(items) - most} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def capital(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def turned(degrees: float) -> str:
    return f"turned {abs(degrees):g}° {'left' if degrees < 0 else 'right'}"


def frame_ranges(frames: Sequence[int]) -> str:
    """As in "f0-3, f7"."""
    runs = [
        [frame for _, frame in run] for _, run in groupby(enumerate(sorted(frames)), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(f"f{run[0]}" if len(run) == 1 else f"f{run[0]}-{run[-1]}" for run in runs) or "no frame"
