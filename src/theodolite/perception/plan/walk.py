"""Plans a walk of few straight legs from the edge of one thing to the edge of another."""

from dataclasses import dataclass

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.plan import search
from theodolite.perception.plan.approach import End, approach
from theodolite.perception.plan.legs import Legs
from theodolite.perception.plan.terrain import lay_out
from theodolite.scene.store import Draft


@dataclass(frozen=True, eq=False)
class Walk:
    path: Array  # (legs + 1, 2), in the world
    clearances: list[float | None]  # of each leg; None if nothing but its ends is there
    unseen_m: float  # of its length
    short_m: float  # from its last point to the goal's edge
    cell_m: float


@dataclass(frozen=True)
class Blocked:
    gap_m: float  # the narrowest on the widest way, or 0
    no_room_at: int | None  # 0 for the start and 1 for the goal, if the walker cannot even stand there


def plan_walk(scene: Draft, start: End, goal: End, width: float) -> Walk | Blocked:
    terrain = lay_out(scene, start.box, goal.box, radius := width / 2)
    nodes = search.nodes_of(terrain)
    first, last = ends = [approach(terrain, end, nodes.spots, nodes.room, radius) for end in (start, goal)]
    zones = [nodes.spots[end.choices(nodes.room, radius)[0]] for end in ends]
    path = Legs(terrain, radius, 0.0, np.array([first.centre, last.centre])).between(first.centre, last.centre, *zones)
    if path is None:
        if (way := search.cheapest(terrain, nodes, first, last, radius)) is None:
            no_room_at = next((i for i, zone in enumerate(zones) if not len(zone)), None)
            return Blocked(search.narrowest_gap(terrain, nodes, first, last, radius), no_room_at)
        tight = Legs(terrain, radius, 0.0, way[[0, -1]])
        inner = terrain.room_at(way[tight.from_ends(way) > radius + 0.2]) - radius - terrain.grid.cell
        roomy = Legs(terrain, radius, float(np.clip(inner.min(initial=1), 0, search.COMFORT_M)), tight.ends)
        path = roomy.straightened(way, first.centre, last.centre, zones)
        if len(path) > 3 and roomy.spare:
            path = min(path, tight.straightened(way, first.centre, last.centre, zones), key=len)
    clearances = terrain.clearances(path, [end.footprint for end in ends])
    short = last.gap_from(path[-1])
    return Walk(terrain.in_world(path), clearances, terrain.unseen_length(path), short, terrain.grid.cell)
