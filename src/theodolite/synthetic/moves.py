"""A room in which one thing moves while the camera goes round."""

from dataclasses import dataclass, replace

import numpy as np

from theodolite.geometry import Array
from theodolite.synthetic.layout import clear_of
from theodolite.synthetic.model import Room, Thing
from theodolite.synthetic.parts import placement
from theodolite.synthetic.walk import sightings


@dataclass(frozen=True, eq=False)
class Move:
    thing: int  # index into the room's things
    moments: list[Room]  # the room in each frame

    def at(self, frame: int) -> Thing:
        return self.moments[frame].things[self.thing]


def moved(thing: Thing, shift: Array, turn_deg: float) -> Thing:
    """Turned anticlockwise about its own middle, and shifted."""
    (x, y, z), (to_x, to_y, to_z) = thing.centre, thing.centre + shift
    pose = placement((to_x, to_y, to_z), turn_deg) @ placement((-x, -y, -z))
    return Thing(thing.label, tuple(part.moved(pose) for part in thing.parts), (thing.facing_deg + turn_deg) % 360)


def slide(room: Room, thing: int, shift: Array, turn_deg: float, start: int, end: int) -> Move:
    """It leaves after frame `start` and has arrived by frame `end`, at an even pace."""
    shares = np.clip((np.arange(len(room.cameras)) - start) / (end - start), 0, 1).tolist()
    before, after = room.things[:thing], room.things[thing + 1 :]
    rooms = {
        s: replace(room, things=[*before, moved(room.things[thing], s * shift, s * turn_deg), *after])
        for s in {*shares}
    }
    return Move(thing, [rooms[share] for share in shares])


def random_move(room: Room, rng: np.random.Generator, start: int, end: int) -> Move | None:
    """Something that stands free on the floor goes 0.4 to 1.5 m and turns by up to 90°, in view before and after."""
    free = [i for i, thing in enumerate(room.things) if thing.bottom < 0.02 and not _carries(room, thing)]
    labels = rng.permutation(sorted({room.things[i].label for i in free}))
    eyes = np.array(room.cameras)[:, :3, 3]
    for label in np.repeat(labels, 30):
        heading = rng.uniform(0, 2 * np.pi)
        thing = int(rng.choice([i for i in free if room.things[i].label == label]))
        shift = rng.uniform(0.4, 1.5) * np.array([np.cos(heading), np.sin(heading), 0])
        turn, others = rng.uniform(-90, 90), room.things[:thing] + room.things[thing + 1 :]
        if not _fits(room, moved(room.things[thing], shift, turn), others):
            continue
        move = slide(room, thing, shift, turn, start, end)
        way = [move.at(frame) for frame in range(end, start, -1)]
        clear = all(clear_of([move.at(frame)], eyes[frame : frame + 1]) for frame in range(start, len(eyes)))
        if not clear or not all(_fits(room, one, others) for one in way):
            continue
        before = sightings(room.things, room.cameras[: start + 1])[thing]
        if min(before, sightings(move.moments[end].things, room.cameras[end:])[thing]) >= 2:
            return move
    return None


def _carries(room: Room, thing: Thing) -> bool:
    return any(abs(other.bottom - thing.top) < 0.02 and thing.clearance(other) < 0.02 for other in room.things)


def _fits(room: Room, thing: Thing, others: list[Thing]) -> bool:
    inside = (thing.corners[:, :2] > 0.03).all() and (thing.corners[:, :2] < np.array(room.size) - 0.03).all()
    return bool(inside) and all(thing.clearance(other) > 0 for other in others)
