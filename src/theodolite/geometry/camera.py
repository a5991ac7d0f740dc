"""A pinhole camera with optional lens distortion, tied to one pixel grid.

Whole coordinates are pixel centres, and depth is measured along the optical axis.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from theodolite.geometry import Array

USUAL_FOCAL = 0.82  # in lengths of the longer side: phones have 0.7 to 0.9, and so do depth sensors


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's k1, k2, p1, p2, k3, or nothing

    @classmethod
    def centred(cls, width: int, height: int, focal: float) -> "Camera":
        """`focal` is in lengths of the longer side."""
        pixels = focal * max(width, height)
        return cls(width, height, pixels, pixels, (width - 1) / 2, (height - 1) / 2)

    def resized(self, width: int, height: int) -> "Camera":
        """The same camera on the same picture sampled at another size."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return replace(self, width=width, height=height, fx=self.fx * sx, fy=self.fy * sy, cx=cx, cy=cy)

    def project(self, points: Array) -> Array:
        """Pixels (..., 2) of points in camera axes. Those that no pixel could show land far outside the picture."""
        z = points[..., 2]
        ahead = z > 1e-4
        z = np.where(ahead, z, 1)
        x, y = points[..., 0] / z, points[..., 1] / z
        if self.distortion:
            # Far outside the field of view the polynomial folds points back into the picture.
            ahead &= (np.abs(x) < self.width / self.fx) & (np.abs(y) < self.height / self.fy)
            x, y = self._distort(np.where(ahead, x, 0), np.where(ahead, y, 0))
        return np.stack([np.where(ahead, x * self.fx + self.cx, -1e6), y * self.fy + self.cy], axis=-1)

    def rays(self, pixels: Array) -> Array:
        """The point at depth 1 behind each pixel (..., 2), in camera axes."""
        seen_x, seen_y = (pixels[..., 0] - self.cx) / self.fx, (pixels[..., 1] - self.cy) / self.fy
        x, y = seen_x, seen_y
        for _ in range(8 if self.distortion else 0):
            bent_x, bent_y = self._distort(x, y)
            x, y = x + seen_x - bent_x, y + seen_y - bent_y
        return np.stack([x, y, np.ones_like(x)], axis=-1)

    def ray_grid(self, step: int = 1) -> Array:
        """The `rays` (rows, columns, 3) of every `step`-th pixel. The array is shared between callers."""
        return _ray_grid(self, step)

    def unproject(self, depth: Array, step: int = 1) -> Array:
        """The point map (rows, columns, 3) of a depth image on this grid, taking every `step`-th pixel."""
        return _ray_grid(self, step) * depth[::step, ::step, None]

    def locate(self, points: Array) -> tuple[Array, Array, Array]:
        """The row and column on which each point falls, and whether it is in the picture (if not, both are 0)."""
        pixels = np.rint(self.project(points))
        x, y = pixels[..., 0], pixels[..., 1]
        inside = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        return np.where(inside, y, 0).astype(np.intp), np.where(inside, x, 0).astype(np.intp), inside

    def _distort(self, x: Array, y: Array) -> tuple[Array, Array]:
        k1, k2, p1, p2, k3 = self.distortion
        r2 = x * x + y * y
        radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
        return (
            x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
            y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y),
        )


@lru_cache(maxsize=16)
def _ray_grid(camera: Camera, step: int) -> Array:
    grid = np.meshgrid(np.arange(0, camera.width, step), np.arange(0, camera.height, step))
    return camera.rays(np.stack(grid, axis=-1)).astype(np.float32)
