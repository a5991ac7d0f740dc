"""Figures as rows of text, for a terminal or a page. The first row is the heading."""

from theodolite.evaluate.store import Record

Table = list[list[str]]
_COSTS = ["Tokens", "Model calls", "Toolkit calls", "Seconds"]


def with_interval(value: float | None, interval: tuple[float, float] | None, sign: str = "") -> str:
    if value is None:
        return "none"
    return f"{value:{sign}.1f}" + (f" ({interval[0]:{sign}.1f} to {interval[1]:{sign}.1f})" if interval else "")


def summary_table(summary: Record) -> Table:
    parts = [*summary["categories"].items(), ("All", summary)]
    rows = [[name, f"{part['n']:,}", _score(part), *_unscored(part), *_costs(part)] for name, part in parts]
    return [["Category", "n", "Score (95%)", "Unreadable", "Refused", *_COSTS], *rows]


def runs_table(figures: Record) -> Table:
    heading = ["Run", "Score (95%)", "Difference (95%)", "Better", "Worse", "Unreadable", "Refused", *_COSTS]
    rows = []
    for number, run in enumerate(figures["runs"]):
        paired = [_difference(run), str(run["better"]), str(run["worse"])] if number else ["", "", ""]
        rows.append([run["name"], _score(run), *paired, *_unscored(run), *_costs(run)])
    return [heading, *rows]


def categories_table(figures: Record) -> Table:
    """Empty if there are none."""
    first, *others = figures["runs"]
    heading = ["Category", "n", first["name"], *(cell for run in others for cell in (run["name"], "Difference (95%)"))]
    rows = []
    for name, part in first["categories"].items():
        theirs = (run["categories"][name] for run in others)
        cells = (cell for own in theirs for cell in (f"{own['score']:.1f}", _difference(own)))
        rows.append([name, f"{part['n']:,}", f"{part['score']:.1f}", *cells])
    return [heading, *rows] if rows else []


def settings_table(figures: Record) -> Table:
    """Empty if the runs have the same settings."""
    runs = figures["runs"]
    rows = [[name.replace("_", " "), *(_shown(run["settings"][name]) for run in runs)] for name in runs[0]["settings"]]
    return [["Setting", *(run["name"] for run in runs)], *rows] if rows else []


def as_text(table: Table) -> str:
    cells = [["".join(c if c.isprintable() else " " for c in cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells)


def _score(part: Record) -> str:
    return with_interval(part["score"], part["interval"])


def _difference(part: Record) -> str:
    return with_interval(part["difference"], part["difference_interval"], "+")


def _unscored(part: Record) -> list[str]:
    return [str(part["unreadable"]), str(part["refused"])]


def _costs(part: Record) -> list[str]:
    usage = part["usage"]
    return [f"{usage['tokens']:,.0f}", *(f"{usage[name]:.1f}" for name in ("model_calls", "calls", "seconds"))]


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else str(value)
