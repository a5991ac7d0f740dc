"""The answer in a model's own words. It is taken only where the model commits to one, and never guessed."""

import re

from theodolite.errors import InputError
from theodolite.toolkit.checking.question import Answer, Question, bare
from theodolite.toolkit.checking.units import read_quantity

_THOUGHT = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_MARK = re.compile(r"\banswer\b[\s*_]*(?:is\b[\s*_]*:?|:)|<answer>|(?=\\boxed\{)", re.IGNORECASE)
_ASIDE = re.compile(r"[,;:.!] | \(| [-–—] | (?:because|since|as) ")
_ALTERNATIVE = re.compile(r"(?:or|and)\b|[A-Z](?:$|[,)]| or | and )")
_DOUBT = re.compile(r"\b(?:I|or|perhaps|maybe|cannot|can't|unable|unknown|unclear|unsure|sorry|not sure)\b", re.I)
_ASKS_A_NUMBER = re.compile(
    r"\bhow (?:many|far|long|tall|high|wide|deep)\b|\bwhat(?: is|'s) the (?:length|width|height|distance|area)\b", re.I
)
_NAMED_NUMBERS = re.compile(r"\w+ ?: ?[-+.\d]+(?:, ?\w+ ?: ?[-+.\d]+)+")  # as in move_left:0.4,rotate_up:10
_MOST_WORDS = 4  # of a reply with no mark, to be an answer and not talk


def read_answer(question: Question, reply: str) -> Answer | None:
    """What follows the last "Answer:", or else the reply itself if it opens with nothing but an answer."""
    *marked, after = _MARK.split(without_thought(reply))
    lines = [line for line in map(bare, after.splitlines()) if line]
    if not lines or (len(lines) > 1 and not marked):
        return None
    said = lines[0]
    if not question.options and _NAMED_NUMBERS.fullmatch(said):
        return said
    if (answer := _value(question, said)) is not None:
        return answer
    head, aside, *_ = [*_ASIDE.split(said, maxsplit=1), ""]
    # A bare "1." may be the start of a list. What follows a value must be a reason for it, not a second candidate.
    answer = _value(question, head) if marked or question.options else None
    if answer is not None and not _ALTERNATIVE.match(aside) and _value(question, aside.rstrip(")")) in (None, answer):
        return answer
    wants_words = not (question.options or question.unit or _ASKS_A_NUMBER.search(question.stem))
    return said if wants_words and not _DOUBT.search(said) and (marked or len(said.split()) <= _MOST_WORDS) else None


def without_thought(reply: str) -> str:
    return _THOUGHT.sub("", reply)


def _value(question: Question, text: str) -> Answer | None:
    """An option or a number, if the text is one and no more."""
    try:
        return question.answer_from(text) if question.options or read_quantity(bare(text)) else None
    except InputError:
        return None
