"""An episode as one HTML page that needs no other file."""

import json
import shlex
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from theodolite.agents.pictures import data_url
from theodolite.agents.trajectory import Step, Trajectory
from theodolite.toolkit.checking.question import Question


def render_report(trajectory: Trajectory) -> str:
    page = Template(files("theodolite.agents").joinpath("report.html").read_text(encoding="utf-8"))
    shown: set[str] = set()
    return page.substitute(
        question=escape(trajectory.question),
        result=_result(trajectory),
        steps="\n".join(f'<li class="{step["kind"]}">{_step(step, shown)}</li>' for step in trajectory.steps),
        cost=escape(_cost(trajectory)),
    )


def _text(tag: str, text: object, style: str = "") -> str:
    """Every piece of text that is not the page's own goes through here."""
    attribute = f' class="{style}"' if style else ""
    return f"<{tag}{attribute}>{escape(str(text))}</{tag}>" if str(text) else ""


def _result(trajectory: Trajectory) -> str:
    if trajectory.answer is None:
        return _text("p", "No answer", "answer") + (_error(trajectory.error) if trajectory.error else "")
    option = Question.read(trajectory.question).options.get(str(trajectory.answer))
    answer = _text("p", f"{trajectory.answer}. {option}" if option else trajectory.answer, "answer")
    warnings = "".join(_text("p", warning, "warning") for warning in trajectory.warnings)
    return answer + _text("p", trajectory.conclusion) + warnings


def _cost(trajectory: Trajectory) -> str:
    usage = trajectory.usage
    parts = [f"{trajectory.harness} harness", f"{usage.calls} toolkit calls", f"{usage.seconds:.1f} s"]
    if usage.model_calls:
        parts += [f"{usage.model_calls} replies from {trajectory.model}", f"{usage.tokens:,} tokens"]
    return " · ".join(parts)


def _step(step: Step, shown: set[str]) -> str:
    if step["kind"] == "note":
        return _text("small", "To the model") + _text("p", step["text"])
    if step["kind"] == "model":
        tools = ", ".join(call["name"] for call in step["tool_calls"])
        return _text("small", f"The model calls {tools}" if tools else "The model") + _text("p", step["text"])
    call = _text("code", "theo " + shlex.join(step["argv"]))
    if "error" in step:
        return call + _error(step["error"])
    reading = step["reading"]
    parts = [call, _text("small", f"{reading['id']} · {step['seconds']:.2f} s"), _text("p", reading["conclusion"])]
    parts += [_text("p", line, "detail") for line in reading["details"]]
    parts += [_text("p", line, "warning") for line in reading["warnings"]]
    if reading["rows"]:
        rows = "\n".join(json.dumps(row, ensure_ascii=False) for row in reading["rows"])
        parts.append(f"<details><summary>Numbers</summary>{_text('pre', rows)}</details>")
    parts += [_picture(path, shown) for path in reading["images"]]
    return "".join(parts)


def _error(error: dict[str, str]) -> str:
    return _text("p", error["message"], "error") + _text("p", error["hint"] and f"Next: {error['hint']}", "detail")


def _picture(path: str, shown: set[str]) -> str:
    name = Path(path).name
    if path in shown:
        return _text("p", f"The picture {name} is shown above.", "detail")
    if not (url := data_url(path)):
        return _text("p", f"The picture {name} could not be read.", "warning")
    shown.add(path)
    return f'<img alt="{escape(name)}" src="{url}">'
