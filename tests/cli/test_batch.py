import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from theodolite.api import split_line


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("theo size --of 'dining table'", ["size", "--of", "dining table"]),
        ("size --of a#1  # it's the first", ["size", "--of", "a#1"]),
        ('size --of "# 1" ""', ["size", "--of", "# 1", ""]),
        ("  # nothing", []),
        ("", []),
    ],
)
def test_lines_split_as_in_a_shell(line, words):
    assert split_line(line) == words


@given(st.lists(st.text(st.characters(exclude_characters="\0"))))
def test_quoted_words_come_back(words):
    assert split_line(shlex.join(["theo", *words])) == words


def test_each_line_gets_one_reply_and_the_first_failure_is_the_status(either):
    lines = [
        "\ufefftheo where 'a b' c",
        "",
        "# a comment",
        "fail evidence",
        "where 'unclosed",
        "batch",
        "fail bug",
        "where \0",
        "where --help",
        "where last",
    ]
    done = either("batch", "--json", stdin="\r\n".join(lines))
    first, *failures, helped, last = map(json.loads, done.stdout.splitlines())
    assert (first["conclusion"], last["conclusion"]) == ("a b | c", "last")
    codes = [failure["error"]["code"] for failure in failures]
    assert codes == ["unseen", "bad_arguments", "bad_arguments", "internal", "bad_arguments"]
    assert helped["help"].startswith("usage: theo where")
    assert (done.returncode, done.stderr) == (3, "")


def test_plain_replies_and_failures_share_stdout(theo):
    done = theo("batch", stdin="where\nfail evidence\nwhere again\n")
    assert done.stdout == "Here. [r1]\nError: It was not seen.\nNext: theo where\nagain [r2]\n"


def test_a_line_may_name_its_own_scene(theo):
    done = theo("batch", "--scene", "usual", stdin="where --json\nwhere --json --scene other\n")
    scenes = [json.loads(line)["about"]["scene"] for line in done.stdout.splitlines()]
    assert scenes == [str(theo.folder / "usual"), str(theo.folder / "other")]


def test_replies_come_as_the_lines_do_and_outlast_the_resident_process(theo):
    client = theo.start("batch", "--json")

    def answering_process():
        print("where", file=client.stdin, flush=True)
        return json.loads(client.stdout.readline())["about"]["pid"]

    first = answering_process()
    assert answering_process() == first
    assert theo.json("stop")["pid"] == first
    assert answering_process() not in (first, client.pid)
    assert client.communicate() == ("", "")
    assert client.returncode == 0
