"""A comparison's plots, as SVG that takes its colours from the page."""

import math
from collections.abc import Callable, Sequence

from theodolite.agents.markup import Html, tag
from theodolite.evaluate.store import Record

COLOURS = 6
_LONGEST_LABEL = 40


def cost_plot(runs: Sequence[Record], cost: str, title: str) -> Html:
    """Each run's score and interval against its mean cost."""
    x, x_ticks = _axis([0, *(run["usage"][cost] for run in runs)], 40, 285, 3)
    y, y_ticks = _axis([end for run in runs for end in run["interval"] or [run["score"]]], 195, 24, 4)
    marks = [_text("Score", 2, 11, "start"), _text(title, 162, 234)]
    for tick in x_ticks:
        marks += [_line("grid", x(tick), 24, x(tick), 195), _text(f"{tick:,g}", x(tick), 213)]
    for tick in y_ticks:
        marks += [_line("grid", 40, y(tick), 285, y(tick)), _text(f"{tick:g}", 32, y(tick) + 4, "end")]
    for number, run in enumerate(runs):
        at, (low, high) = x(run["usage"][cost]), run["interval"] or [run["score"]] * 2
        told = f"{run['name']}: {run['score']:.1f} at {run['usage'][cost]:,g}"
        marks.append(_point(number, (at, y(run["score"])), (at, y(low), at, y(high)), told))
    return tag("svg", *marks, viewBox="0 0 310 240", role="img", **{"aria-label": f"Score against: {title}"})


def difference_plot(runs: Sequence[Record]) -> Html:
    """Each run's difference from the first, over all questions and in each category."""
    first, *others = runs
    lines = {f"All ({first['n']:,})": others} | {
        f"{name[:_LONGEST_LABEL]} ({part['n']:,})": [run["categories"][name] for run in others]
        for name, part in first["categories"].items()
    }
    ends = [end for parts in lines.values() for part in parts for end in _span(part)]
    left = 20 + 6.6 * max(map(len, lines))
    x, ticks = _axis([0, *ends], left, 830, 6)
    step = 14 + 10 * len(others)
    bottom = step * len(lines) + 4
    marks = [_text(f"Points above {first['name']}, with 95% intervals", (left + 830) / 2, bottom + 38)]
    for tick in ticks:
        marks += [
            _line("grid" if tick else "zero", x(tick), 0, x(tick), bottom),
            _text(f"{tick:+g}", x(tick), bottom + 18),
        ]
    for row, (label, parts) in enumerate(lines.items()):
        marks.append(_text(label, left - 14, step * (row + 0.5) + 4, "end"))
        for number, part in enumerate(parts, start=1):
            y, (low, high) = step * row + 2 + 10 * number, _span(part)
            told = f"{runs[number]['name']}: {part['difference']:+.1f}"
            marks.append(_point(number, (x(part["difference"]), y), (x(low), y, x(high), y), told))
    return tag("svg", *marks, viewBox=f"0 0 850 {bottom + 44}", role="img", **{"aria-label": "Paired differences"})


def _span(part: Record) -> Sequence[float]:
    return part["difference_interval"] or [part["difference"]] * 2


def _axis(values: list[float], start: float, end: float, steps: int) -> tuple[Callable[[float], float], list[float]]:
    """From a value to its place, and round values that cover them all."""
    least = (max(values) - min(values)) / steps or 1
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    low = math.floor(min(values) / step)
    high = max(math.ceil(max(values) / step), low + 1)
    ticks = [round(step * number, 9) for number in range(low, high + 1)]
    return lambda value: start + (end - start) * (value / step - low) / (high - low), ticks


def _point(run: int, at: tuple[float, float], bar: tuple[float, ...], told: str) -> Html:
    dot = tag("circle", cx=f"{at[0]:.1f}", cy=f"{at[1]:.1f}", r="4")
    return tag(f"g.run{run % COLOURS}", tag("title", told), _line("bar", *bar), dot)


def _line(style: str, *ends: float) -> Html:
    return tag(
        f"line.{style}", **{name: f"{end:.1f}" for name, end in zip(("x1", "y1", "x2", "y2"), ends, strict=True)}
    )


def _text(words: str, x: float, y: float, anchor: str = "middle") -> Html:
    return tag("text", words, x=f"{x:.1f}", y=f"{y:.1f}", **{"text-anchor": anchor})
