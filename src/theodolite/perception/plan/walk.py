"""Plans a walk of few straight legs from the edge of one thing to the edge of another."""

from dataclasses import dataclass

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.plan import search
from theodolite.perception.plan.approach import End, approach
from theodolite.perception.plan.terrain import BLOCK, Terrain, lay_out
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
    path = _Legs(terrain, radius, 0.0, np.array([first.centre, last.centre])).between(first.centre, last.centre, *zones)
    if path is None:
        if (way := search.cheapest(terrain, nodes, first, last, radius)) is None:
            no_room_at = next((i for i, zone in enumerate(zones) if not len(zone)), None)
            return Blocked(search.narrowest_gap(terrain, nodes, first, last, radius), no_room_at)
        tight = _Legs(terrain, radius, 0.0, way[[0, -1]])
        inner = terrain.room_at(way[tight.from_ends(way) > radius + 0.2]) - radius - terrain.grid.cell
        roomy = _Legs(terrain, radius, float(np.clip(inner.min(initial=1), 0, search.COMFORT_M)), tight.ends)
        # Of two with as many legs, the first is kept.
        path = min((legs.straightened(way, first.centre, last.centre, zones) for legs in (roomy, tight)), key=len)
    clearances = terrain.clearances(path, [end.footprint for end in ends])
    short = last.gap_from(path[-1])
    return Walk(terrain.in_world(path), clearances, terrain.unseen_length(path), short, terrain.grid.cell)


@dataclass(frozen=True, eq=False)
class _Legs:
    """Straight legs that keep the radius clear, and some more to spare except near the ends."""

    terrain: Terrain
    radius: float
    spare: float
    ends: Array

    def from_ends(self, points: Array) -> Array:
        return np.sqrt(np.minimum(*((points[..., 0] - x) ** 2 + (points[..., 1] - y) ** 2 for x, y in self.ends)))

    def fits(self, points: Array) -> Array:
        spare = self.spare and np.clip((self.from_ends(points) - self.radius) / 3, 0, self.spare)
        return self.terrain.room_at(points) >= self.radius + spare

    def straightened(self, way: Array, start: Array, goal: Array, zones: list[Array]) -> Array:
        """From each corner to the farthest spot of the way in plain sight. The outer legs then aim at the centres."""
        corners = [0]
        while (at := corners[-1]) < len(way) - 1 or len(corners) < 2:
            ahead = np.arange(len(way) - 1, at, -1 - (len(way) - at) // 40)
            steps = int(np.abs(way[at:] - way[at]).max() / self.terrain.grid.cell / 1.5) + 2
            clear = ahead[self.fits(np.linspace(way[at], way[ahead], steps)).all(axis=0)]
            corners.append(clear[0] if len(clear) else min(at + 1, len(way) - 1))
        path = way[corners]
        for centre, zone in ((start, zones[0]), (goal, zones[1])):
            for kept in range(min(2, len(path) - 1), 0, -1):
                if (leg := self.between(centre, path[kept], zone, None)) is not None:
                    path = np.vstack([leg, path[kept + 1 :]])
                    break
            path = path[::-1]
        return path

    def between(self, start: Array, end: Array, leaving: Array, reaching: Array | None) -> Array | None:
        """The part of a line from where it first fits among some spots to where it last does among others."""
        cell = self.terrain.grid.cell
        samples = np.linspace(start, end, int(np.linalg.norm(end - start) / cell) + 2)
        fits = self.fits(samples)

        def among(spots: Array) -> Array:
            near = np.flatnonzero(fits)
            if len(spots):
                near = near[
                    (np.abs(samples[near] - spots.mean(axis=0)) < np.ptp(spots, axis=0) + BLOCK * cell).all(axis=1)
                ]
            apart = np.abs((samples[near] @ [1, 1j])[:, None] - spots @ [1, 1j])
            return near[(apart < BLOCK * cell).any(axis=1)]

        firsts, lasts = among(leaving), [len(samples) - 1] if reaching is None else among(reaching)
        if len(firsts) and len(lasts) and firsts[0] < lasts[-1] and fits[firsts[0] : lasts[-1] + 1].all():
            return samples[[firsts[0], lasts[-1]]]
        return None
