"""The level surfaces along a given up, and which of them is the floor."""

from dataclasses import dataclass

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import unit
from theodolite.perception.reconstruct.surfels import CELL_M, Surfels

FACING = np.cos(np.radians(20))
LEAST_AREA_M2 = 0.1


@dataclass(frozen=True)
class Level:
    """A surface that faces up."""

    height: float
    members: Array  # indices of its surfels

    @property
    def area_m2(self) -> float:
        return len(self.members) * CELL_M**2


def levels(surface: Surfels, up: Array) -> list[Level]:
    """From the lowest to the highest."""
    facing = np.flatnonzero(surface.normals @ up > FACING)
    if not len(facing):
        return []
    heights = (surface.points @ up)[facing]
    base = heights.min() - 0.1
    bins = ((heights - base) / 0.01).astype(int)
    counts = np.bincount(bins, minlength=bins.max() + 10).astype(float)
    density = cv2.GaussianBlur(counts[None], (17, 1), 2, borderType=cv2.BORDER_REFLECT)[0]
    peaks = np.flatnonzero((density[1:-1] > density[:-2]) & (density[1:-1] >= density[2:])) + 1
    found, free, thickness = [], np.ones(len(facing), bool), np.minimum(0.025 + surface.noise[facing], 0.06)
    for peak in peaks[np.argsort(-density[peaks])][:12]:
        off = np.abs(heights - (base + 0.01 * (peak + 0.5)))
        near = free & (off < thickness)
        if near.sum() * CELL_M**2 >= LEAST_AREA_M2:
            found.append(Level(float(np.median(heights[near])), facing[near]))
            free &= off > 0.08
    return sorted(found, key=lambda level: level.height)


def refine_up(surface: Surfels, up: Array) -> tuple[Array, float]:
    """The normal that all level surfaces share, and a 90% bound on its error in degrees.

    A table and the floor together fix it far better than patches' own normals do. Walls join in, more weakly:
    they matter only where little that is level was seen.
    """
    span = 0.0
    for _ in range(4):
        scatter = np.zeros((3, 3))
        for level in levels(surface, up):
            points, weights = surface.points.take(level.members, 0), 1 / (0.008 + surface.noise[level.members]) ** 2
            offsets = points - weights @ points / weights.sum()
            weights = weights / (1 + (offsets @ up) ** 2 * weights)
            scatter += (offsets * weights[:, None]).T @ offsets
        walls = surface.normals.compress(np.abs(surface.normals @ up) < 0.15, axis=0)
        values, vectors = np.linalg.eigh(scatter + 20 * walls.T @ walls + 30 * (np.eye(3) - np.outer(up, up)))
        up, span = unit(vectors[:, 0] * np.sign(vectors[:, 0] @ up)), values[1] - values[0]
    # Errors of neighbouring patches go together, so the fit is worth far fewer points than it has.
    return up, float(np.hypot(0.25, np.degrees(7 / np.sqrt(max(span, 1.0)))))


def find_floor(surface: Surfels, up: Array, positions: Array) -> Level | None:
    """The lowest level surface with next to nothing under it, if the cameras' height says that it is the floor.

    The largest one is often a table. A table that is the lowest thing seen is told from a floor under a low camera
    by its size, or by tall things that stand on it.
    """
    heights = surface.points @ up
    found = levels(surface, up)
    for level in found:
        # A shiny floor mirrors things to below itself, and a stairwell opens it: a much larger level just above wins.
        if any(0 < other.height - level.height < 0.35 and other.area_m2 > 4 * level.area_m2 for other in found):
            continue
        under = (heights < level.height - 0.15 - 3 * surface.noise).sum() * CELL_M**2
        if under > max(0.05, 0.1 * level.area_m2):
            return None
        above = float(np.median(positions @ up)) - level.height
        if above < 0.05:
            return None
        if above >= 1.0 or _span(surface.points[level.members]) > 2.5 or _has_table(found, level):
            return level
        return None
    return None


def _span(points: Array) -> float:
    offsets = points - points.mean(axis=0)
    along = offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
    return float(np.ptp(np.percentile(along, [1, 99])))


def _has_table(found: list[Level], floor: Level) -> bool:
    return any(0.38 < level.height - floor.height < 1.1 and level.area_m2 > 0.25 for level in found)
