"""Makes a way of many small steps into a few straight legs."""

from dataclasses import dataclass

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.plan.terrain import BLOCK, Terrain

LEG_WORTH_M = 0.4  # how much longer a way may get to save a leg
SHORTEST_LEG_M = 0.19  # a first or last leg shorter than this is not worth its turn
_NUDGES = np.stack(np.meshgrid(*[[-0.2, -0.08, 0, 0.08, 0.2]] * 2), axis=-1).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Legs:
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

    def clear(self, start: Array, ends: Array) -> Array:
        offsets = ends - start
        steps = int(np.abs(offsets).max(initial=0) / self.terrain.grid.cell / 2 + 2.25)
        return np.all(self.fits(start + np.linspace(0, 1, steps)[:, None, None] * offsets), axis=0)

    def merged(self, path: Array) -> Array:
        """With one corner in the place of two, near where their outer legs would meet, wherever that fits."""
        at = 0
        while at + 3 < len(path):
            a, b, c, d = stretch = path[at : at + 4]
            shares = np.linalg.lstsq(np.column_stack([b - a, d - c]), d - a)[0]
            spots = np.vstack([a + shares[0] * (b - a) + _NUDGES, (b + c) / 2 + _NUDGES])
            lengths = np.linalg.norm(spots - a, axis=1) + np.linalg.norm(spots - d, axis=1)
            extra = lengths - np.linalg.norm(np.diff(stretch, axis=0), axis=1).sum()
            tried = np.flatnonzero((extra < LEG_WORTH_M) & self.fits(spots))
            for end in (a, d):
                tried = tried[self.clear(end, spots[tried])]
            if len(tried):
                path = np.vstack([path[: at + 1], spots[tried[np.argmin(extra[tried].round(6))]], path[at + 3 :]])
            else:
                at += 1
        return path

    def straightened(self, way: Array, start: Array, goal: Array, zones: list[Array]) -> Array:
        """From each corner to the farthest spot of the way in plain sight. The outer legs then aim at the centres."""
        corners = [0]
        while (at := corners[-1]) < len(way) - 1 or len(corners) < 2:
            ahead = np.arange(len(way) - 1, at, -1 - (len(way) - at) // 40)
            clear = ahead[self.clear(way[at], way[ahead])]
            corners.append(clear[0] if len(clear) else min(at + 1, len(way) - 1))
        path = self.merged(way[corners])
        for centre, zone in ((start, zones[0]), (goal, zones[1])):
            for kept in range(min(2, len(path) - 1), 0, -1):
                if (leg := self.between(centre, path[kept], zone, None)) is not None:
                    path = np.vstack([leg, path[kept + 1 :]])
                    break
            if len(path) > 2 and np.linalg.norm(path[1] - path[0]) < SHORTEST_LEG_M:
                path = path[1:]
            path = path[::-1]
        return path

    def between(self, start: Array, end: Array, leaving: Array, reaching: Array | None) -> Array | None:
        """The part of a line from where it first fits among some spots to where it last does among others."""
        cell = self.terrain.grid.cell
        samples = np.linspace(start, end, int(np.linalg.norm(end - start) / cell + 2.001))
        fits = self.fits(samples)

        def among(spots: Array) -> Array:
            near = np.flatnonzero(fits)
            if len(spots):
                near = near[
                    (np.abs(samples[near] - spots.mean(axis=0)) < np.ptp(spots, axis=0) + BLOCK * cell).all(axis=1)
                ]
            apart = np.abs((samples[near] @ [1, 1j])[:, None] - spots @ [1, 1j])
            return near[(apart < (BLOCK + 0.01) * cell).any(axis=1)]

        firsts, lasts = among(leaving), [len(samples) - 1] if reaching is None else among(reaching)
        if len(firsts) and len(lasts) and firsts[0] < lasts[-1] and fits[firsts[0] : lasts[-1] + 1].all():
            return samples[[firsts[0], lasts[-1]]]
        return None
