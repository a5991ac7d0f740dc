"""A question's lettered options and its unit, and an answer put into the form that they ask for."""

import re
from dataclasses import dataclass
from string import ascii_uppercase

from theodolite import limits
from theodolite.errors import InputError
from theodolite.perception.segment.vocabulary import plain
from theodolite.toolkit.checking.sides import read_side
from theodolite.toolkit.checking.units import UNIT, Unit, read_quantity

Answer = int | float | str

# Sentences that benchmarks put round a question. They change nothing about what is asked.
_FRAMING = re.compile(
    r"these are frames of a video\.|(?:please )?answer (?:"
    r"with the option's letter(?: from the given choices)?(?: directly)?"
    r"|with (?:only |just )?(?:a|the|one) (?:single )?(?:letter|number)(?: only)?"
    r"|the question using a single word or phrase)(?:\.|\s*$)"
    r"|your answer can only include one of (?:the )?options [a-z, ]{1,40}\.",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"^(?:(?:the |my )?(?:final |correct )?(?:answer|option) ?(?:is\b:?|:) ?)+", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    text: str  # as given
    stem: str  # on one line, without the options
    options: dict[str, str]  # by capital letter

    @classmethod
    def read(cls, text: str) -> "Question":
        limits.CHARACTERS.check(len(text), "The question")
        text = text.encode(errors="replace").decode().strip()
        if not text:
            raise InputError("bad_arguments", "The question is empty.", 'theo ask "How far is the sofa from the TV?"')
        # Lines that follow options set one to a line belong to the question, not to the last option.
        lines = text.replace("’", "'").splitlines()
        marked = [i for i, line in enumerate(lines) if re.match(r"\s*\(?[A-Za-z][.:)] ", line)]
        end = marked[-1] + 1 if len(marked) > 1 else len(lines)
        body, rest = (_FRAMING.sub("", " ".join(" ".join(part).split())).strip() for part in (lines[:end], lines[end:]))
        stem, options = _split_options(body)
        return cls(text, f"{stem} {rest}".strip(), options)

    @property
    def unit(self) -> Unit | None:
        """The unit that the answer is asked in, if the question names one."""
        lead = r"(?:\b(?:in|how many|units? (?:is|are|of)) |\((?=[^()]{1,20}\))(?!in ))"
        named = re.findall(rf"{lead}({UNIT})", self.stem, re.IGNORECASE | re.ASCII)
        return Unit.named(named[-1]) if named else None

    def answer_from(self, value: str) -> Answer:
        """An option's letter if there are options; else a bare number in the unit asked; else the words."""
        text = bare(value)
        if not text:
            raise InputError("bad_answer", "The answer is empty.", "Answer with a number, a letter or a few words.")
        if self.options:
            return self._letter(text)
        if not (quantity := read_quantity(text) or (self.unit and read_quantity(f"{text} {self.unit}"))):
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
            if re.fullmatch(rf"{said}|(?:option )?\(?{letter}\)?[.:]?(?: \(?{said}\)?)?", text, re.IGNORECASE):
                return letter
        alike = [letter for letter, words in self.options.items() if self._meaning(words) == self._meaning(text)]
        if len(alike) == 1:
            return alike[0]
        message = f"{text!r} is not one of the options."
        raise InputError("bad_answer", message, f"Answer with one letter: {', '.join(self.options)}.")

    def _meaning(self, text: str) -> object:
        if not (quantity := read_quantity(text)):
            return read_side(text) or plain(text)
        unit = quantity[1] or self.unit or Unit()
        return round(quantity[0] * unit.size, 6), unit.power


def bare(value: str) -> str:
    """The answer without what models put round it, as in "Answer: **D**"."""
    text = re.sub(r"\\boxed\{([^{}]*)\}", r"\1", value.encode(errors="replace").decode())
    text = " ".join(re.sub(r"</?answer>|[*`$]", "", text).split())
    text = _LEAD_IN.sub("", text).removesuffix(".")
    return text[1:-1] if len(text) > 2 and text[0] + text[-1] in ('""', "''", "“”", "‘’") else text


def _split_options(line: str) -> tuple[str, dict[str, str]]:
    """Options are marked `A.`, `A)`, `(A)` or `A:`, two or more, in the alphabet's order and in one style."""
    stem, heading, rest = line.rpartition(" Options: ")
    if heading and (found := _split_options(f" {rest}"))[1] and not found[0]:  # a "point A." before it is no option
        return stem, found[1]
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
