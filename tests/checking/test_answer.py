import json

import pytest
from checking.episodes import outcome

from theodolite.errors import InputError
from theodolite.toolkit.session import Objection

GAP = "Measuring from the closest point of each object, what is the distance between the sofa and the TV (in meters)?"
TO_TV = "distance --a sofa --b tv"  # a gap of 2.41 m; centres 3.15 m apart
SIDE = (
    "If I am standing by the sofa and facing the tv, is the lamp to my left, right, or back? A. back B. right C. left"
)
FACING_TV = "side --at sofa --facing tv --of lamp"


def test_it_objects_once_and_the_journal_records_it(scene):
    scene.question(SIDE)
    reading = scene.run(FACING_TV)
    with pytest.raises(Objection) as raised:
        scene.answer("B")
    assert (raised.value.code, raised.value.exit_code) == ("objection", 3)
    assert "supports C (left)" in raised.value.message
    assert raised.value.hint.startswith(f"theo answer C --from {reading.id}\n")
    assert json.loads((scene.folder / "journal.jsonl").read_text().splitlines()[-1])["error"]["code"] == "objection"
    again = scene.answer("Answer: **right**")
    assert again.rows == [{"answer": "B", "check": "insisted", "from": [], "override": None}]
    assert reading.id in again.warnings[0]


def test_a_reason_overrides_at_once(scene):
    scene.run(TO_TV)
    assert "a reflection" in scene.answer(9, override="a reflection").warnings[0]
    with pytest.raises(InputError, match="reason"):
        scene.answer(9, override=" ")


def test_an_objection_does_not_carry_over_to_the_next_question(scene):
    for _ in range(2):
        assert "supports C" in outcome(scene, SIDE, FACING_TV, "B")


def test_an_answered_question_does_not_bind_the_next_answer(scene):
    assert outcome(scene, SIDE, FACING_TV, "C") == "agrees"
    assert outcome(scene, None, "", "blue") == "unchecked"
    assert outcome(scene, None, TO_TV, "2.4") == "agrees"


def test_a_reading_from_before_the_question_counts_only_if_cited(scene):
    earlier = scene.run(TO_TV)
    assert outcome(scene, GAP, "", "9") == "unchecked"
    with pytest.raises(Objection):
        scene.answer(8, from_=f"[{earlier.id}]")


@pytest.mark.parametrize(("value", "cited", "code"), [("D", [], "bad_answer"), ("C", ["r99"], "unknown_reading")])
def test_bad_input_is_refused(scene, value, cited, code):
    scene.question(SIDE)
    with pytest.raises(InputError) as raised:
        scene.answer(value, from_=cited)
    assert raised.value.code == code


def test_a_flipped_turn_in_the_call(scene):
    question = (
        "I stand at the sofa facing the TV, then turn 90 degrees to the left. Where is the door? A. left B. right"
    )
    told = outcome(scene, question, "side --at sofa --facing tv --turn 90 --of door", "B")
    assert "not the observer in the question" in told
    assert "supports A (left)" in told
    assert outcome(scene, question, "side --at sofa --facing tv --turn 90 --of door", "A") == "agrees"
    assert outcome(scene, question, "side --at sofa --facing tv --turn -90 --of door", "A") == "agrees"


def test_a_flipped_turn_of_a_route(scene):
    question = (
        "You are a robot beginning at the sofa facing the tv. You will perform the following actions (choose either "
        "'turn back,' 'turn left,' or 'turn right.'): 1. Go forward until the TV 2. [please fill in] 3. Go forward "
        "until the table 4. [please fill in] 5. Go forward until the door.\n"
        "A. Turn Left, Turn Right\nB. Turn Right, Turn Right\nC. Turn Right, Turn Left"
    )
    call = "route --at sofa --facing tv --via tv table door"
    for wrong in "AC":
        assert "supports B" in outcome(scene, question, call, wrong)
    assert outcome(scene, question, call, "B") == "agrees"
    assert outcome(scene, question, call.replace("--facing", "--back"), "A", cite=True) == "unchecked"
    assert "supports right" in outcome(scene, None, "route --at sofa --facing tv --via table", "turn left")


def test_own_height_given_for_height_above_the_floor(scene):
    for call in ("elevation --of tv", "size --of tv"):
        told = outcome(scene, "How high is the top of the TV above the floor, in cm?", call, "70")
        assert "matches its own height" in told
        assert "supports 170." in told
    assert "supports 0.7." in outcome(scene, "How tall is the TV?", "elevation --of tv", "1.7")


def test_centre_distance_given_for_the_gap_and_the_reverse(scene):
    assert "matches the distance between their centres" in outcome(scene, GAP, TO_TV, "3.15")
    assert "supports 3.15." in outcome(scene, "How far is the sofa from the TV, centre to centre?", TO_TV, "2.4")
    for value in ("2.4", "3.15"):
        assert outcome(scene, "How far is the sofa from the TV?", TO_TV, value) == "agrees"


def test_a_right_reading_dropped_after_a_second_look(scene):
    for second_look in ("list-instance", "side --at tv --facing sofa --of lamp", "size --of lamp"):
        assert "supports C" in outcome(scene, SIDE, f"{FACING_TV}; {second_look}", "B")


def test_a_correction_of_the_scene_retires_the_readings_that_it_touches(scene):
    question = "How many chairs are there?"
    assert "supports 2" in outcome(scene, question, "count --of chair; drop --instance door", "1")
    assert outcome(scene, question, "count --of chair; drop --instance chair_2", "1", cite=True) == "unchecked"
    assert "supports 1" in outcome(scene, question, "count --of chair", "two")


@pytest.mark.parametrize("value", ["2.4", "2.41 m", "241cm", "about 2,400 mm", "7.9 ft", "7 ft 11 in", "95 inches"])
def test_a_length_agrees_in_any_unit(scene, value):
    assert outcome(scene, None, TO_TV, value) == "agrees"
    assert outcome(scene, GAP, TO_TV, value) == "agrees"


NEAREST = "Which of these objects (table, lamp, door) is the closest to the sofa? A. door B. lamp C. table"
COMPASS = (
    "The TV is north of the sofa. In which direction is the table relative to the sofa? A: Northeast, B: Southwest"
)
NORTH = "compass --start sofa --end tv --orientation north --query "
AXES = (
    "Standing at the sofa and facing the TV, where is the lamp?\nA. right, , behind\nB. left, above, behind\nPick one."
)


@pytest.mark.parametrize(
    ("question", "calls", "right", "wrong", "supports"),
    [
        ("How far is the couch from the television (ft)?", TO_TV, "7.9", "2.4", "7.9"),
        ("How long is the table in cm?", "size --of table", "150", "1.5", "150"),
        ("How long is the table? A. 80 cm B. 1.4 m C. 2 m", "size --of table", "140 cm", "A", "B"),
        ("How big is the room in square feet?", "room", "540", "50", "538"),
        ("How big is the room?", "room", "538 sq ft", "30 m²", "50"),
        (NEAREST, "distance --a sofa --b table lamp door", "B", "A", "B (lamp)"),
        (NEAREST, "distance --a sofa --b table; distance --a sofa --b lamp; distance --a sofa --b door", "B", "C", "B"),
        ("Which is taller, the lamp or the TV?", "size --of lamp tv", "the lamp", "TV", "lamp_1"),
        ("Is the lamp taller than the TV?", "size --of lamp tv", "Yes", "no", "yes"),
        ("Standing at the sofa facing the TV, is the lamp to my right?", FACING_TV, "no", "yes", "no"),
        ("Standing at the sofa facing the TV, where is the lamp?", FACING_TV, "left", "front-left", "back-left"),
        (SIDE, "add-instance --name me --at sofa --facing tv; side --observer me --of lamp", "C", "A", "C"),
        (SIDE.replace("facing", "with my back to"), "side --at sofa --back tv --of lamp", "B", "C", "B"),
        (AXES, FACING_TV, "B", "A", "B"),
        (
            "Standing at the sofa facing the TV, what is behind me? A. table B. door",
            "side --at sofa --facing tv --of table door",
            "B",
            "A",
            "B",
        ),
        (COMPASS, NORTH + "'sofa->table'", "A", "B", "A"),
        (COMPASS, NORTH + "'table->sofa'", "A", "B", "A"),
        (None, TO_TV, "241", "5", "2.41"),
        (None, TO_TV, "3.15", "2.4 ft", "7.9"),
        (None, FACING_TV, "left", "to the right", "left"),
        (None, "count --of chair", "2", "3", "2"),
    ],
)
@pytest.mark.parametrize("cite", [False, True])
def test_it_tells_right_from_wrong(scene, question, calls, right, wrong, supports, cite):
    assert outcome(scene, question, calls, right, cite) == "agrees"
    assert f"supports {supports}" in outcome(scene, question, calls, wrong, cite)


@pytest.mark.parametrize(
    ("question", "calls", "value"),
    [
        (GAP, "distance --a sofa --b table", "2.4"),
        ("How much taller is the lamp than the sofa?", "size --of lamp", "0.8"),
        ("What is the difference in height between the lamp and the sofa?", "size --of lamp sofa", "0.3"),
        ("How high is the seat of the sofa?", "elevation --of sofa", "0.45"),
        ("How tall is the vase?", "size --of table", "0.3"),
        ("How many red chairs are there?", "count --of chair", "1"),
        ("How many chairs would fit along the sofa?", "size --of sofa; count --of chair", "4"),
        ("Suppose the sofa is moved 1 m back. How far is the sofa from the TV?", TO_TV, "4.4"),
        ("How far would I walk from the sofa to the TV?", TO_TV, "5"),
        (NEAREST.replace("the closest", "the second closest"), "distance --a sofa --b table lamp door", "C"),
        ("Which is closest to the sofa? A. chair B. door", "distance --a sofa --b chair_2 door", "A"),
        (SIDE.replace("is the lamp", "is the lamp not"), FACING_TV, "B"),
        (
            "At the sofa facing the TV, I walk on past it. Where is the table?",
            "side --at sofa --facing tv --of table",
            "back",
        ),
        (
            "Standing at the sofa facing the TV, is the TV left or right of the table?",
            "side --at sofa --facing tv --of tv",
            "left",
        ),
        ("What colour is the sofa?", "size --of sofa", "blue"),
        (None, TO_TV, "B"),
    ],
)
@pytest.mark.parametrize("cite", [False, True])
def test_it_is_silent_where_no_reading_clearly_bears(scene, question, calls, value, cite):
    assert outcome(scene, question, calls, value, cite) == "unchecked"


def test_with_no_question_only_the_last_reading_or_a_cited_one_objects(scene):
    assert outcome(scene, None, f"{TO_TV}; {FACING_TV}", "7") == "unchecked"
    assert "not borne out" in outcome(scene, None, f"{TO_TV}; {FACING_TV}", "7", cite=True)


@pytest.mark.parametrize("line", ["answer 241 cm --from r2", "answer --from r2 241 cm", "answer --from r1,r2 2.41"])
def test_the_value_needs_no_quotes_and_may_follow_the_citations(scene, line):
    scene.run(TO_TV)
    (row,) = scene.run(line).rows
    assert (row["answer"], row["check"], row["from"][-1]) == (2.41, "agrees", "r2")


def test_a_phrase_that_picks_one_instance_is_checked_only_against_a_cited_reading(scene):
    question, call = "How far is the chair by the table from the TV?", "distance --a chair_1 --b tv"
    assert outcome(scene, question, "distance --a table --b tv", "9") == "unchecked"
    assert outcome(scene, question, call, "9") == "unchecked"
    assert "not borne out" in outcome(scene, question, call, "9", cite=True)


def test_either_of_two_instances_may_be_meant(scene):
    calls = "distance --a chair_1 --b table; distance --a chair_2 --b table"
    assert outcome(scene, "How far is the chair from the table?", calls, "0.2") == "agrees"


def test_with_no_question_a_sum_or_a_difference_agrees(scene):
    assert outcome(scene, None, "size --of door; size --of table", "1.28") == "agrees"


def test_a_close_call_allows_both_sides(scene):
    for value in ("left", "right"):
        assert outcome(scene, None, "side --at sofa --facing tv --turn 2 --of tv", value) == "agrees"
