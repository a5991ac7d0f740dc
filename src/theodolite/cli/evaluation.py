"""`theo eval` and `theo compare`."""

import os
import shlex
from pathlib import Path
from typing import Any

from theodolite.api import episode_settings
from theodolite.cli import console
from theodolite.errors import InputError, TheoError
from theodolite.evaluate import benchmarks, comparison, tables
from theodolite.evaluate.choosing import PAPERS_SEED, choose
from theodolite.evaluate.items import Item
from theodolite.evaluate.own import read_own
from theodolite.evaluate.page import render_page
from theodolite.evaluate.results import Results
from theodolite.evaluate.runner import Plan, run_plan
from theodolite.evaluate.store import RunFolder
from theodolite.files import write_whole
from theodolite.toolkit.table import COMMANDS
from theodolite.toolkit.wording import counted, listed

_BAR = 24


def evaluate(
    benchmark: str,
    out: str,
    data: str | None,
    config: str | None,
    ids: str | None,
    limit: int | None,
    seed: int | None,
    jobs: int | None,
    cluster: str | None,
    patience: float | None,
    scene: str | None,
    as_json: bool,
    **for_ask: Any,
) -> int:
    if scene is not None:
        raise InputError("bad_arguments", "Each question has a scene of its own.", "Name it in the row's inputs.")
    if jobs and cluster:
        raise InputError("bad_arguments", "A cluster runs as many episodes as it has threads.", "Leave out --jobs.")
    recon = {arg.name: for_ask.pop(arg.name) for arg in COMMANDS["recon"].args if not arg.positional}
    for_ask["without"] = for_ask["without"] or ()
    settings = episode_settings(api_key=None, **for_ask)
    console.progress("Reading the questions")
    name, config, items, usual_frames = _questions(benchmark, config, _path(data) if data else None)
    items = choose(items, _path(ids) if ids else None, limit, PAPERS_SEED if seed is None else seed)
    plan = Plan(name, config, items, settings, recon | {"max_frames": recon["max_frames"] or usual_frames})
    run = RunFolder(_path(out))
    asked: dict[str, Any] = {"threads": jobs, "patience_s": patience}
    given = {name: value for name, value in asked.items() if value is not None}
    try:
        summary = run_plan(plan, run, cluster=cluster, on_progress=_show_progress, on_outage=console.complain, **given)
    except TheoError as error:
        if error.exit_code == 1:
            error.hint = f"{error.hint} No answer is lost: the same command goes on from here.".strip()
        raise
    if failed := summary["failed"]:
        first, why = next(iter(failed.items()))
        message = f"{counted(len(failed), 'question')} of {len(items):,} could not be put, and count for nothing. "
        hint = f"See `failed` in {run.path / 'summary.json'}. The same command tries them again."
        raise TheoError("incomplete", f"{message}Question {first}: {why}", hint)
    score = tables.with_interval(summary["score"], summary["interval"])
    lines = [
        f"{name} scores {score} on {counted(summary['n'], 'question')}. Costs are for one question.",
        tables.as_text(tables.summary_table(summary)),
        *(f"Its {part}: {used}." for part, used in summary["perception"].items()),
        f"For a page with every episode: theo compare {shlex.quote(out)}",
    ]
    console.say(console.to_json(summary) if as_json else "\n".join(lines))
    return 0


def compare(runs: list[str], out: str | None, scene: str | None, as_json: bool) -> int:
    if not runs:
        raise InputError("bad_arguments", "No run was given.", "theo compare RUN_A RUN_B")
    found = comparison.compare(list(map(_path, runs)))
    figures, page = found.figures, _path(out) if out else _path(runs[-1]) / "compare.html"
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError("bad_arguments", f"{out} is not the name of a page.", "--out compare.html")
    write_whole(page, render_page(found, page).encode(errors="replace"))
    parts = (tables.runs_table(figures), tables.categories_table(figures), tables.settings_table(figures))
    lines = [
        f"{figures['benchmark']}, {counted(figures['n'], 'question')}. Differences are from the first run, and paired.",
        *map(tables.as_text, filter(None, parts)),
        *(f"Warning: {warning}" for warning in figures["warnings"]),
        f"Page: {page}",
    ]
    console.say(console.to_json(figures | {"page": str(page)}) if as_json else "\n\n".join(lines))
    return 0


def _questions(asked: str, config: str | None, data: Path | None) -> tuple[str, str | None, list[Item], int | None]:
    """The benchmark's name, its config's, its items, and the most frames that it takes from a video."""
    if (name := asked.lower().replace("_", "-")) in benchmarks.NAMES:
        config, found = benchmarks.find_config(name, config)
        return name, config, found.items(data), found.max_frames
    if (path := _path(asked)).suffix.lower() not in (".jsonl", ".json", ".csv", ".tsv"):
        hint = f"Use {listed(benchmarks.NAMES, 'or')}, or a .jsonl, .json or .csv file of your own."
        raise InputError("unknown_benchmark", f"There is no benchmark {asked!r}.", hint)
    if config:
        raise InputError("bad_arguments", "A file of your own has no configs.", "Leave out --config.")
    return "own questions", None, read_own(path, data), None


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text)).resolve()


def _show_progress(results: Results, failed: int) -> None:
    done, total, score = len(results.rows), len(results.items), results.score()
    bar = ("#" * (_BAR * done // total)).ljust(_BAR, ".")
    so_far = "" if score is None else f", score {score:.1f}"
    console.progress(f"[{bar}] {done:,} of {total:,}{so_far}" + f", {failed:,} failed" * bool(failed))
