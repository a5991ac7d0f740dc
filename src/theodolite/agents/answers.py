"""The answer in a model's own words. It is taken only where the model commits to one, and never guessed."""

import re
from contextlib import suppress

from theodolite.errors import InputError
from theodolite.toolkit.checking.question import Answer, Question, bare
from theodolite.toolkit.checking.units import read_quantity

_MARK = re.compile(r"\banswer\b[\s*_]*(?:is\b[\s*_]*:?|:)|<answer>|(?=\\boxed\{)", re.IGNORECASE)
_THOUGHT = re.compile(r"\A.*</think>", re.DOTALL)
_ASIDE = re.compile(r"[,;:.!] | \(| [-–—] | (?:because|since|as) ")
_ROUGHLY = re.compile(r"^(?:about|around|approximately|roughly|[~≈]) ?", re.IGNORECASE)
_DOUBT = re.compile(
    r"\b(?:I|or|perhaps|maybe|cannot|can't|unable|unknown|unclear|unsure|sorry|not sure)\b", re.IGNORECASE
)
_ASKS_A_NUMBER = re.compile(r"\bhow (?:many|far|long|tall|high|wide|deep)\b", re.IGNORECASE)
_MOST_WORDS = 4  # of a reply with no mark, to be an answer and not talk


def read_answer(question: Question, reply: str) -> Answer | None:
    """What follows the last "Answer:", or else the reply itself if it opens with nothing but an answer."""
    *before, after = _MARK.split(_THOUGHT.sub("", reply))
    lines = [line for line in map(bare, after.splitlines()) if line]
    if not lines or (not before and len(lines) > 1):
        return None
    said = _ROUGHLY.sub("", lines[0])
    head, *aside = _ASIDE.split(said, maxsplit=1)
    if re.match(r"(?:or|and)\b|\(?[A-Z]\)?(?:$|[,.)]| or | and )|\d[\d.]*(?:$|,| or )", "".join(aside)):
        head = said  # more candidates follow, not a reason
    for value in (said, head):
        with suppress(InputError):
            if question.options or read_quantity(bare(value)):
                return question.answer_from(value)
    wants_words = not (question.options or question.unit or _ASKS_A_NUMBER.search(question.stem))
    if wants_words and not _DOUBT.search(said) and (before or len(said.split()) <= _MOST_WORDS):
        return said
    return None
