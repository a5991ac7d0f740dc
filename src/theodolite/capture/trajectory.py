"""Poses sampled in time, and the pose at any moment between them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from theodolite.capture.poses import POSE_COLUMNS, from_quaternions, tracked
from theodolite.capture.text import read_table
from theodolite.errors import InputError
from theodolite.geometry import Array

MAX_GAP_S = 0.15  # over longer, a hand-held camera strays from the straight path by a degree or so
_SAME_MOMENT_S = 0.001  # trajectories often round the frames' times


@dataclass(frozen=True)
class Trajectory:
    times: Array  # increasing
    samples: Array  # tx ty tz qx qy qz qw
    present: Array  # False where tracking was lost

    def at(self, moments: Array) -> list[Array | None]:
        """The pose at each moment; None outside the trajectory and across a gap in tracking."""
        from scipy.spatial.transform import Rotation, Slerp

        near = nearest(self.times, moments)
        on_sample = self.present[near] & (np.abs(self.times[near] - moments) <= _SAME_MOMENT_S)
        following = np.searchsorted(self.times, moments)
        before, after = np.maximum(following - 1, 0), np.minimum(following, len(self.times) - 1)
        between = (before < after) & self.present[before] & self.present[after]
        between &= self.times[after] - self.times[before] <= MAX_GAP_S

        table = self.samples[near]
        if between.any():
            times, samples = self.times[self.present], self.samples[self.present]
            for axis in range(3):
                table[between, axis] = np.interp(moments[between], times, samples[:, axis])
            table[between, 3:] = Slerp(times, Rotation.from_quat(samples[:, 3:]))(moments[between]).as_quat()
        return from_quaternions(table, between | on_sample)


def read_trajectory(path: Path) -> Trajectory:
    """Reads lines of `timestamp tx ty tz qx qy qz qw`, in any order. Of lines with one time, the first counts."""
    table, rows = read_table(path, ("timestamp", *POSE_COLUMNS))
    present = tracked(table[:, 1:], [row.place for row in rows])
    times, first = np.unique(table[:, 0], return_index=True)
    first = first[np.isfinite(times)]
    if not present[first].any():
        raise InputError("no_poses", f"{path} holds no poses.", "Export the trajectory again.")
    return Trajectory(table[first, 0], table[first, 1:], present[first])


def nearest(times: Array, moments: Array) -> Array:
    """For each moment, the index of the closest of the increasing `times`."""
    following = np.searchsorted(times, moments)
    before, after = np.maximum(following - 1, 0), np.minimum(following, len(times) - 1)
    return np.where(moments - times[before] <= times[after] - moments, before, after)
