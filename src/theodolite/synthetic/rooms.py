"""The demo room and seeded random rooms."""

import numpy as np

from theodolite.synthetic import furniture, layout, props
from theodolite.synthetic.model import Room, Thing, place
from theodolite.synthetic.shell import shell
from theodolite.synthetic.walk import held, orbit, sightings

__all__ = ["Room", "Thing", "demo_room", "random_room"]

_CHANCES = {"bed": 0.3, "sofa": 0.85, "cabinet": 0.9, "refrigerator": 0.45, "potted plant": 0.8}

# x, y and z in metres; heading, dip and roll in degrees.
_DEMO_WALK = (
    (0.45, 0.5, 1.6, 36, 17, 1),
    (1.4, 0.3, 1.55, 58, 19, -1),
    (2.5, 0.3, 1.6, 80, 19, 1.5),
    (3.5, 0.35, 1.55, 106, 17, -1),
    (4.6, 0.5, 1.6, 132, 16, 0.5),
    (5.3, 1.0, 1.55, 150, 15, 2),
    (4.8, 2.1, 1.5, 174, 18, -1.5),
    (4.2, 3.3, 1.55, 200, 19, 1),
    (3.2, 4.4, 1.6, 236, 22, -2),
    (2.1, 4.6, 1.65, 268, 23, 1),
    (1.0, 4.5, 1.6, 303, 20, -1),
    (0.4, 3.7, 1.6, 335, 18, 1.5),
)


def demo_room() -> Room:
    """A living and dining room, seen in twelve frames."""
    size, height, oak = (6.0, 5.0), 2.6, (134, 84, 48)
    table = place("dining table", furniture.dining_table(1.5, 0.9, 0.75, oak), (2.1, 2.4, 0), 270)
    chair = furniture.chair(0.44, 0.92, (96, 60, 38), (206, 190, 160))
    cabinet = place("cabinet", furniture.cabinet(1.4, 0.42, 0.5, (226, 222, 214), (232, 228, 220)), (5.72, 2.3, 0), 180)
    things = [
        table,
        place("chair", chair, (2.1, 1.66, 0), 94),
        place("chair", chair, (2.1, 3.14, 0), 266),
        place("chair", chair, (1.05, 2.4, 0), 5),
        place("chair", chair, (3.16, 2.4, 0), 174),
        place("sofa", furniture.sofa(2.1, 0.92, 0.88, (70, 100, 134), (214, 170, 84)), (4.2, 4.46, 0), 270),
        cabinet,
        place("tv", props.tv(1.1), (5.74, 2.3, cabinet.top), 180),
        place("potted plant", props.potted_plant(1.15, (178, 98, 62), np.random.default_rng(1)), (5.5, 3.55, 0), 180),
        place("cup", props.cup(0.11, (240, 238, 232)), (1.7, 2.25, table.top), 300),
        place("bowl", props.bowl(0.26, (232, 234, 238)), (2.25, 2.45, table.top), 270),
    ]
    cameras = [held((x, y, z), heading, down, roll) for x, y, z, heading, down, roll in _DEMO_WALK]
    return Room(size, height, things, cameras, shell(size, height, (226, 220, 206), (196, 166, 128)))


def random_room(seed: int, frames: int = 12) -> Room:
    """A dining table with chairs, and at least one piece by the walls. Two or more frames show each thing."""
    if frames < 2:
        raise ValueError(f"A room needs at least 2 frames, not {frames}.")
    rng = np.random.default_rng(seed)
    while True:
        size, height = (rng.uniform(5.4, 6.8), rng.uniform(5.0, 6.0)), rng.uniform(2.4, 3.0)
        cameras = orbit(size, frames, rng)
        eyes = np.array(cameras)[:, :3, 3]
        groups = [layout.dining_group(size, rng)]
        if not layout.clear_of(groups[0], eyes):
            continue
        for label, chance in _CHANCES.items():
            if rng.random() < chance:
                groups.append(layout.wall_group(label, size, _flat(groups), eyes, rng))
        seen = dict(zip(_flat(groups), sightings(_flat(groups), cameras), strict=True))
        kept = [group for group in groups if group and all(seen[thing] >= 2 for thing in group)]
        if len(kept) > 1 and kept[0] is groups[0]:
            walls = shell(size, height, layout.pick(rng, layout.PAINTS), layout.pick(rng, layout.FLOORS))
            return Room(size, height, _flat(kept), cameras, walls)


def _flat(groups: list[list[Thing]]) -> list[Thing]:
    return [thing for group in groups for thing in group]
