"""Surfaces: a colour multiplied by a procedural pattern."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from theodolite.geometry import Array

Colour = tuple[int, int, int]
GAMMA = 2.2


@dataclass(frozen=True)
class Material:
    colour: Colour  # sRGB
    pattern: str = "plain"
    repeat: float | None = 1.0  # metres after which the pattern repeats; None stretches it once over a part's front
    gloss: float = 0.0
    glows: bool = False  # shows its own colour whatever the light


def wood(colour: Colour) -> Material:
    return Material(colour, "grain", 0.8, gloss=0.25)


def cloth(colour: Colour) -> Material:
    return Material(colour, "weave", 0.9)


def glazed(colour: Colour) -> Material:
    return Material(colour, gloss=0.6)


@cache
def tile(pattern: str) -> Array:
    """The pattern as factors (rows, columns, 3) on linear colour. Grain runs along the rows."""
    factors = _PATTERNS[pattern](np.random.default_rng(5))
    if factors.ndim == 2:
        factors = np.dstack([factors] * 3)
    return factors.astype(np.float32)


def sample(image: Array, x: Array, y: Array) -> Array:
    """Bilinear look-ups (channels, n) in an image that wraps round."""
    where = np.zeros((2, -(-len(x) // 256), 256), np.float32)  # OpenCV takes no more than 32767 in a row
    where.reshape(2, -1)[0, : len(x)], where.reshape(2, -1)[1, : len(x)] = x, y
    found = cv2.remap(image, where[0], where[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return np.stack(cv2.split(found)).reshape(image.shape[2], -1)[:, : len(x)]


def _noise(rng: np.random.Generator, size: int, along: float, across: float) -> Array:
    """Smooth noise of unit spread that wraps round, with features of about `along` by `across` texels."""
    fy, fx = np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size)
    spectrum = np.fft.rfft2(rng.normal(size=(size, size))) * np.exp(-8 * ((fx * along) ** 2 + (fy * across) ** 2))
    field = np.fft.irfft2(spectrum)
    return (field - field.mean()) / field.std()


def _plain(rng: np.random.Generator) -> Array:
    return 1 + 0.008 * _noise(rng, 128, 14, 14) + 0.008 * _noise(rng, 128, 1, 1)


def _grain(rng: np.random.Generator, size: int = 256) -> Array:
    rings = np.sin(5 * _noise(rng, size, 110, 14))
    return 1 + 0.07 * rings + 0.07 * _noise(rng, size, 30, 1.2) + 0.07 * _noise(rng, size, 60, 12)


def _weave(rng: np.random.Generator) -> Array:
    return 1 + 0.04 * (_noise(rng, 256, 3, 1) + _noise(rng, 256, 1, 3)) + 0.04 * _noise(rng, 256, 22, 12)


def _boards(rng: np.random.Generator) -> Array:
    floor = _grain(rng, 512)
    for row in range(0, 512, 32):
        strip = floor[row : row + 32]
        for board in (strip[:, :256], strip[:, 256:]):
            board *= rng.uniform(0.8, 1.15)
            board[:, 0] *= 0.6
        strip[0] *= 0.6
        strip[:] = np.roll(strip, rng.integers(512), axis=1)
    return cv2.GaussianBlur(floor, (3, 3), 0.6)


def _foliage(rng: np.random.Generator) -> Array:
    return np.exp(0.25 * _noise(rng, 128, 6, 6))


def _landscape(rng: np.random.Generator) -> Array:
    """Mountains over a lake, for a screen."""
    down = np.linspace(0, 1, 256)[:, None, None]
    picture = np.array([0.1, 0.4, 0.85]) + down * np.array([1.3, 0.9, 0.1]) + np.zeros((256, 256, 3))
    picture += 0.2 * np.clip(_noise(rng, 256, 18, 7), 0, 2)[..., None]
    for level, colour in ((0.38, (0.42, 0.48, 0.65)), (0.5, (0.22, 0.36, 0.4)), (0.63, (0.15, 0.36, 0.14))):
        ridge = level + 0.06 * _noise(rng, 256, 20, 20)[0] + 0.01 * _noise(rng, 256, 3, 3)[0]
        rock = np.array(colour) * (1 + 0.13 * _noise(rng, 256, 3, 5))[..., None]
        picture = np.where(down > ridge[:, None], rock, picture)
    picture[192:] = picture[191:63:-2] * np.array([0.6, 0.8, 0.95])
    return np.clip(picture, 0, 1) ** GAMMA


def _daylight(rng: np.random.Generator) -> Array:
    """An overexposed garden, for a window."""
    down = np.linspace(0, 1, 128)[:, None, None]
    leaves = np.clip(3 * down - 1.6 + 0.35 * _noise(rng, 128, 6, 6)[..., None], 0, 1)
    return 1.6 * (np.array([0.9, 1.0, 1.1]) - leaves * np.array([0.6, 0.55, 0.85]))


_PATTERNS: dict[str, Callable[[np.random.Generator], Array]] = {
    "plain": _plain,
    "grain": _grain,
    "weave": _weave,
    "boards": _boards,
    "foliage": _foliage,
    "landscape": _landscape,
    "daylight": _daylight,
}
