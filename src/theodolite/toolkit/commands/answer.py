"""`question` and `answer`: the two ends of an episode in the journal."""

from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session


def question(session: Session, text: str) -> Reading:
    asked = Question.read(text)
    return Reading("The question is open.", reference="the question", about={"text": asked.text})


def answer(session: Session, value: str, from_: list[str], override: str | None) -> Reading:
    return Reading(f"The answer is {value}.", [{"answer": value}], "the question")
