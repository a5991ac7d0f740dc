"""An episode as one HTML page that needs no other file and runs no script."""

from collections.abc import Sequence
from importlib.resources import files
from string import Template

from theodolite.agents.figures import argv_of, grounds, readings
from theodolite.agents.markup import Html, joined, tag
from theodolite.agents.report_steps import UNITS, Gallery, command_line, failure, numbers, step_item, words
from theodolite.agents.trajectory import Trajectory
from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.reading import Reading

_CHECKS = {  # what `answer` made of it: the badge's style and words
    "agrees": ("good", "Agrees with the readings"),
    "unchecked": ("doubtful", "Not checked against a reading"),
    "overridden": ("doubtful", "Given against the readings"),
    "insisted": ("doubtful", "Given against the readings"),
}
_SCALES = {
    "sensor": "Metres from a depth sensor",
    "model": "Metres estimated by a model",
    "stated": "Metres from stated lengths",
    "none": "The scene has no scale",
}


def render_report(trajectory: Trajectory, figures: Sequence[Reading] = ()) -> str:
    question, gallery = Question.read(trajectory.question), Gallery()
    sections = {
        "What it rests on": joined(_ground(trajectory, reading) for reading in grounds(trajectory)),
        "Map": joined(_figure(reading, gallery) for reading in figures if reading.command == "bev"),
        "What was measured": joined(_figure(reading, gallery) for reading in figures if reading.command != "bev"),
        "Steps": tag("ol.steps", *(step_item(step, gallery) for step in trajectory.steps)),
        "Cost": _cost(trajectory),
    }
    return whole_page(question.stem, _result(trajectory, question), sections)


def whole_page(title: str, result: Html, sections: dict[str, Html]) -> str:
    """A section with nothing in it is left out."""
    return Template(files("theodolite.agents").joinpath("report.html").read_text(encoding="utf-8")).substitute(
        question=joined([title]),
        result=result,
        sections=joined(tag("section", tag("h2", title), inside) for title, inside in sections.items() if inside),
    )


def _result(trajectory: Trajectory, question: Question) -> Html:
    chosen = {str(trajectory.answer): "li.chosen"}
    options = (tag(chosen.get(letter, "li"), f"{letter}. {text}") for letter, text in question.options.items())
    if trajectory.answer is None:
        told = [tag("p.answer.none", "No answer"), failure(trajectory.error) if trajectory.error else None]
    else:
        told = [
            tag("p.answer", _answer(trajectory, question)),
            tag("p.lead", trajectory.conclusion),
            _badges(trajectory),
        ]
    warnings = (tag("p.warning", warning) for warning in trajectory.warnings)
    return joined([tag("ul.options", *options), tag("div.result", *told, *warnings)])


def _answer(trajectory: Trajectory, question: Question) -> str:
    """A number has the unit that was asked for, or else that of the reading which it repeats."""
    answer = trajectory.answer
    if option := question.options.get(str(answer)):
        return f"{answer}. {option}"
    if not isinstance(answer, int | float):
        return str(answer)
    if question.unit:
        return f"{answer} {question.unit}"
    checked = [
        reading for reading in readings(trajectory) if reading.id == _recorded(trajectory).about.get("checked_against")
    ]
    fields = (field for reading in checked for row in reading.rows for field in row.items())
    same = (name for name, value in fields if isinstance(value, float) and abs(value - answer) <= 0.01 * abs(value))
    return f"{answer}{UNITS.get(next(same, '').rpartition('_')[2], '')}"


def _recorded(trajectory: Trajectory) -> Reading:
    """What `answer` replied; empty if the answer did not go through it."""
    return next((reading for reading in reversed(readings(trajectory)) if reading.command == "answer"), Reading(""))


def _badges(trajectory: Trajectory) -> Html:
    rows = _recorded(trajectory).rows
    style, verdict = _CHECKS[rows[-1].get("check", "unchecked") if rows else "unchecked"]
    sources = dict.fromkeys(reading.scale.get("source", "") for reading in grounds(trajectory))
    return tag("p.badges", tag(f"span.{style}", verdict), *(tag("span", _SCALES.get(source)) for source in sources))


def _ground(trajectory: Trajectory, reading: Reading) -> Html:
    rows = [] if reading.images else reading.rows
    head = tag("header", command_line(argv_of(trajectory, reading)), tag("small", reading.id))
    return tag("article", head, words(reading), *map(numbers, rows))


def _figure(reading: Reading, gallery: Gallery) -> Html:
    return tag("figure", gallery.pictures(reading), tag("figcaption", reading.conclusion))


def _cost(trajectory: Trajectory) -> Html:
    usage = trajectory.usage
    facts = {"time": f"{usage.seconds:.1f} s", "toolkit calls": usage.calls, "harness": trajectory.harness}
    if usage.model_calls:
        facts |= {"model": trajectory.model, "replies": usage.model_calls, "tokens in": f"{usage.input_tokens:,}"}
        facts |= {"of those, cached": f"{usage.cached_tokens:,}", "tokens out": f"{usage.output_tokens:,}"}
    if trajectory.confined is not None:
        facts["its commands ran"] = "in a sandbox" if trajectory.confined else "unconfined"
    facts |= {"without": ", ".join(trajectory.without)} if trajectory.without else {}
    facts |= {"stopped by": trajectory.stopped.replace("_", " ")} if trajectory.stopped else {}
    return tag("dl.cost", *(tag("div", tag("dt", name), tag("dd", value)) for name, value in facts.items()))
