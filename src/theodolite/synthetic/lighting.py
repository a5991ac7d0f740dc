"""A room's light, worked out once for all its frames: soft light from six sides, and one sun that casts shadows."""

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert, looking, unit
from theodolite.synthetic.materials import sample
from theodolite.synthetic.model import Room
from theodolite.synthetic.parts import Part, bounds
from theodolite.synthetic.raycast import cast, dot, pixel_grid

_CELL = 0.05
_SUN = unit(np.array([0.35, 0.5, 0.8])).astype(np.float32)
_SUN_DISTANCE = 30.0
_SUN_COLOUR = np.array([[0.46], [0.42], [0.35]], np.float32)
_SOFT_COLOUR = np.array([[1.0], [0.98], [0.96]], np.float32)
# The strength of the soft light that arrives from -x, +x, -y, +y, -z and +z.
_SIDES = (0.62, 0.8, 0.66, 0.95, 0.5, 0.85)


class Lighting:
    def __init__(self, room: Room) -> None:
        parts = [part for thing in room.things for part in thing.parts]
        extent = np.array([*room.size, room.height])
        solid = _occupancy(parts, extent)
        self._cells = solid.shape
        sides = np.stack([strength * _sweep(solid, side) for side, strength in enumerate(_SIDES)], axis=-1)
        sides *= _corner_shade(solid.shape)[..., None]
        # Slices of constant x lie one below the other, so that two bilinear look-ups make a trilinear one.
        flat = sides.reshape(-1, solid.shape[2], 6)
        self._from_below, self._from_above = flat[..., 0::2].copy(), flat[..., 1::2].copy()

        width = 448
        focal = width * _SUN_DISTANCE / float(np.linalg.norm(extent))
        self._sun = Camera(width, width, focal, focal, width / 2, width / 2)
        world_from_sun = looking(extent / 2 + _SUN_DISTANCE * _SUN, -_SUN)
        self._sun_from_world = invert(world_from_sun).astype(np.float32)
        depth, _ = cast([room.shell[0], *parts], world_from_sun, self._sun, pixel_grid(self._sun))
        # The local mean and mean square of depth bound the share of a blurred spot that is lit (Chebyshev).
        depth = np.minimum(depth - _SUN_DISTANCE, 5).reshape(width, width)
        self._moments = cv2.GaussianBlur(np.dstack([depth, depth**2]), (0, 0), 1.2)

    def shade(self, points: Array, normals: Array, to_eye: Array, albedo: Array, gloss: Array) -> Array:
        """Linear colour (3, n) of surface points. `to_eye` is the unit vector towards the camera."""
        soft = self._soft(points + normals * np.float32(1.3 * _CELL), normals)
        sun = self._sunlit(points + normals * np.float32(0.04)) * np.maximum(dot(normals, _SUN), 0)
        halfway = to_eye + _SUN[:, None]
        highlight = np.exp(40 * (dot(normals, halfway) / np.sqrt(dot(halfway, halfway) + 1e-9) - 1))
        grazing = np.square(np.square(1 - np.abs(dot(normals, to_eye))))
        sheen = gloss * (0.6 * sun * highlight + soft * (0.015 + 0.6 * grazing))
        return albedo * (_SOFT_COLOUR * soft + _SUN_COLOUR * sun) + sheen

    def _soft(self, points: Array, normals: Array) -> Array:
        last = np.array(self._cells, np.float32)[:, None] - 1.001
        x, y, z = np.clip(points / np.float32(_CELL) - 0.5, 0, last)
        lower = np.floor(x)
        rows, weights = lower * self._cells[1] + y, normals * normals
        near, far = (
            dot(weights, np.where(normals > 0, sample(self._from_above, z, at), sample(self._from_below, z, at)))
            for at in (rows, rows + self._cells[1])
        )
        return near + (far - near) * (x - lower)

    def _sunlit(self, points: Array) -> Array:
        x, y, z = self._sun_from_world[:3, :3] @ points + self._sun_from_world[:3, 3:]
        u, v = x / z * self._sun.fx + self._sun.cx, y / z * self._sun.fy + self._sun.cy
        mean, square = sample(self._moments, u, v)
        variance = np.maximum(square - mean * mean, 2e-4)
        return np.square(variance / (variance + np.square(np.maximum(z - _SUN_DISTANCE - mean, 0))))


def _occupancy(parts: list[Part], extent: Array) -> Array:
    """Roughly how much light each cell of the room stops."""
    solid = np.zeros(np.ceil(extent / _CELL).astype(int), np.float32)
    for part in parts:
        low, high = bounds((part,), np.eye(3))
        first = np.maximum(low / _CELL - 1, 0).astype(int)
        last = np.minimum(high / _CELL + 2, solid.shape).astype(int)
        block = tuple(slice(a, b) for a, b in zip(first, last, strict=True))
        centres = (np.moveaxis(np.mgrid[block], 0, -1) + 0.5) * _CELL
        own = (centres - part.world_from_part[:3, 3]) @ part.world_from_part[:3, :3]
        half = part.half - 0.3 * part.rounding if part.shape == "box" else part.half * 0.85
        covered = np.clip((half - np.abs(own)) / _CELL + 0.5, 0, np.minimum(2 * half / _CELL, 1))
        solid[block] += 1.5 * covered.prod(axis=-1)
    return np.minimum(solid, 1)


def _sweep(solid: Array, side: int) -> Array:
    """The share of light from one side that reaches each cell. It spreads sideways as it goes, so shadows fade."""
    axis, step = side // 2, -1 if side % 2 else 1
    clear = np.ascontiguousarray(1 - np.moveaxis(solid, axis, 0)[::step])
    light = np.ones_like(clear)
    for i in range(1, len(clear)):
        light[i] = cv2.GaussianBlur(light[i - 1] * clear[i - 1], (7, 7), 1.4) * 0.96 + 0.04
    return 0.12 + 0.88 * np.moveaxis(light[::step], 0, axis)


def _corner_shade(cells: tuple[int, ...]) -> Array:
    """Dims the light near each of the room's six faces, so that it is dimmest where they meet."""
    x, y, z = (1 - 0.25 * np.exp(-np.minimum(np.arange(n), np.arange(n)[::-1]) * _CELL / 0.35) for n in cells)
    return (1.15 * x[:, None, None] * y[:, None] * z).astype(np.float32)
