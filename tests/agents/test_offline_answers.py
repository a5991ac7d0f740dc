import pytest
from agents.fakes import FakeToolkit

from theodolite.agents.episode import Settings, ask

STANDING = "If I am standing by the sofa and facing the tv, "

# The question, the one measurement that it needs, and the answer on the fake toolkit's numbers.
CASES = [
    ("How far is the sofa from the TV?", "distance --a sofa --b TV", 2.5),
    ("how far away is a sofa from the tv", "distance --a sofa --b tv", 2.5),
    ("HOW FAR APART ARE THE SOFA AND THE TV?", "distance --a SOFA --b TV", 2.5),
    ("Roughly how far is it from chair_2 to the tv, in cm?", "distance --a chair_2 --b tv", 250),
    ("How many feet is camera:f3 from the tv?", "distance --a camera:f3 --b tv", 8.2),
    ("What’s the gap between the sofa and the tv? Answer in inches.", "distance --a sofa --b tv", 98.4),
    ("How far is the sofa from the tv, centre to centre?", "distance --a sofa --b tv", 3.1),
    ("What is the distance between the centers of the sofa and the tv?", "distance --a sofa --b tv", 3.1),
    ("How far is the centre of the sofa from the centre of the tv?", "distance --a sofa --b tv", 3.1),
    ("How far is the nearest chair from the tv?", "distance --a tv --b chair", 1),
    ("How far is the sofa from the tv? (A) 1 m (B) 240 cm (C) 4 m", "distance --a sofa --b tv", "B"),
    (
        "Measuring from the closest point of each object, what is the distance between the sofa and the tv "
        "(in meters)?",
        "distance --a sofa --b tv",
        2.5,
    ),
    ("How high is the top of the dining table?", "elevation --of dining table", 0.72),
    ("How high is the tv?", "elevation --of tv", 1.7),
    ("How tall is the tv?", "size --of tv", 0.7),
    ("What is the height of the tv?", "size --of tv", 0.7),
    ("What is the height of the tv above the floor?", "elevation --of tv", 1.7),
    ("How high is the bottom of the tv off the floor?", "elevation --of tv", 1),
    ("How high is the tv's centre?", "elevation --of tv", 1.35),
    ("How high is the table top in mm?", "elevation --of table", 720),
    ("How many centimetres tall is the floor lamp?", "size --of floor lamp", 160),
    ("How long is the sofa?", "size --of sofa", 2),
    ("How wide is the table?", "size --of table", 0.85),
    ("How wide is the TV?", "size --of TV", 1.2),
    ("How wide is the sofa?", "size --of sofa", 2),
    ("How big is the sofa in cm?", "size --of sofa", "200 x 90 x 80 cm"),
    (
        "What is the length of the longest dimension (length, width, or height) of the lamp, measured in centimeters?",
        "size --of lamp",
        160,
    ),
    ("How many chair(s) are in this room?", "count --of chair", 3),
    ("How many trash cans can you see?", "count --of trash cans", 3),
    ("Count the chairs.", "count --of chairs", 3),
    ("How many chairs are there?\nA. two\nB. 3\nC. 4", "count --of chairs", "B"),
    ("How many piano(s) are in this room?", "count --of piano", 0),
    ("Is there a piano in the room?", "count --of piano", "no"),
    ("How big is the room?", "room", 20),
    ("What is the area of this room in square feet?", "room", 215.28),
    ("How high is the ceiling?", "room", 2.6),
    ("How wide is the room?", "room", 4),
    (
        "These are frames of a video.\nWhat is the size of this room (in square meters)? \nIf multiple rooms are "
        "shown, estimate the size of the combined space.\nPlease answer the question using a single word or phrase.",
        "room",
        20,
    ),
    ("Which is closer to the table, the tv or the sofa?", "distance --a table --b tv --b sofa", "sofa"),
    ("Which is closer to the table, the tv or the sofa, centre to centre?", "distance --a table --b tv --b sofa", "tv"),
    ("Is the tv or the sofa farther from the table?", "distance --a table --b tv --b sofa", "tv"),
    ("Is the table closer to the tv or to the sofa?", "distance --a table --b tv --b sofa", "sofa"),
    ("Is the table closer to the tv than to the sofa?", "distance --a table --b tv --b sofa", "no"),
    ("Which is farthest from the table? A) the tv B) the lamp", "distance --a table --b tv --b lamp", "B"),
    ("Which chair is nearest to the tv?", "distance --a tv --b chair --each", "chair_2"),
    ("What is the nearest chair to the tv?", "distance --a tv --b chair --each", "chair_2"),
    (STANDING + "which side is the lamp on, left or right?", "side --at sofa --facing tv --of lamp", "left"),
    ("Which of the chairs is farthest from the tv?", "distance --a tv --b chairs --each", "chair_3"),
    (
        "Measuring from the closest point of each object, which of these objects (lamp, chair, sofa) is the closest "
        "to the tv?\nOptions:\nA. sofa\nB. lamp\nC. chair\nAnswer with the option's letter from the given choices "
        "directly.",
        "distance --a tv --b lamp --b chair --b sofa",
        "C",
    ),
    ("Which is taller, the tv or the sofa?", "size --of tv --of sofa", "sofa"),
    ("Which is higher, the tv or the sofa?", "elevation --of tv --of sofa", "tv"),
    ("Which of the lamp, the tv and the sofa is the shortest?", "size --of lamp --of tv --of sofa", "tv"),
    ("Is the lamp taller than the sofa? A. No B. Yes", "size --of lamp --of sofa", "B"),
    ("Standing at the sofa facing the tv, where is the lamp?", "side --at sofa --facing tv --of lamp", "back-left"),
    ("Where is the lamp if I sit on the sofa and face the tv?", "side --at sofa --facing tv --of lamp", "back-left"),
    ("I'm at the sofa with my back to the tv. Where's the lamp?", "side --at sofa --back tv --of lamp", "back-left"),
    ("From camera:f3, is the lamp on the left or the right?", "side --view 3 --of lamp", "left"),
    (STANDING + "is the lamp in front of me or behind me?", "side --at sofa --facing tv --of lamp", "behind"),
    (STANDING + "is the lamp on my right?", "side --at sofa --facing tv --of lamp", "no"),
    (STANDING + "where is the lamp? A. front B. back C. left D. right", "side --at sofa --facing tv --of lamp", "C"),
    (
        STANDING + "is the lamp to the left or the right of the tv?\nA. right\nB. left",
        "side --at sofa --facing tv --of lamp",
        "B",
    ),
    (
        STANDING + "is the lamp to my left, right, or back?\nAn object is to my back if I would have to turn at least "
        "135 degrees in order to face it.\nA. back\nB. right\nC. left",
        "side --at sofa --facing tv --of lamp",
        "C",
    ),
    (
        STANDING + "is the lamp to my front-left, front-right, back-left, or back-right?\nThe directions refer to the "
        "quadrants of a Cartesian plane (if I am standing at the origin and facing along the positive y-axis).\n"
        "A. back-left\nB. back-right\nC. front-left\nD. front-right",
        "side --at sofa --facing tv --of lamp",
        "A",
    ),
    ("In what order do the sofa, the tv and the lamp appear?", "order --of sofa --of tv --of lamp", "tv, lamp, sofa"),
    ("Which appears first, the sofa or the lamp?", "order --of sofa --of lamp", "lamp"),
    (
        "What will be the first-time appearance order of the following categories in the video: sofa, tv, lamp?\n"
        "A. sofa, tv, lamp\nB. tv, lamp, sofa\nC. tv, sofa, lamp",
        "order --of sofa --of tv --of lamp",
        "B",
    ),
]


@pytest.mark.parametrize(("question", "measurement", "answer"), CASES)
def test_makes_one_measurement_and_answers_from_it(tmp_path, question, measurement, answer):
    toolkit = FakeToolkit(tmp_path)
    outcome = ask(question, toolkit, Settings(), tmp_path / "run")
    assert [" ".join(call) for call in toolkit.calls] == [
        f"question {question}",
        measurement,
        "bev",
        f"answer {answer} --from r2",
    ]
    assert outcome.answer == answer
    assert type(outcome.answer) is type(answer)


def test_the_conclusion_says_which_sense_was_taken(tmp_path):
    outcome = ask("How high is the tv in feet?", FakeToolkit(tmp_path), Settings(), tmp_path)
    assert outcome.conclusion == "The elevation reading. The answer is the height of its top above the floor: 5.58 ft."
