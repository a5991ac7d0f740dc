"""An answer with all that it is judged by, and what a judge makes of it."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass

from theodolite.errors import TheoError
from theodolite.toolkit.calls import parse
from theodolite.toolkit.checking.mentions import Mentions
from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.checking.record import Fact, Record
from theodolite.toolkit.session import Session
from theodolite.toolkit.table import COMMANDS


@dataclass(frozen=True)
class Verdict:
    """From a fact that bears on the question. With no `against`, the fact allows the answer."""

    fact: Fact
    against: str = ""  # what the fact says, as a sentence
    supports: str = ""  # the option's letter or the value to give instead, if it singles one out
    hint: str = ""  # the next call, if that is not simply to give that answer


@dataclass(frozen=True)
class Case:
    session: Session
    record: Record
    said: str  # the answer in words: an option's text, not its letter
    asked: Mentions  # empty if no question is open

    @property
    def question(self) -> Question | None:
        return self.record.question

    @property
    def options(self) -> dict[str, str]:
        return self.question.options if self.question else {}

    def facts(self, *commands: str) -> list[Fact]:
        return [fact for fact in self.record.facts if fact.command in commands]

    def letter_of(self, fits: Callable[[str], bool], otherwise: str = "") -> str:
        """The one option whose text fits; `otherwise` if there are no options."""
        letters = [letter for letter, text in self.options.items() if fits(text)]
        return otherwise if not self.options else letters[0] if len(letters) == 1 else ""

    def yes_or_no(self, fact: Fact, truth: bool | None, sentence: str) -> Verdict:
        """For an answer of yes or no. A truth of None is too close to call."""
        word = "yes" if truth else "no"
        if truth is None or self.said.lower() == word:
            return Verdict(fact)
        return Verdict(fact, sentence, self.letter_of(lambda text: text.lower() == word, word))

    def measure(self, argv: list[str], instead_of: Fact) -> Fact | None:
        """The readout that should have been made. It takes exact names, so it starts no search and changes nothing."""
        scratch = Session(self.session.scene, self.session.cwd, self.session.progress)
        try:
            call = parse(argv, COMMANDS)
            reading = call.command.load()(scratch, **call.arguments)
        except TheoError:
            return None
        return Fact(f"`theo {shlex.join(argv)}`", argv[0], reading.rows[0], reading.about, instead_of.cited)
