"""A question with its courtesies, its unit and its sense of distance taken out, so that few forms are left."""

import re
from dataclasses import dataclass

from theodolite.agents.harnesses.offline.phrases import NotUnderstood
from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.checking.units import UNIT, Unit

_LONGEST = 600  # characters; the forms backtrack, and none is this long
_FLAGS = re.IGNORECASE | re.ASCII

_COURTESY = re.compile(
    r"^(?:(?:please|roughly|approximately|about|(?:can|could) you(?: please)?(?: tell me)?|tell me),? )+"
    r"|,? (?:please|roughly|approximately)(?=[?.! ]*$)",
    _FLAGS,
)
_UNITS = (
    (rf"(?:[?.] |, )(?:please )?(?:answer|give (?:the|your) answer|give it) in ({UNIT})(?=[?.!]|$)", ""),
    (rf",? ?\((?:measured |in units of )?(?:in )?({UNIT})\)", ""),
    (rf"(?:^|,? )(?:measured )?in ({UNIT}),?", ""),
    (rf"^how many ({UNIT})(?= (?:tall|high|long|wide)\b)", "how"),
    (rf"^how many ({UNIT})(?= (?:away|apart)\b| is .+ from )", "how far"),
    (rf"^how many ({UNIT})(?= is (?:the|this|my) room)", "what area"),
)
_MEASURING = r"(?:^|,? )\(?(?:measur(?:ed|ing) )?"
_SENSES = (
    (rf"{_MEASURING}from the (?:closest|nearest) point of each object\)?,?", "gap_m"),
    (rf"{_MEASURING}(?:at|between) (?:their|the) (?:closest|nearest) points(?! of)\)?,?", "gap_m"),
    (rf"{_MEASURING}(?:from )?edge[- ]to[- ]edge\)?,?", "gap_m"),
    (r"(?<=between) the (?:closest|nearest) points of", "gap_m"),
    (rf"{_MEASURING}from the cent(?:re|er) of each object\)?,?", "centre_m"),
    (rf"{_MEASURING}(?:from )?cent(?:re|er)[- ]to[- ]cent(?:re|er)\)?,?", "centre_m"),
    (rf"{_MEASURING}(?:from|between) (?:their|the) cent(?:re|er)s(?! of)\)?,?", "centre_m"),
    (r"(?:(?<=between)|(?<=apart are)) the cent(?:re|er)s of", "centre_m"),
)


@dataclass(frozen=True)
class Request:
    text: str
    options: dict[str, str]
    unit: Unit | None
    sense: str | None  # the field of `distance` that was asked for

    @classmethod
    def of(cls, question: Question) -> "Request":
        if len(question.stem) > _LONGEST:
            raise NotUnderstood("It is longer than any form that it knows.")
        text = re.sub(r"\b(what|where|which)'s\b", r"\1 is", question.stem, flags=_FLAGS)
        text = re.sub(r"\bi'm\b", "I am", _COURTESY.sub("", text), flags=_FLAGS)
        units, senses = set(), set()
        for pattern, replacement in _UNITS:
            units |= {Unit.named(name) for name in re.findall(pattern, text, _FLAGS)}
            text = re.sub(pattern, replacement, text, flags=_FLAGS).strip()
        for pattern, sense in _SENSES:
            text, found = re.subn(pattern, "", text, flags=_FLAGS)
            senses |= {sense} if found else set()
        if len(units) > 1 or len(senses) > 1:
            raise NotUnderstood("It asks for the answer in two ways.")
        return cls(text.strip(" ?.!:,"), question.options, next(iter(units), None), next(iter(senses), None))
