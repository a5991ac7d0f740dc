"""Random furniture and where it stands. A group is a piece together with whatever stands on or round it."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from theodolite.geometry import Array
from theodolite.synthetic import furniture, props
from theodolite.synthetic.materials import Colour
from theodolite.synthetic.model import Thing, place
from theodolite.synthetic.parts import Part, bounds

Rng = np.random.Generator

TIMBERS = ((120, 76, 46), (176, 128, 80), (84, 54, 38), (146, 92, 54), (198, 164, 116))
CLOTHS = ((66, 96, 132), (150, 62, 54), (112, 116, 120), (82, 116, 96), (196, 180, 152), (204, 156, 66))
GLAZES = ((240, 238, 232), (196, 58, 48), (58, 104, 170), (226, 186, 70))
FLOORS = ((196, 166, 128), (168, 150, 132), (210, 192, 164), (150, 116, 86))
PAINTS = ((226, 220, 206), (206, 216, 220), (212, 218, 202), (232, 228, 224))


def pick(rng: Rng, palette: tuple[Colour, ...]) -> Colour:
    """One of the palette's colours, slightly altered."""
    r, g, b = np.clip(palette[rng.integers(len(palette))] * (rng.uniform(0.9, 1.06) + rng.normal(0, 0.012, 3)), 0, 255)
    return int(r), int(g), int(b)


def dining_group(size: tuple[float, float], rng: Rng) -> list[Thing]:
    """A table near the middle of the room, two to six chairs, and one or two things on the table."""
    chairs = int(rng.integers(2, 7))
    length, width = rng.uniform(1.45 if chairs > 4 else 1.2, 1.8), rng.uniform(0.78, 0.98)
    timber, facing = pick(rng, TIMBERS), rng.uniform(0, 360)
    x, y = np.array(size) / 2 + rng.uniform(-0.25, 0.25, 2)
    table = place(
        "dining table", furniture.dining_table(length, width, rng.uniform(0.72, 0.78), timber), (x, y, 0), facing
    )
    chair = furniture.chair(
        rng.uniform(0.41, 0.47), rng.uniform(0.86, 1), timber, pick(rng, CLOTHS), int(rng.integers(2, 5))
    )
    seats = [(along * length / 4, side * width / 2, 0, side) for along in (-1, 1) for side in (-1, 1)]
    seats += [(end * length / 2, 0, end, 0) for end in (-1, 1)]
    group = [table]
    for i in rng.permutation(6)[:chairs]:
        (x, y, out_x, out_y), pulled = seats[i], rng.uniform(0.31, 0.42)
        inward = facing + 90 + np.degrees(np.arctan2(-out_y, -out_x)) + rng.uniform(-10, 10)
        group.append(place("chair", chair, (*table.beside(x + out_x * pulled, y + out_y * pulled), 0), inward))
    crockery = {
        "cup": props.cup(rng.uniform(0.09, 0.12), pick(rng, GLAZES)),
        "bowl": props.bowl(rng.uniform(0.18, 0.26), pick(rng, GLAZES)),
    }
    for side, (label, parts) in zip((-1, 1), list(crockery.items())[: rng.integers(1, 3)], strict=False):
        spot = table.beside(side * rng.uniform(0.15, length / 2 - 0.2), rng.uniform(-0.2, 0.2))
        group.append(place(label, parts, (*spot, table.top), rng.uniform(0, 360)))
    return group


def wall_group(label: str, size: tuple[float, float], others: list[Thing], eyes: Array, rng: Rng) -> list[Thing]:
    """A piece with its back to a wall, clear of other things and of the cameras at `eyes`; empty if none fits."""
    parts = WALL_PIECES[label](rng)
    low, high = bounds(tuple(parts), np.eye(3))
    width, depth, height = high - low
    screen = props.tv(rng.uniform(0.8, min(width, 1.25))) if label == "cabinet" and height < 0.7 else []
    for _ in range(12):
        wall, askew = int(rng.integers(4)), rng.uniform(-6, 6)
        along = rng.uniform(width / 2 + 0.2, size[1 - wall % 2] - width / 2 - 0.2)
        out = depth / 2 + width / 2 * abs(np.sin(np.radians(askew))) + rng.uniform(0.06, 0.15)
        x, y = ((out, along), (along, out), (size[0] - out, along), (along, size[1] - out))[wall]
        group = [place(label, parts, (x, y, 0), wall * 90 + askew)]
        if screen:
            group.append(place("tv", screen, (x, y, group[0].top), wall * 90 + askew + rng.uniform(-5, 5)))
        if clear_of(group, eyes) and all(group[0].clearance(other) > 0.2 for other in others):
            return group
    return []


def clear_of(things: list[Thing], eyes: Array) -> bool:
    """Whether the things keep out of each other and leave room for a camera at each of `eyes`."""
    apart = all(a.clearance(b) > -1e-9 for a, b in combinations(things, 2))
    return apart and all(thing.distance_to(eyes).min() > 0.35 for thing in things)


def _cabinet(rng: Rng) -> list[Part]:
    height = rng.uniform(0.42, 0.6) if rng.random() < 0.75 else rng.uniform(0.8, 1.1)
    return furniture.cabinet(
        rng.uniform(1.1, 1.7), rng.uniform(0.38, 0.48), height, pick(rng, TIMBERS), pick(rng, PAINTS)
    )


WALL_PIECES: dict[str, Callable[[Rng], list[Part]]] = {
    "bed": lambda rng: furniture.bed(
        rng.uniform(1.9, 2.05), rng.uniform(0.95, 1.5), pick(rng, TIMBERS), pick(rng, CLOTHS)
    ),
    "sofa": lambda rng: furniture.sofa(
        rng.uniform(1.6, 2.3), rng.uniform(0.84, 0.96), rng.uniform(0.82, 0.92), pick(rng, CLOTHS), pick(rng, CLOTHS)
    ),
    "cabinet": _cabinet,
    "refrigerator": lambda rng: furniture.refrigerator(
        rng.uniform(0.58, 0.75), rng.uniform(0.6, 0.68), rng.uniform(1.45, 1.8), (232, 233, 232)
    ),
    "potted plant": lambda rng: props.potted_plant(rng.uniform(0.8, 1.3), pick(rng, ((176, 98, 62), *GLAZES)), rng),
}
