"""Which side of a picture looks like its top. A weak cue, but the only one for a level photo stored on its side."""

import cv2
import numpy as np

from theodolite.geometry import Array

SIDE = 128
# Nats for each of the signs, from a regularised logistic fit to ordinary photos in all four turns.
WEIGHTS = np.array([5.3, 10.0, 1.3, 2.3])


def topness(colour: Array) -> Array:
    """The evidence, in nats, that the top is at the top, right, bottom or left."""
    return signs(colour) @ WEIGHTS


def signs(colour: Array) -> Array:
    small = cv2.resize(colour, (SIDE, SIDE), interpolation=cv2.INTER_AREA)[3:-3, 3:-3]
    lab = cv2.cvtColor(small, cv2.COLOR_RGB2LAB).astype(np.float32)
    return np.array([_upright_signs(np.ascontiguousarray(np.rot90(lab, turn))) for turn in range(4)])


def _upright_signs(lab: Array) -> list[float]:
    light = np.log(lab[..., 0] + 20)
    across, down = cv2.Sobel(light, -1, 1, 0), cv2.Sobel(light, -1, 0, 1)
    edges, slant = np.tanh(np.hypot(across, down) / 0.4), np.arctan2(down, across)
    steps = np.tanh((light[:-1] - light[1:]) / 0.3)
    blocks = cv2.resize(lab, (8, 8), interpolation=cv2.INTER_AREA) * [1, 2, 2]

    def plumb(cosines: Array) -> float:
        squared = cosines**2
        return np.log((edges * squared**32).mean() / ((edges * squared**2).mean() + 1e-6) + 1e-3)

    return [
        _rise(edges * np.cos(4 * slant)),  # edges slant more near the ground, far below the horizon
        (steps**3).mean() / ((steps**2).mean() + 1e-6),  # shadows start sharply under things, and fade downward
        # Left and right are more alike than top and bottom.
        np.log((np.abs(blocks - blocks[::-1]).mean() + 0.1) / (np.abs(blocks - blocks[:, ::-1]).mean() + 0.1)),
        plumb(np.cos(slant)) - plumb(np.sin(slant)),  # upright edges keep closer to the picture's axis than level ones
    ]


def _rise(values: Array) -> float:
    """The correlation with height in the picture."""
    heights = np.linspace(1, -1, len(values)) * np.sqrt(3)
    return float(values.mean(axis=1) @ heights / len(values) / (values.std() + 1e-3))
