import pytest
from agents.fakes import FakeToolkit

from theodolite.agents.episode import Settings, ask
from theodolite.errors import EvidenceError, InputError, TheoError

STANDING = "Standing at the sofa facing the tv, "

NOT_UNDERSTOOD = [
    "What colour is the sofa?",
    "How tall is the red chair?",
    "How tall is the dark-blue chair?",
    "How tall is the chair by the window?",
    "How tall is the tallest chair?",
    "How tall is the other chair?",
    "How tall is my chair?",
    "How tall is Anna's chair?",
    "How tall is chair 2?",
    "How tall is it?",
    "How tall is the lamp without its shade?",
    "How tall is the lamp in feet and inches?",
    "How tall is the lamp in cubits?",
    "How tall is the lamp in square metres?",
    "How tall is the lamp (in cm)? Answer in feet.",
    "How tall is the lamp, centre to centre?",
    "How tall is the lamp? How wide is the sofa?",
    "How tall are the lamp and the sofa?",
    "How tall is the lamp? A. 1 m B. 2 m C. none of these",
    "How tall is the lamp? A. 10 degrees B. 20 degrees",
    "How tall is the lamp? A. 1 m",
    "How tall is --scene?",
    "How high is the seat of the chair?",
    "How high is the chair seat?",
    "How high is the tv off the floor?",
    "How high is the tv above the table?",
    "How far is the sofa?",
    "How far is the sofa from me?",
    "How far is the sofa from the camera?",
    "How far is the tv from the floor?",
    "How far is the sofa from the sofa?",
    "How far is the sofa from the tv horizontally?",
    "How far is the sofa from the tv if I walk round the table?",
    "How far is the sofa from the tv and the lamp?",
    "How far is the sofa from the second nearest chair?",
    "How far is the sofa from the farthest chair?",
    "How far is the nearest sofa from the nearest chair?",
    "How far is the centre of the sofa from the tv?",
    "What is the gap between the sofa and the tv, centre to centre?",
    "How many red chairs are there?",
    "How many chairs are at the table?",
    "How many chairs are in the kitchen?",
    "How many chairs are not in this room?",
    "How many chairs are broken?",
    "How many chairs can fit in this room?",
    "How many chairs and tables are there?",
    "How many legs does the table have?",
    "How many objects are there?",
    "How many metres?",
    "How many chairs are there in cm?",
    "How big is the room in metres?",
    "How big is the room without the kitchen?",
    "Is there no chair?",
    "Which is nearest to the tv?",
    "Which is nearest, the sofa, the tv or the lamp?",
    "Which is nearest to the sofa, the tv and the lamp?",
    "Which is taller, the sofa and the tv or the lamp?",
    "How big is the kitchen?",
    STANDING + "where is the lamp on?",
    "Which is second nearest to the tv, the sofa, the lamp or the table?",
    "Which is not the closest to the tv, the sofa or the lamp?",
    "Which is closer to the tv, the sofa or the lamp? A. sofa B. neither",
    "Which is closer to the tv, the sofa or the lamp? A. sofa B. table",
    "Which is bigger, the sofa or the table?",
    "Is the lamp left of the sofa?",
    "Standing at the sofa, where is the lamp?",
    "Standing behind the sofa facing the tv, where is the lamp?",
    "Standing at the sofa facing away from the tv, where is the lamp?",
    "Standing at the sofa facing north, where is the lamp?",
    "Standing at the sofa facing the tv, then turning left, where is the lamp?",
    STANDING + "is the lamp to the left or the right of the table?",
    STANDING + "is the lamp not on my left?",
    STANDING + "is the lamp behind the tv?",
    STANDING + "where is the lamp? A. north B. south",
    STANDING + "is the lamp to my left, right, or back? An object is to my back if I turn 90 degrees.",
    "Which appears last, the sofa or the lamp?",
    "In what order do the sofa and the tv appear? A. sofa, tv B. tv, lamp",
    "How far is " + "the sofa from " * 500 + "the tv?",
]


@pytest.mark.parametrize("question", NOT_UNDERSTOOD, ids=lambda question: question[:80])
def test_refuses_before_any_work_what_it_did_not_understand_whole(tmp_path, question):
    toolkit = FakeToolkit(tmp_path)
    with pytest.raises(InputError) as refusal:
        ask(question, toolkit, Settings(), tmp_path / "run", recon=["recon", "scan"])
    assert refusal.value.code == "not_understood"
    assert all(way in refusal.value.hint for way in ("--model", "--base-url", "THEO_API_KEY"))
    assert toolkit.calls == []
    assert not (tmp_path / "run").exists()


CUT_OFF = {"at_least": ["height_m"]}


@pytest.mark.parametrize(
    ("question", "changes", "told"),
    [
        ("How tall is the lamp?", {"lamp": CUT_OFF}, "at least 1.60 m"),
        ("How big is the lamp?", {"lamp": CUT_OFF}, "at least 1.60 m"),
        ("How big is the room?", {"room": {"at_least": ["area_m2"]}}, "at least 20.00 m²"),
        ("How high is the ceiling?", {"room": {"ceiling_m": None}}, "The room reading."),
        ("Which is taller, the lamp or the sofa?", {"sofa": CUT_OFF}, "sofa_1 was not seen whole"),
        ("Which is shorter, the lamp or the sofa?", {"sofa": CUT_OFF}, "sofa_1 was not seen whole"),
        ("Which is nearer to the tv, the lamp or the sofa?", {"lamp": {"gap_m": 2.4}}, "measure the same"),
        ("How tall is the lamp? A. 0.5 m B. 3 m", {}, "1.6 m does not single out"),
        ("How many chairs are there? A. 1 B. 2", {}, "is 3"),
        (STANDING + "where is the lamp? A. front-left B. front-right", {}, "back-left"),
        ("Which appears first, the lamp or the sofa?", {"lamp": {"first_frame": 5}}, "same frame"),
        ("In what order do the lamp and the chair appear?", {}, "The order reading."),
    ],
)
def test_gives_no_answer_that_the_reading_does_not_support(tmp_path, question, changes, told):
    toolkit = FakeToolkit(tmp_path, changes)
    with pytest.raises(EvidenceError) as refusal:
        ask(question, toolkit, Settings(), tmp_path / "run")
    assert told in refusal.value.message
    assert "answer" not in [call[0] for call in toolkit.calls]


@pytest.mark.parametrize(
    ("question", "answer"), [("How long is the lamp?", 0.4), ("Which is taller, the lamp or the sofa?", "lamp")]
)
def test_a_lower_bound_that_does_not_matter_is_no_obstacle(tmp_path, question, answer):
    assert ask(question, FakeToolkit(tmp_path, {"lamp": CUT_OFF}), Settings(), tmp_path).answer == answer


def test_a_ranking_within_the_error_comes_with_a_warning(tmp_path):
    toolkit = FakeToolkit(tmp_path, {"tv": {"plus_minus": {"gap_m": 0.2}}})
    outcome = ask("Which is nearer to the lamp, the tv or the sofa?", toolkit, Settings(), tmp_path)
    assert outcome.answer == "sofa"
    assert "less than the error" in outcome.warnings[0]


def test_the_toolkits_errors_come_through(tmp_path):
    with pytest.raises(InputError, match="There is no gizmo"):
        ask("How tall is the gizmo?", FakeToolkit(tmp_path), Settings(), tmp_path)


def test_an_objection_is_never_overridden(tmp_path):
    toolkit = FakeToolkit(tmp_path, failures={"answer": [EvidenceError("objection", "The reading says 2.")]})
    with pytest.raises(EvidenceError, match="The reading says 2"):
        ask("How tall is the lamp?", toolkit, Settings(), tmp_path)


def test_the_answer_stands_without_its_map(tmp_path):
    toolkit = FakeToolkit(tmp_path, failures={"bev": [TheoError("system", "No space.")]})
    outcome = ask("How tall is the lamp?", toolkit, Settings(), tmp_path)
    assert (outcome.answer, outcome.images) == (1.6, [])
    assert "No space." in outcome.warnings[0]
