"""Smaller things as lists of parts, built round the z axis with the front towards -y."""

import numpy as np

from theodolite.synthetic.materials import Colour, Material, glazed
from theodolite.synthetic.parts import Part, box, ellipsoid, placement, rod


def tv(width: float) -> list[Part]:
    plastic, height = Material((22, 22, 25), gloss=0.3), width * 0.59
    z = 0.09 + height / 2
    picture = Material((255, 255, 255), "landscape", None, glows=True)
    return [
        box((0, 0, 0.01), (width * 0.45, 0.22, 0.02), plastic, 0.009),
        box((0, 0.02, 0.1), (0.12, 0.04, 0.18), plastic),
        box((0, 0, z), (width, 0.05, height), plastic, 0.01),
        box((0, -0.025, z + 0.006), (width - 0.07, 0.002, height - 0.082), picture),
    ]


def potted_plant(height: float, pot: Colour, rng: np.random.Generator) -> list[Part]:
    rim, radius, clay = height * 0.28, height * 0.15, Material(pot, gloss=0.15)
    parts = [
        rod((0, 0, 0), (0, 0, rim), radius * 0.7, clay, radius),
        rod((0, 0, rim * 0.86), (0, 0, rim + 0.002), radius * 1.04, clay, radius * 1.08),
        rod((0, 0, rim), (0, 0, rim + 0.004), radius * 0.93, Material((48, 36, 28), "foliage", 0.3)),
    ]
    for stem in range(5):
        turn = placement((0, 0, rim), stem * 72 + rng.uniform(-20, 20))
        out, tall = height * rng.uniform(0.05, 0.17), (height - rim) * rng.uniform(0.6, 0.88)
        parts.append(rod((0, 0.02, 0), (0, out, tall), 0.007, Material((70, 78, 38)), 0.004).moved(turn))
        for leaf, share in enumerate(np.linspace(0.3, 1, 9)):
            length, tone = height * rng.uniform(0.15, 0.22), rng.uniform(0.7, 1.35)
            green = Material((int(58 * tone), int(108 * tone), int(44 * tone)), "foliage", 0.4, gloss=0.3)
            joint = placement((0, out * share, tall * share), leaf * 137.5, rng.uniform(125, 195) - 95 * share)
            blade = ellipsoid((0, 0, length / 2), (length * 0.4, 0.008, length), green, yaw=rng.uniform(-40, 40))
            parts.append(blade.moved(turn @ joint))
    return parts


def cup(height: float, colour: Colour) -> list[Part]:
    china, radius = glazed(colour), height * 0.43
    grip = [
        (radius + 0.3 * height * np.sin(a) - 0.004, 0, height * (0.52 + 0.3 * np.cos(a)))
        for a in np.arange(5) * np.pi / 4
    ]
    return [
        rod((0, 0, 0), (0, 0, height), radius * 0.88, china, radius),
        rod((0, 0, height - 0.002), (0, 0, height + 0.0005), radius * 0.86, Material((62, 38, 22))),
        *(rod(grip[i], grip[i + 1], 0.006, china) for i in range(4)),
    ]


def bowl(width: float, colour: Colour) -> list[Part]:
    china, radius, height = glazed(colour), width / 2, width * 0.36
    inside = Material((colour[0] * 3 // 4, colour[1] * 3 // 4, colour[2] * 3 // 4))
    return [
        rod((0, 0, 0), (0, 0, height * 0.45), radius * 0.45, china, radius * 0.83),
        rod((0, 0, height * 0.45), (0, 0, height), radius * 0.83, china, radius),
        rod((0, 0, height - 0.002), (0, 0, height + 0.0005), radius * 0.93, inside),
    ]
