"""The floor, grown from points that are said to be on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import UP, angle_between_deg, levelling, rigid, transform, unit
from theodolite.perception.reconstruct.floor import FACING, levels, refine_up
from theodolite.perception.reconstruct.surfels import surfels
from theodolite.scene.state import Ground

_HINT = "Point at an open piece of bare floor: theo floor --point fN:x%,y%"


@dataclass(frozen=True, eq=False)
class PointedFloor:
    new_from_old: Array
    tilt_deg: float
    floor_m: float
    middle: Array  # in the old world

    def stated(self, ground: Ground) -> Ground:
        x, y, _ = transform(self.new_from_old, self.middle)
        return replace(ground, floor="stated", tilt_deg=self.tilt_deg, floor_m=self.floor_m, pivot=(x, y))


def floor_through(maps: Sequence[DepthMap], points: Array, names: Sequence[str]) -> PointedFloor:
    surface = surfels(maps)
    apart = np.linalg.norm(surface.points - points[:, None], axis=2)
    for name, near in zip(names, apart < 0.12, strict=True):
        if near.sum() < 3 or np.linalg.norm(surface.normals[near].mean(axis=0)) < 0.8:
            raise InputError("not_floor", f"{name} is not on a flat surface.", _HINT)
    facing = unit(surface.normals[apart.min(axis=0) < 0.12].mean(axis=0))
    up, tilt_deg = refine_up(surface, UP if angle_between_deg(facing, UP) < 15 else facing)
    if np.ptp(points @ up) > 0.08:
        message = f"Those points are not on one floor: their heights differ by {np.ptp(points @ up):.2f} m."
        raise InputError("not_floor", message, _HINT)
    level = (surface.normals @ up > FACING) & (np.abs(surface.points @ up - np.mean(points @ up)) < 0.05)
    height = float(np.median(surface.points[level] @ up)) if level.any() else np.inf
    if np.median([view.position @ up for view in maps]) < height:
        raise InputError("not_floor", "That surface does not lie under the cameras.", _HINT)
    for lower in levels(surface, up):
        # A step is lower than furniture, and a gallery is higher.
        if 0.35 < height - lower.height < 1.3 and len(lower.members) > level.sum():
            message = f"That is the top of some furniture: a larger floor lies {height - lower.height:.2f} m below it."
            raise InputError("not_floor", message, _HINT)
    floor_m = 0.006 + 0.5 * float(np.percentile(surface.noise[level], 25))
    return PointedFloor(rigid(levelling(up), -height * UP), tilt_deg, floor_m, surface.points[level].mean(axis=0))
