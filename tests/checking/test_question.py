import pytest

from theodolite.toolkit.checking.question import Question

CHOICE = Question.read(
    "Which?\nA. the sofa\nB. front-left\nC. 1.5 m\nD. a lamp\nYour answer can only include one of options A, B, C or D."
)


@pytest.mark.parametrize(
    ("value", "letter"),
    [
        ("Answer: **D**", "D"),
        ("The final answer is (d).", "D"),
        ("\\boxed{B}", "B"),
        ("<answer>A</answer>", "A"),
        ("Sofa", "A"),
        ("to my front left", "B"),
        ("150cm", "C"),
        ("'a lamp'", "D"),
    ],
)
def test_an_option_is_known_however_it_is_written(value, letter):
    assert CHOICE.answer_from(value) == letter


def test_lines_after_the_options_belong_to_the_question():
    question = Question.read("How far?\nA. 10\nB. 20\nThe unit is cm.")
    assert (question.options, str(question.unit)) == ({"A": "10", "B": "20"}, "cm")
