"""A question's lettered options and its unit, and an answer put into the form that they ask for."""

import re
from dataclasses import dataclass
from string import ascii_uppercase

from theodolite.errors import InputError
from theodolite.toolkit.grammar import METRES_PER_UNIT, NUMBER

Answer = int | float | str

_LENGTH = "|".join(sorted(METRES_PER_UNIT, key=len, reverse=True))
UNIT = rf"(?:(?:square |sq\.? ?)(?:{_LENGTH})|(?:{_LENGTH})(?:\^?2|²| squared)?)(?!\w)"

# Sentences that benchmarks put round a question. They change nothing about what is asked.
_FRAMING = re.compile(
    r"these are frames of a video\.|(?:please )?answer (?:"
    r"with the option's letter(?: from the given choices)?(?: directly)?"
    r"|with (?:only |just )?(?:a|the|one) (?:single )?(?:letter|number)(?: only)?"
    r"|the question using a single word or phrase)(?:\.|\s*$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Unit:
    metres: float = 1.0  # of one side, if it is square
    power: int = 1

    @classmethod
    def named(cls, text: str) -> "Unit":
        """From words that match UNIT."""
        side = re.sub(r"^(?:square |sq\.? ?)|(?:\^?2|²| squared)$", "", text.lower())
        return cls(METRES_PER_UNIT[side], 1 if side == text.lower() else 2)

    @property
    def size(self) -> float:
        return self.metres**self.power

    def __str__(self) -> str:
        symbol = next(name for name, metres in METRES_PER_UNIT.items() if metres == self.metres)
        return symbol + "²" * (self.power == 2)


@dataclass(frozen=True)
class Question:
    text: str  # as given
    stem: str  # on one line, without the options
    options: dict[str, str]  # by capital letter

    @classmethod
    def read(cls, text: str) -> "Question":
        text = text.encode(errors="replace").decode().strip()
        if not text:
            raise InputError("bad_arguments", "The question is empty.", 'theo ask "How far is the sofa from the TV?"')
        line = " ".join(text.replace("’", "'").split())
        return cls(text, *_split_options(_FRAMING.sub("", line).strip()))

    @property
    def unit(self) -> Unit | None:
        """The unit that the answer is asked in, if the question names one."""
        named = re.findall(rf"\b(?:in|how many) ({UNIT})", self.stem, re.IGNORECASE | re.ASCII)
        return Unit.named(named[-1]) if named else None

    def answer_from(self, value: str) -> Answer:
        """An option's letter if there are options; else a bare number in the unit asked; else the words."""
        text = " ".join(value.split()).removesuffix(".")
        if not text:
            raise InputError("bad_answer", "The answer is empty.", "Answer with a number, a letter or a few words.")
        if self.options:
            return self._letter(text)
        if not (quantity := read_quantity(text)):
            return text
        number, given = quantity
        if given:
            asked = self.unit or Unit(power=given.power)
            if asked.power != given.power:
                raise InputError("bad_answer", f"The question asks for {asked}, not {given}.", f"Answer in {asked}.")
            number = float(f"{number * given.size / asked.size:.6g}")
        return int(number) if number.is_integer() else number

    def _letter(self, text: str) -> str:
        if text.upper() in self.options:
            return text.upper()
        for letter, words in self.options.items():
            said = re.escape(words)
            if re.fullmatch(rf"{said}|(?:option )?\(?{letter}\)?[.:]?(?: {said})?", text, re.IGNORECASE):
                return letter
        message = f"{text!r} is not one of the options."
        raise InputError("bad_answer", message, f"Answer with one letter: {', '.join(self.options)}.")


def read_quantity(text: str) -> tuple[float, Unit | None] | None:
    """The number and unit of `2.4`, `75 cm` or `12 sq ft`; None for any other text."""
    match = re.fullmatch(rf"({NUMBER}) ?(?:({UNIT})|°|deg|degrees|s|seconds)?", text, re.IGNORECASE | re.ASCII)
    if not match or len(match[1]) > 30:
        return None
    return float(match[1]), Unit.named(match[2]) if match[2] else None


def _split_options(line: str) -> tuple[str, dict[str, str]]:
    """Options are marked `A.`, `A)`, `(A)` or `A:`, two or more, in the alphabet's order and in one style."""
    for style in (r"\({}\) ?", r"{}\) ?", r"{}\. ", r"{}: "):
        for letters in (ascii_uppercase, ascii_uppercase.lower()):
            marks: list[re.Match[str]] = []
            for letter in letters:
                pattern = re.compile(r"(?<=[\s?:,;])" + style.format(letter))
                if not (mark := pattern.search(line, marks[-1].end() if marks else 0)):
                    break
                marks.append(mark)
            if len(marks) < 2:
                continue
            ends = [mark.start() for mark in marks[1:]] + [len(line)]
            texts = (
                re.sub(r"(?: or)?[\s,;.?]*$", "", line[m.end() : e].strip()) for m, e in zip(marks, ends, strict=True)
            )
            stem = re.sub(r"\b(?:options|choices):?$", "", line[: marks[0].start()].strip(), flags=re.IGNORECASE)
            return stem.strip(), dict(zip(ascii_uppercase, texts, strict=False))
    return line, {}
