"""Square cells over the floor. Whole coordinates (column, row) are their centres."""

from dataclasses import dataclass

import cv2
import numpy as np

from theodolite.geometry import Array


@dataclass(frozen=True, eq=False)
class Grid:
    origin: Array
    cell: float
    shape: tuple[int, int]  # rows, columns

    @classmethod
    def round(cls, points: Array, cell: float, margin: float, multiple: int = 1) -> "Grid":
        low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
        columns, rows = np.ceil(((high - low) / cell + 1) / multiple - 1e-6).astype(int) * multiple
        return cls(low, cell, (int(rows), int(columns)))

    def blank(self) -> Array:
        return np.zeros(self.shape, np.uint8)

    def cells(self, points: Array) -> Array:
        return (points - self.origin) / self.cell

    def index(self, points: Array) -> tuple[Array, Array]:
        """The row and column of each point (..., 2). Those off the grid land on its rim."""
        columns, rows = (np.floor((points[..., i] - self.origin[i]) / self.cell + 0.50001) for i in (0, 1))
        return rows.clip(0, self.shape[0] - 1).astype(np.intp), columns.clip(0, self.shape[1] - 1).astype(np.intp)

    def marked(self, points: Array) -> Array:
        image = self.blank()
        image[self.index(points)] = 1
        return image

    def centres(self, image: Array) -> Array:
        """Of the cells that are set."""
        return np.argwhere(image)[:, ::-1] * self.cell + self.origin

    def area(self, image: Array) -> float:
        return int(np.count_nonzero(image)) * self.cell**2

    def filled(self, polygons: list[Array]) -> Array:
        image = self.blank()
        for polygon in polygons:
            cv2.fillPoly(image, [np.rint(self.cells(polygon) * 16).astype(np.int32)], 1, shift=4)
        return image

    def covered(self, groups: Array) -> Array:
        """The cells under the convex hull of any of the groups of points (n, k, 2)."""
        image = self.blank()
        for group in np.rint(self.cells(groups).clip(-1e4, 1e4) * 16).astype(np.int32):
            cv2.fillConvexPoly(image, cv2.convexHull(group), 1, shift=4)
        return image

    def grown(self, image: Array, *steps_m: float) -> Array:
        """Dilated by each length in turn; a negative one erodes."""
        for step in steps_m:
            square = np.ones((2 * round(abs(step) / self.cell) + 1,) * 2, np.uint8)
            image = (cv2.dilate if step > 0 else cv2.erode)(image, square)
        return image
