"""One answer against its key, from 0 to 1. None means that the answer cannot be read as what was asked for."""

import re
from collections.abc import Callable

import numpy as np

from theodolite.agents.answers import read_answer
from theodolite.perception.segment.vocabulary import plain
from theodolite.toolkit.checking.question import Question, bare
from theodolite.toolkit.checking.sides import read_side
from theodolite.toolkit.checking.units import read_count
from theodolite.toolkit.lengths import NUMBER

# In floating point, as the official scorers have them: those for 45% and 20% fall just short of their names.
_TOLERANCES = 1 - np.linspace(0.5, 0.95, 10)

_AXES = (
    ("move_right", "move_left"),
    ("move_up", "move_down"),
    ("move_forward", "move_backward"),
    ("rotate_right", "rotate_left"),
    ("rotate_up", "rotate_down"),
)
_FIELD = re.compile(rf"(move|rotate|turn)_([a-z]+) ?: ?({NUMBER})")


def relative_accuracy(given: float, truth: float) -> float:
    """The share of ten tolerances that the error keeps within. Where the truth is 0, the error is absolute."""
    return float(np.mean(abs(given - truth) / (abs(truth) or 1) <= _TOLERANCES))


def _choice(question: Question, given: str, key: str) -> float | None:
    letter = str(read_answer(question, f"Answer: {given}") or bare(given)).upper()
    return float(letter == key.strip().upper()) if len(letter) == 1 and letter.isalpha() else None


def _mra(question: Question, given: str, key: str) -> float | None:
    number = read_answer(question, f"Answer: {given}")
    if not isinstance(number, int | float) and (counted := re.fullmatch(r"(\w+) ([a-z ]+)", bare(given).lower())):
        names_the_thing = counted[2].removesuffix("s") in question.stem.lower()  # as in "3 chairs"
        number = read_count(counted[1]) if names_the_thing else None
    return relative_accuracy(number, float(key)) if isinstance(number, int | float) else None


def _words(question: Question, given: str, key: str) -> float | None:
    meanings = {read_side(bare(text)) or plain(bare(text)) for text in (given, key)}
    return float(len(meanings) == 1)


def _view_change(question: Question, given: str, key: str) -> float | None:
    """SPAR's own scorer has its arguments swapped, and so divides each error by the answer."""
    pairs = _paired_axes(given, key)
    return float(np.mean([relative_accuracy(truth, said) for said, truth in pairs])) if pairs else None


def view_change_by_truth(given: str, key: str) -> float:
    """As VLMEvalKit and S-Agent 2.0 score it."""
    return float(np.mean([relative_accuracy(*pair) for pair in _paired_axes(given, key)] or [0]))


def _paired_axes(given: str, key: str) -> list[tuple[float, float]]:
    return list(zip(_signed_axes(given), _signed_axes(key), strict=False))


def _signed_axes(text: str) -> list[float]:
    """Empty unless the text is a list of known fields, each given once. An axis that is left out is 0."""
    parts = [_FIELD.fullmatch(part.strip()) for part in bare(text).lower().split(",")]
    fields = {
        f"{part[1].replace('turn', 'rotate')}_{'backward' if part[2] == 'back' else part[2]}": float(part[3])
        for part in filter(None, parts)
    }
    if len(fields) < len(parts) or not fields.keys() <= {name for axis in _AXES for name in axis}:
        return []
    return [fields.get(positive, 0) - fields.get(negative, 0) for positive, negative in _AXES]


METRICS: dict[str, Callable[[Question, str, str], float | None]] = {
    "choice": _choice,
    "mra": _mra,
    "words": _words,
    "view-change": _view_change,
}
