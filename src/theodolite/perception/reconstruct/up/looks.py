"""Which side of a picture looks like its top. A weak cue, but the only one for a level photo stored on its side."""

import cv2
import numpy as np

from theodolite.geometry import Array

AREA = 256 * 256
WEIGHTS = np.array([-4.8, 6.9, 7.1])  # nats for each sign, from a logistic fit to ordinary photos in all four turns
MOST = 3.0  # nats; an odd picture can show any of the signs strongly


def topness(colour: Array) -> Array:
    """The evidence, in nats, that the top is at the top, right, bottom or left."""
    return MOST * np.tanh(signs(colour) @ WEIGHTS / MOST)


def signs(colour: Array) -> Array:
    """A row for each side. Opposite sides get opposite values, so the picture's shape favours none."""
    shrink = np.sqrt(AREA / colour[..., 0].size)
    size = [max(32, round(shrink * side)) for side in colour.shape[1::-1]]
    grey = cv2.resize(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)[4:-4, 4:-4]
    light = np.log(grey.astype(np.float32) + 20)
    across, down = cv2.Sobel(light, -1, 1, 0), cv2.Sobel(light, -1, 0, 1)
    edges = np.tanh(np.hypot(across, down) / 0.4)
    slanting = np.sin(2 * np.arctan2(down, across)) ** 2
    coarse = cv2.resize(light, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    # Edges slant more near the ground, far below the horizon, and run square higher up.
    maps = edges * slanting, edges * (1 - 2 * slanting)
    top, left = np.array([*map(_rise, maps), _skew(coarse)]), np.array([*(_rise(m.T) for m in maps), _skew(coarse.T)])
    # On a bare wall the signs are noise.
    return min(1.0, edges.mean() / 0.2) * np.array([top, -left, -top, left])


def _rise(values: Array) -> float:
    """The correlation with height in the picture."""
    heights = np.linspace(1, -1, len(values)) * np.sqrt(3)
    return float(values.mean(axis=1) @ heights / len(values) / (values.std() + 1e-3))


def _skew(light: Array) -> float:
    """Under light from above, shadows start sharply beneath things and fade downward."""
    steps = np.tanh((light[:-1] - light[1:]) / 0.5)
    return float((steps**3).mean() / ((steps**2).mean() + 1e-6))
