"""The map of what a cell has found, which need not be in the scene."""

from typing import Any

import numpy as np
from matplotlib import pyplot

from theodolite.agents.harnesses.kernel.inside.pictures import show
from theodolite.geometry import Array
from theodolite.geometry.boxes import upright_box
from theodolite.geometry.poses import levelled

_MOST_CAMERA_LABELS = 16


def draw(
    xyz: Array, rgb: Array, poses: dict[int, Array], things: dict[str, list[Array]], ahead: Array | None, unit: str
) -> None:
    """Under the camera `ahead`, if there is one, is the origin, and it looks up the page."""
    across = np.eye(3)[:, :2] if ahead is None else levelled(ahead[:3, :3])[:, [0, 2]]
    origin = np.zeros(3) if ahead is None else ahead[:3, 3]

    def flat(points: Array) -> tuple[Any, Any]:
        x, y = ((points - origin) @ across).T
        return x, y

    figure, axes = pyplot.subplots(figsize=(9, 9), dpi=100)
    low = np.flatnonzero(xyz[:, 2] < max(pose[2, 3] for pose in poses.values()))  # so that no ceiling covers it
    low = low[np.argsort(xyz[low, 2])]
    axes.scatter(*flat(xyz[low]), c=rgb[low] / 255, s=9, linewidths=0)
    label: dict[str, Any] = {
        "parse_math": False,
        "bbox": {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1},
    }
    for index, (number, pose) in enumerate(poses.items()):
        axes.quiver(*flat(pose[:3, 3]), *levelled(pose[:3, :3])[:, 2] @ across, width=0.003, scale=25)
        if index % (1 + (len(poses) - 1) // _MOST_CAMERA_LABELS) == 0:
            axes.text(*flat(pose[:3, 3]), f"f{number}", fontsize=8, va="top", **label)
    for name, places in things.items():
        known = (points[np.isfinite(points).all(axis=1)] for points in places)
        if not (boxes := [upright_box(points) for points in known if len(points)]):
            print(f"{name} has no point with depth, so it is not on the map.")
            continue
        (line,) = axes.plot(*flat(boxes[-1].corners()[[0, 2, 6, 4, 0]]), linewidth=2, marker=".")
        axes.plot(*flat(np.array([box.centre for box in boxes])), "o:", color=line.get_color())
        axes.text(*flat(boxes[-1].centre), str(name), color=line.get_color(), ha="center", weight="bold", **label)
    names = ("x", "y") if ahead is None else ("to the camera's right", "ahead of the camera")
    axes.set(xlabel=f"{names[0]} ({unit})", ylabel=f"{names[1]} ({unit})", aspect="equal")
    axes.grid(alpha=0.3)
    show(figure, "The map from above. A dotted path ends at the box.")
