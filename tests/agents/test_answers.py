import pytest

from theodolite.agents.answers import read_answer
from theodolite.toolkit.checking.question import Question

CHOICE = "Which side? A. left B. right C. behind D. in front"
LENGTH = "How far is it?"
WORDS = "What colour is the wall?"


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        (CHOICE, "Answer: **D**", "D"),
        (CHOICE, "**Answer:** B", "B"),
        (CHOICE, "**Answer**:\n\n(c)", "C"),
        (CHOICE, " B. right", "B"),
        (CHOICE, "Left.", "A"),
        (CHOICE, "B, because a chair is in the way", "B"),
        (CHOICE, "At first the answer is A.\r\nBut no.\r\nFinal answer: B (to the right)\r\n", "B"),
        (CHOICE, "<think>Answer: A</think>\nC", "C"),
        (CHOICE, "So it is \\boxed{C}.", "C"),
        (CHOICE, "<answer>A</answer>", "A"),
        (LENGTH, "Answer: 150 cm", 1.5),
        (LENGTH, "The answer is about 2.4 m, going by r3.", 2.4),
        (LENGTH, "Answer: 0", 0),
        ("How many chairs?", "Three.", 3),
        (WORDS, "Red.", "Red"),
        (WORDS, "It is in shade.\nAnswer: dark blue, with a white stripe", "dark blue, with a white stripe"),
    ],
)
def test_an_answer_is_read_where_the_model_commits_to_one(question, reply, answer):
    assert read_answer(Question.read(question), reply) == answer


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        (CHOICE, ""),
        (CHOICE, "Answer:"),
        (CHOICE, "A chair is in the way."),
        (CHOICE, "Answer: A or B"),
        (CHOICE, "Answer: A, B"),
        (CHOICE, "Answer: A, or perhaps B"),
        (CHOICE, "A. left\nB. right"),
        (CHOICE, "A. right"),
        (CHOICE, "Answer: E"),
        (CHOICE, "<think>Perhaps the answer is A"),
        (LENGTH, "Perhaps 3 or 4."),
        (LENGTH, "Answer: 2 - 3 m"),
        (LENGTH, "Answer: not far"),
        (LENGTH, "Answer: 3 m2 or so"),
        (LENGTH, "1. First find the sofa."),
        ("What is the length of the sofa?", "Done."),
        (WORDS, "I cannot tell."),
        (WORDS, "Let me look at the next frame."),
    ],
)
def test_none_is_guessed(question, reply):
    assert read_answer(Question.read(question), reply) is None
