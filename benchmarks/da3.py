"""Depth Anything 3: our network's time beside the makers', or the released weights' errors beside a depth sensor.

python benchmarks/da3.py speed [--preset P] [--frames N]
python benchmarks/da3.py accuracy CAPTURE ... [--preset P]
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from stand_in import Truth, measured

from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import invert
from theodolite.perception.reconstruct.da3 import backend, metric, passes
from theodolite.perception.reconstruct.da3.encoding import fitted
from theodolite.perception.reconstruct.da3.presets import preset_named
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


def speed(name: str, count: int) -> None:
    """On random weights, which cost what the released ones do. On a GPU the makers' runs under its own autocast."""
    import da3_reference
    import torch

    from theodolite.perception import networks

    preset, device = preset_named(name), networks.device()
    colours = list(np.random.default_rng(0).integers(0, 256, (count, 480, 640, 3), np.uint8))

    def timed(label: str, run: Callable[[Sequence[np.ndarray]], object]) -> np.ndarray:
        run(colours[:1])
        if device.type == "cuda":
            torch.cuda.reset_peak_memory_stats()
        started = np.array([time.perf_counter(), time.process_time()])
        run(colours)
        spent = np.array([time.perf_counter(), time.process_time()]) - started
        memory = f", {torch.cuda.max_memory_allocated() / 1e9:.1f} GB of the GPU" if device.type == "cuda" else ""
        print(f"{label}: {spent[0]:.1f} s, {spent[1]:.1f} CPU seconds{memory}", flush=True)
        return spent

    def ours(some: Sequence[np.ndarray]) -> None:
        pictures = [fitted(colour, preset.side) for colour in some]
        passes.run_geometry(preset.geometry, pictures, None)
        for picture in pictures[: metric.MOST_FRAMES * (preset.metric.checkpoint == preset.geometry.checkpoint)]:
            passes.run_metric(preset.metric, picture)

    print(f"{preset.geometry.checkpoint}, {count} frames at {preset.side} px, {device}, {networks.fast_type()}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["THEO_WEIGHTS"] = folder
        theirs = [da3_reference.saved(preset.geometry.checkpoint, Path(folder)).to(device)]
        on_gpu = device.type != "cpu"
        baseline = timed("theirs", lambda some: da3_reference.infer(theirs[0], some, preset.side, autocast=on_gpu))
        theirs.clear()
        print("ratio: {:.2f} by the clock, {:.2f} in CPU seconds".format(*baseline / timed("ours", ours)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["speed", "accuracy"])
    parser.add_argument("captures", nargs="*", type=Path)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--frames", type=int, default=16)
    arguments = parser.parse_args()
    if arguments.what == "speed":
        speed(arguments.preset, arguments.frames)
    elif reason := backend.unavailable(arguments.preset, print):
        raise SystemExit(reason)
    for capture in arguments.captures:
        missed, error, claimed = accuracy(measured(capture), arguments.preset)
        print(
            f"{capture.name}: depth {missed.depth:.1%} off on {missed.covered:.0%} of pixels; cameras within "
            f"{missed.turn_deg:.1f} degrees and {missed.shift_m:.2f} m; scale {error:+.1%} (claimed {claimed:.0%})"
        )
