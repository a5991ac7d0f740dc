"""The report of real episodes, in a browser."""

import json
import re
import shutil
from base64 import b64decode

from agents.fakes import calls, model_server
from located import SECRET, write_photos
from toolkit.groups import split_in_two

from theodolite import Scene

MARKUP = "<script>alert(1)</script><b>$result"


def opened(page, outcome, tmp_path):
    """From another folder, as it is when sent to somebody."""
    page.goto((alone := shutil.copy(outcome.report, tmp_path / "alone.html")).as_uri())
    assert page.fetched == [alone.as_uri()]
    assert all(page.eval_on_selector_all("img", "all => all.map(img => img.naturalWidth > 0)"))
    return {part.locator("h2").text_content(): part for part in page.locator("section").all()}


def test_it_shows_the_answer_its_grounds_the_map_the_masks_the_steps_and_the_cost(room, page, tmp_path):
    outcome = room.ask(question := "How far is sofa_1 from tv_1?")
    parts = opened(page, outcome, tmp_path)
    page.screenshot(path=tmp_path / "report.png", full_page=True)
    assert (page.title(), page.inner_text(".answer")) == (question, f"{outcome.answer} m")
    assert page.inner_text(".badges .good") == "Agrees with the readings"
    assert room.distance(a="sofa_1", b="tv_1").conclusion in parts["What it rests on"].inner_text()
    assert parts["Map"].locator("img").count() == 1
    assert re.findall(r"(\w+_1) \(", parts["What was measured"].inner_text()) == ["sofa_1", "tv_1"]
    assert parts["Steps"].locator("li").count() == len(json.loads(outcome.trajectory.read_text())["steps"])
    assert f"toolkit calls\n{outcome.usage.calls}" in parts["Cost"].inner_text()
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_models_episode_gets_the_map_of_what_it_measured_and_text_stays_text(room, page, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    scene, _ = split_in_two(room)
    scene.rename(of="sofa_1", to=MARKUP)
    measuring = calls(("size", {"of": ["<b>nothing"]}), ("size", {"of": [MARKUP]})) | {"content": MARKUP}
    answering = calls(("answer", {"value": MARKUP}))
    with model_server(measuring, answering) as (url, _):
        outcome = scene.ask(question := f"What is the {MARKUP}?", model=MARKUP, base_url=url)
    parts = opened(page, outcome, tmp_path)
    assert page.inner_text("h1") == question
    assert not page.locator("script, p b, code b, dd b, h3 b").count()
    assert page.inner_text(".badges") == "Not checked against a reading"
    assert "What it rests on" not in parts
    assert f"shows {MARKUP}, with 2 cameras" in parts["Map"].inner_text()
    assert parts["Steps"].locator(".refused").count() == 1
    assert f"tokens in\n{outcome.usage.input_tokens}" in parts["Cost"].inner_text()


def test_no_metadata_of_a_photo_is_in_it(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (scene := Scene(tmp_path / "scene")).recon(write_photos(tmp_path / "photos"), backend="sfm")
    with model_server(calls(("answer", {"value": "teal"}))) as (url, _):
        text = scene.ask("What colour is it?", model="m", base_url=url).report.read_text()
    pictures = [b64decode(content) for content in re.findall(r'base64,([^"]+)', text)]
    assert pictures and SECRET.encode() not in b"".join([text.encode(), *pictures])
