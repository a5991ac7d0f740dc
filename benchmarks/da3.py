"""The errors of Depth Anything 3's released weights, beside a depth sensor.

python benchmarks/da3.py CAPTURE ... [--preset P]
"""

import argparse
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from stand_in import Truth, measured

from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import invert
from theodolite.perception.reconstruct.da3 import backend, metric
from theodolite.perception.reconstruct.estimate import Group, Source


class Misses(NamedTuple):
    metres_to_the_unit: float  # the one scale that fits best, which is applied before the rest are found
    depth: float  # mean, as a share of the sensor's
    covered: float  # the share of the sensor's pixels that have a depth
    turn_deg: float  # this and the next are the 90th percentile over pairs of cameras
    shift_m: float


def misses(group: Group, truths: Sequence[DepthMap]) -> Misses:
    ratios, known = [], 0
    for frame, placed in group.items():
        sensed = cv2.resize(truths[frame].depth, placed.depth.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        both = (sensed > 0) & (placed.depth > 0)
        ratios.append(placed.depth[both] / sensed[both])
        known += np.count_nonzero(sensed)
    ratio = np.concatenate(ratios)
    scale, pairs = 1 / float(np.median(ratio)), []
    for a, b in combinations(group, 2):
        ours, true = (invert(side[a].world_from_camera) @ side[b].world_from_camera for side in (group, truths))
        turn = np.degrees(Rotation.from_matrix(ours[:3, :3].T @ true[:3, :3]).magnitude())
        pairs.append((turn, np.linalg.norm(scale * ours[:3, 3] - true[:3, 3])))
    return Misses(scale, float(np.abs(ratio * scale - 1).mean()), len(ratio) / known, *np.quantile(pairs, 0.9, axis=0))


def accuracy(truths: Sequence[Truth], preset: str) -> tuple[Misses, float, float]:
    """From colour alone. With the misses come the metric model's error in scale, and the half-width that it claims."""
    found = backend.estimate([Source(truth.colour, lens="one") for truth in truths], preset, lambda _: None)
    group = max(found.groups, key=len)
    missed = misses(group, [truth.depth_map for truth in truths])
    scale, half_width = metric.model_scale(found.gauge, group)
    return missed, scale / missed.metres_to_the_unit - 1, half_width


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("captures", nargs="+", type=Path)
    parser.add_argument("--preset", default="default")
    arguments = parser.parse_args()
    if reason := backend.unavailable(arguments.preset, print):
        raise SystemExit(reason)
    for capture in arguments.captures:
        missed, error, claimed = accuracy(measured(capture), arguments.preset)
        print(
            f"{capture.name}: depth {missed.depth:.1%} off on {missed.covered:.0%} of pixels; cameras within "
            f"{missed.turn_deg:.1f} degrees and {missed.shift_m:.2f} m; scale {error:+.1%} (claimed {claimed:.0%})"
        )
