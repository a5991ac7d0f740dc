from urllib.parse import unquote, urlsplit

import pytest
from evaluate.pupils import number_in, pupil, read_lines, riddles, write_lines

from theodolite.cli.client import main

MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The first is right on questions 0 to 3, and the second on 2 to 9."""
    folder = tmp_path_factory.mktemp("runs")
    rows = read_lines(riddles(folder, 10))
    rows[0] |= {"id": "../a b#c", "question": f"Riddle 0 {MARKUP}?", "category": MARKUP}
    questions = write_lines(folder / "riddles.jsonl", rows)
    for name, right in (("weak", range(4)), ("strong #2", range(2, 10))):
        with pupil(lambda request, right=right: "BA"[number_in(request) in right]) as (model, _):
            flags = ["--without", "tools", "--model", name, *model[2:]]
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("no_proxy", "127.0.0.1")
                assert main(["eval", str(questions), "--out", str(folder / name), *flags]) == 0
    return folder / "weak", folder / "strong #2"


def test_differences_are_paired(runs, theo):
    first, second = theo("compare", *runs)["runs"]
    assert (first["score"], second["score"], second["better"], second["worse"]) == (40, 80, 6, 2)
    assert second["difference_interval"][0] < second["difference"] == 40 < second["difference_interval"][1]
    assert second["categories"]["odd"]["difference"] == 80 - 40
    assert second["settings"] == {"model": "strong #2"}
    assert theo("compare", runs[0], runs[0])["runs"][1]["difference_interval"] == [0, 0]


def test_only_questions_that_all_have_finished_count_and_other_questions_are_refused(runs, theo, tmp_path):
    with pupil(lambda _: "A") as (model, _):
        flags = [*model, "--without", "tools"]
        theo("eval", runs[0].parent / "riddles.jsonl", "--limit", 3, "--out", tmp_path / "few", *flags)
        rows = [row | {"answer": "B"} for row in read_lines(riddles(tmp_path, 2))]
        theo("eval", write_lines(tmp_path / "other.jsonl", rows), "--out", tmp_path / "other", *flags)
    told = theo("compare", runs[0], tmp_path / "few")
    assert told["n"] == 3 and "7 questions" in told["warnings"][0]
    assert theo("compare", runs[0], tmp_path / "other")["error"]["code"] == "not_comparable"
    assert theo("compare", runs[0], tmp_path)["error"]["code"] == "bad_run"


def test_the_page_has_plots_and_leads_to_each_episode(runs, theo, page, tmp_path):
    theo("compare", *runs, "--out", tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    assert len(page.fetched) == 1 and not page.locator("script").count()
    assert "+40.0" in page.inner_text("table >> nth=0")
    assert page.locator("svg").count() == 4 and page.locator("svg circle").count() == 4 + 3 * 2
    assert page.locator(".questions a").count() == 20
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".questions a").nth(1).click()
    assert unquote(urlsplit(page.url).path).startswith(str(runs[1]))
    assert page.inner_text("h1") == f"Riddle 0 {MARKUP}?"
