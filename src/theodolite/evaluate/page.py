"""A comparison as one HTML page that runs no script, with links to each episode's report."""

import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from theodolite.agents.markup import Html, joined, tag
from theodolite.agents.report import whole_page
from theodolite.evaluate import plots, tables
from theodolite.evaluate.comparison import Comparison
from theodolite.evaluate.store import Record, RunFolder
from theodolite.toolkit.wording import counted

_COSTS = {"tokens": "Tokens a question", "calls": "Toolkit calls a question", "seconds": "Seconds a question"}


def render_page(comparison: Comparison, path: Path) -> str:
    """Links are relative to `path`, so the page and the runs can be moved together."""
    figures, runs = comparison.figures, comparison.figures["runs"]
    legend = tag("p.legend", *(tag(f"span.run{n % plots.COLOURS}", run["name"]) for n, run in enumerate(runs)))
    costs = tag("div.plots", *(plots.cost_plot(runs, cost, title) for cost, title in _COSTS.items()))
    lines = list(zip(*comparison.rows, strict=True))
    split = [line for line in lines if len({row["score"] for row in line}) > 1]
    alike = [line for line in lines if len({row["score"] for row in line}) == 1]
    sections = {
        "What differs": _table(tables.settings_table(figures)),
        "Paired differences": tag("figure.wide", legend, plots.difference_plot(runs)) if runs[1:] else Html(),
        "Score against cost": tag("figure", legend, costs),
        "By category": _table(tables.categories_table(figures)),
        f"Scored differently: {len(split):,}": _questions(comparison, split, path),
        f"Scored alike: {len(alike):,}": _questions(comparison, alike, path),
    }
    style = tag("style", Html(files("theodolite.evaluate").joinpath("page.css").read_text(encoding="utf-8")))
    warnings = (tag("p.warning", warning) for warning in figures["warnings"])
    title = f"{figures['benchmark']}: {counted(len(runs), 'run')} on {counted(figures['n'], 'question')}"
    return whole_page(title, joined([style, _table(tables.runs_table(figures)), *warnings]), sections)


def _table(table: Sequence[Sequence[str]], style: str = "table") -> Html:
    rows = (tag("tr", *(tag("td" if n else "th", cell or " ") for cell in row)) for n, row in enumerate(table))
    return tag("figure", tag(style, *rows))


def _questions(comparison: Comparison, lines: list[tuple[Record, ...]], path: Path) -> Html:
    heading = ["Id", "Question", "Key", *(run["name"] for run in comparison.figures["runs"])]
    rows = [
        [
            line[0]["id"],
            tag("details", tag("summary", line[0]["question"].partition("\n")[0][:110]), line[0]["question"]),
            line[0]["key"],
            *(_answer(run, row, path) for run, row in zip(comparison.runs, line, strict=True)),
        ]
        for line in lines
    ]
    return _table([heading, *rows], "table.questions") if rows else Html()


def _answer(run: RunFolder, row: Record, path: Path) -> Html:
    style = {0: "wrong", 1: "right"}.get(row["score"], "partly")
    said = row["answer"] if row["status"] == "answered" else row["status"]
    words = f"{said} ({row['score']:.0%})" if style == "partly" else f"{'✓' if row['score'] else '✗'} {said}"
    if not (report := run.episode(row["id"]) / "report.html").exists():
        return tag(f"span.{style}", words)
    return tag(f"a.{style}", words, href=quote(os.fsencode(os.path.relpath(report, path.parent))))
