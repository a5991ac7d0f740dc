import pytest
from evaluate.pupils import riddles

from theodolite.errors import InputError
from theodolite.evaluate.choosing import choose
from theodolite.evaluate.own import read_own

TABLE = """\
My questions
ID;Question;Answer;Images;Options
a;How far is it, in cm?;1.5 m;"one.jpg; two.jpg";

b;Which?;the door;scan;window|the door
c;Is there a piano?;No;clip.mp4;
"""


def test_a_spreadsheet_is_read(tmp_path):
    (path := tmp_path / "q.csv").write_text(TABLE, encoding="utf-8-sig", newline="\r\n")
    items = read_own(path, None)
    assert [(item.id, item.metric, item.key) for item in items] == [
        *(("a", "mra", "150"), ("b", "choice", "B"), ("c", "words", "No"))
    ]
    assert [medium.path for medium in items[0].media] == [tmp_path / "one.jpg", tmp_path / "two.jpg"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1.5 m", "1,500", "line 3: write the answer '1,500' with a decimal point"),
        ("1.5 m", "1-2", "line 3: the answer '1-2' is neither"),
        (";the door;", ";C;", "line 5: 'C' is not one of the options"),
        ("clip.mp4", "", "line 6: there is no inputs"),
        ("a piano?", "a piano; or not; here?", "line 6: there are more cells"),
        ("Answer", "Reply", "no questions under a header"),
    ],
)
def test_a_doubtful_row_is_refused_by_its_line(old, new, cause, tmp_path):
    (path := tmp_path / "q.csv").write_text(TABLE.replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_own(path, None)


@pytest.mark.parametrize("text", ["id\nq3\n# a note\nq1\n", '["q1", "q3"]', '{"task_ids": ["SPAR_q3", "SPAR_q1"]}'])
def test_ids_choose_questions(text, tmp_path):
    items = read_own(riddles(tmp_path, 5), None)
    (ids := tmp_path / "ids").write_text(text)
    assert [item.id for item in choose(items, ids, None, 42)] == ["q1", "q3"]
    with pytest.raises(InputError, match="1 id that no question has"):
        choose(items[:3], ids, None, 42)


def test_a_limit_is_drawn_by_its_seed_and_within_a_larger_one(tmp_path):
    items = read_own(riddles(tmp_path, 50), None)
    few, more, other = (set(choose(items, None, *draw)) for draw in ((5, 1), (20, 1), (5, 2)))
    assert len(few) == 5 and few < more and few != other
    with pytest.raises(InputError, match="More than one"):
        choose(items * 2, None, None, 1)
