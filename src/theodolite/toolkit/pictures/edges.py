"""What stands at a picture's edges: % ticks, the scale bar and the compass rose."""

import math

import numpy as np

from theodolite.geometry import Array
from theodolite.toolkit.pictures.canvas import GREY, INK, WHITE, Canvas

NORTH_RED = (200, 40, 40)


def draw_ticks(canvas: Canvas, *, on_paper: bool = False, size: int = 13, steps: tuple[int, ...] = (10, 20)) -> None:
    """A tick every 5% on all four edges, with numbers along the top and the left at the first step that fits."""
    sides = np.array([canvas.width, canvas.height])
    for axis in (0, 1):
        every = next((step for step in steps if sides[axis] * step / 100 > (3.6, 2.6)[axis] * size), 50)
        for percent in range(5, 100, 5):
            along, length = sides[axis] * percent / 100 - 0.5, 4 if percent % 10 else 8
            for ends in ((0, length), (sides[1 - axis] - 1, sides[1 - axis] - 1 - length)):
                tick = np.array([(along, end) for end in ends])[:, :: 1 - 2 * axis]
                canvas.line(tick, GREY if on_paper else INK, halo=not on_paper)
            if percent % every == 0:
                at, anchor = ((along, 10), (0.5, 0)) if axis == 0 else ((10, along), (0, 0.5))
                canvas.tag(f"{percent}%", at, size, None if on_paper else INK, anchor, GREY)


def draw_percent_grid(canvas: Canvas) -> None:
    shares = np.array([[(n / 10, 0), (n / 10, 1)] for n in range(1, 10)])
    lines = np.vstack([shares, shares[..., ::-1]]) * (canvas.width, canvas.height) - 0.5
    canvas.faint_lines(lines + 1, INK, 0.16)
    canvas.faint_lines(lines, WHITE, 0.3)


def round_length(most: float) -> float:
    """The greatest 1, 2 or 5 times a power of ten that is no more than this."""
    power = 10.0 ** math.floor(math.log10(most))
    return max((digit for digit in (2, 5) if digit * power <= most), default=1) * power


def length_words(length: float, metric: bool) -> str:
    return f"{length:g} {'m' if metric else 'unit' if length == 1 else 'units'}"


def grid_words(step: float, metric: bool) -> str:
    return f"{length_words(step, metric)} grid" if metric else f"grid of {length_words(step, metric)}"


def draw_scale_bar(canvas: Canvas, pixels_per_unit: float, metric: bool, note: str) -> None:
    length = round_length(240 / pixels_per_unit)
    left, top, span = 56, canvas.height - 36, length * pixels_per_unit
    bar = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (span, 7)
    canvas.fill(bar + np.array([left, top]), WHITE)
    canvas.fill(bar * (0.5, 1) + (left, top), INK)
    canvas.line(bar + np.array([left, top]), INK, closed=True)
    canvas.tag(length_words(length, metric), (left + span + 6, top + 4), 16, None, (0, 0.5))
    canvas.tag(note, (canvas.width - 24, top + 4), 13, None, (1, 0.5), GREY)
    canvas.taken.append((0, top - 10, canvas.width, canvas.height))


def draw_rose(canvas: Canvas, north: Array) -> None:
    """`north` is a unit vector in the picture."""
    centre, east = np.array([canvas.width - 68.0, 88.0]), np.array([-north[1], north[0]])
    canvas.dot(centre, 47, WHITE)
    for letter, way in zip("ESWN", (east, -north, -east, north), strict=True):
        colour, across = NORTH_RED if letter == "N" else GREY, np.array([-way[1], way[0]])
        canvas.fill(centre + np.array([26 * way, 5 * (way + across), (0, 0), 5 * (way - across)]), colour)
        canvas.tag(letter, centre + 37 * way, 15, None, ink=colour)
    canvas.keep_clear(centre, 48)
