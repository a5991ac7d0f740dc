"""The report's readings and steps."""

import json
import shlex
from pathlib import Path
from typing import Any

from theodolite.agents.markup import Html, joined, tag
from theodolite.agents.pictures import data_url
from theodolite.agents.trajectory import Step
from theodolite.toolkit.reading import Reading, Row

UNITS = {"m": " m", "m2": " m²", "deg": "°", "s": " s"}  # by the ending of a field's name
_MOST_OUTPUT = 4000
_SPEAKERS = {  # by the purpose of a reply
    "last_call": "The model, asked one last time",
    "plan": "The model's plan",
    "reflect": "The model's review",
    "locate": "The model, asked by a cell where something is",
    "ask": "The model, asked by a cell",
}


class Gallery:
    """Puts each picture into the page once."""

    def __init__(self) -> None:
        self._shown: dict[str, str] = {}

    def pictures(self, reading: Reading) -> Html:
        return joined(self._picture(path, reading.conclusion) for path in reading.images)

    def _picture(self, path: str, description: str) -> Html:
        if path in self._shown:
            return tag("p.detail", tag("a", "Its picture is above.", href=f"#{self._shown[path]}"))
        if not (url := data_url(path)):
            return tag("p.warning", f"The picture {Path(path).name} could not be read.")
        self._shown[path] = f"picture-{len(self._shown)}"
        return tag("img", id=self._shown[path], alt=description, src=url)


def command_line(argv: list[str]) -> Html:
    return tag("code", shlex.join(["theo", *argv]))


def words(reading: Reading) -> Html:
    details = (tag("p.detail", line) for line in reading.details)
    return joined([tag("p", reading.conclusion), *details, *(tag("p.warning", line) for line in reading.warnings)])


def numbers(row: Row) -> Html:
    """The fields that hold one value, with their units and intervals."""
    plain = {name: value for name, value in row.items() if not isinstance(value, dict | list)}
    cells = [_field(row, name, value) for name, value in plain.items() if name not in ("of", "asked")]
    return tag("div.row", tag("h3", row.get("of")), tag("dl", *cells))


def failure(error: dict[str, str]) -> Html:
    return joined([tag("p.error", error["message"]), tag("p.detail", error["hint"] and f"Next: {error['hint']}")])


def step_item(step: Step, gallery: Gallery) -> Html:
    if step["kind"] == "note":
        return tag("li.note", tag("header", tag("b", "To the model")), tag("p.detail", step["text"]))
    if step["kind"] == "model":
        return _model_step(step)
    if step["kind"] == "cell":
        return _cell_step(step, gallery)
    reading = Reading(**step["reading"]) if "reading" in step else None
    facts = [reading.id if reading else "", f"{step['seconds']:.2f} s"]
    head = tag("header", command_line(step["argv"]), tag("small", " · ".join(filter(None, facts))))
    if not reading:
        return tag("li.refused", head, failure(step["error"]))
    rows = "\n".join(json.dumps(row, ensure_ascii=False) for row in reading.rows)
    folds = _fold("Numbers", tag("pre", rows)), _fold("Pictures", gallery.pictures(reading))
    return tag("li.call", head, words(reading), *folds)


def _model_step(step: Step) -> Html:
    facts = [f"{step.get('input_tokens', 0):,} tokens in, {step.get('output_tokens', 0):,} out"]
    facts += [f"{step['seconds']:.1f} s"] if "seconds" in step else []
    facts += ["cut off"] * bool(step.get("cut_off"))
    who = _SPEAKERS.get(step.get("purpose", ""), "The model")
    calls = (
        _fold(f"Calls {call['name']}", joined(tag("pre", _cut(call.get(part))) for part in ("arguments", "output")))
        for call in step["tool_calls"]
    )
    return tag(
        "li.model", tag("header", tag("b", who), tag("small", " · ".join(facts))), tag("p", step["text"]), *calls
    )


def _cell_step(step: Step, gallery: Gallery) -> Html:
    head = tag("header", tag("b", "A cell"), tag("small", f"{step['status']} · {step['seconds']:.2f} s"))
    pictures = gallery.pictures(Reading("A picture that the cell showed", images=step["pictures"]))
    style = "li.call" if step["status"] == "ok" else "li.refused"
    return tag(style, head, _fold("Code", tag("pre", step["code"])), tag("pre", _cut(step["output"])), pictures)


def _field(row: Row, name: str, value: Any) -> Html:
    stem, _, ending = name.rpartition("_")
    unit, doubt = UNITS.get(ending, ""), row.get("plus_minus", {}).get(name)
    form = "{:z.0f}" if ending == "deg" else "{:z.2f}"
    if value is None:
        shown = "not known"
    elif name in row.get("at_least", ()):
        shown, doubt = f"at least {form.format(value)}{unit}", None
    else:
        shown = f"{form.format(value) if isinstance(value, float) else value}{unit}"
    interval = tag("small", f" ±{form.format(max(doubt, 1 if ending == 'deg' else 0.01))}") if doubt else None
    return tag("div", tag("dt", (stem if unit else name).replace("_", " ")), tag("dd", shown, interval))


def _fold(title: str, inside: Html) -> Html:
    return tag("details", tag("summary", title), inside) if inside else Html()


def _cut(text: str | None) -> str:
    text = text or ""
    return text if len(text) <= _MOST_OUTPUT else f"{text[:_MOST_OUTPUT]}\n(the rest is in trajectory.json)"
