"""Furniture as lists of parts, built round the z axis with the front towards -y."""

from itertools import product

import numpy as np

from theodolite.synthetic.materials import Colour, Material, cloth, glazed, wood
from theodolite.synthetic.parts import Part, beam, box, rod

_CORNERS = list(product((-1, 1), repeat=2))
_STEEL = glazed((150, 150, 152))
_DARK_WOOD = wood((60, 42, 30))


def dining_table(length: float, width: float, height: float, colour: Colour) -> list[Part]:
    timber = wood(colour)
    x, y = length / 2 - 0.09, width / 2 - 0.09
    return [
        box((0, 0, height - 0.02), (length, width, 0.04), timber, 0.012),
        box((0, 0, height - 0.08), (2 * x + 0.03, 2 * y + 0.03, 0.08), timber),
        *(rod((i * x, j * y, 0), (i * x, j * y, height - 0.04), 0.022, timber, 0.04) for i, j in _CORNERS),
    ]


def chair(width: float, height: float, colour: Colour, seat: Colour, slats: int = 3) -> list[Part]:
    timber = wood(colour)
    x, y, lean = width / 2 - 0.025, 0.19, 0.07
    parts = [
        box((0, 0, 0.405), (width - 0.03, 0.41, 0.05), timber),
        box((0, -0.015, 0.445), (width, 0.41, 0.05), cloth(seat), 0.024),
        box((0, y + lean - 0.008, height - 0.045), (width, 0.03, 0.09), timber, 0.012, lean=8),
        box((0, y + 0.015, 0.55), (2 * x, 0.02, 0.04), timber, lean=8),
    ]
    for side in (-x, x):
        parts += [
            rod((side, -y, 0), (side, -y, 0.42), 0.015, timber, 0.022),
            beam((side, y + 0.05, 0.002), (side, y, 0.44), (0.034, 0.036), timber),
            beam((side, y, 0.43), (side, y + lean - 0.008, height - 0.06), (0.034, 0.034), timber),
            rod((side, -y, 0.19), (side, y + 0.03, 0.19), 0.011, timber),
        ]
    for across in np.linspace(-x, x, slats + 2)[1:-1]:
        parts.append(beam((across, y + 0.015, 0.55), (across, y + lean - 0.012, height - 0.07), (0.04, 0.014), timber))
    return parts


def sofa(length: float, depth: float, height: float, colour: Colour, pillows: Colour) -> list[Part]:
    cover, arm = cloth(colour), 0.22
    inner, seats = length - 2 * arm, 3 if length > 1.9 else 2
    parts = [
        box((0, 0.01, 0.2), (length - 0.06, depth - 0.06, 0.22), cover, 0.03),
        box((0, depth / 2 - 0.09, height / 2), (length - 0.1, 0.18, height - 0.18), cover, 0.06),
    ]
    for x in (np.arange(seats) + 0.5) * inner / seats - inner / 2:
        parts += [
            box((x, -0.1, 0.385), (inner / seats, depth - 0.2, 0.17), cover, 0.06),
            box((x, depth / 2 - 0.25, height / 2 + 0.21), (inner / seats, 0.22, height - 0.42), cover, 0.1, lean=14),
        ]
    for side in (-1, 1):
        at = (side * (inner / 2 - 0.17), depth / 2 - 0.46, 0.62)
        parts += [
            box((side * (length - arm) / 2, -0.01, 0.36), (arm, depth - 0.03, 0.55), cover, 0.08),
            box(at, (0.38, 0.13, 0.36), cloth(pillows), 0.065, yaw=-side * 28, lean=24),
        ]
    x, y = length / 2 - 0.12, depth / 2 - 0.12
    return parts + [rod((i * x, j * y, 0), (i * x, j * y, 0.12), 0.02, _DARK_WOOD, 0.032) for i, j in _CORNERS]


def cabinet(length: float, depth: float, height: float, colour: Colour, doors: Colour) -> list[Part]:
    count = max(2, round(length / 0.5))
    door = (length - 0.04) / count
    parts = [
        box((0, 0, 0.025), (length - 0.05, depth - 0.06, 0.05), _DARK_WOOD),
        box((0, 0.01, height / 2 + 0.025), (length, depth - 0.02, height - 0.05), wood(colour)),
    ]
    for x in (np.arange(count) - (count - 1) / 2) * door:
        handle = (-depth / 2 - 0.005, height * 0.78)
        parts += [
            box((x, 0.02 - depth / 2, height / 2 + 0.025), (door - 0.014, 0.03, height - 0.1), wood(doors)),
            rod((x - 0.06, *handle), (x + 0.06, *handle), 0.008, _STEEL),
        ]
    return parts


def bed(length: float, width: float, colour: Colour, cover: Colour) -> list[Part]:
    timber, sheet, head = wood(colour), cloth((238, 236, 230)), length / 2
    parts = [
        box((0, 0, 0.21), (width, length, 0.18), timber),
        box((0, head, 0.5), (width + 0.04, 0.05, 1.0), timber, 0.02),
        box((0, -0.02, 0.41), (width - 0.04, length - 0.08, 0.24), sheet, 0.07),
        box((0, -0.3, 0.39), (width + 0.06, length - 0.54, 0.38), cloth(cover), 0.1),
        box((0, head - 0.68, 0.42), (width + 0.08, 0.3, 0.36), sheet, 0.1),
    ]
    for side in (-1, 1):
        parts += [
            box((side * width / 4, head - 0.25, 0.62), (width / 2 - 0.08, 0.42, 0.15), sheet, 0.075, lean=-25),
            box((side * (width / 2 - 0.05), 0.05 - head, 0.06), (0.07, 0.07, 0.12), timber),
        ]
    return parts


def refrigerator(width: float, depth: float, height: float, colour: Colour) -> list[Part]:
    enamel, front, split = Material(colour, gloss=0.4), -depth / 2, height * 0.68
    parts = [
        box((0, 0.035, height / 2), (width, depth - 0.07, height), enamel, 0.01),
        box((0, front + 0.06, height / 2 - 0.01), (width - 0.03, 0.04, height - 0.02), Material((35, 35, 35))),
    ]
    x = 0.07 - width / 2
    for low, high, grip in ((0.08, split - 0.008, split - 0.28), (split + 0.008, height, split + 0.22)):
        parts += [
            box((0, front + 0.03, (low + high) / 2), (width, 0.06, high - low), enamel, 0.02),
            box((x, front - 0.015, grip), (0.028, 0.05, 0.34), _STEEL, 0.012),
        ]
    return parts
