"""Decides which image's pixels a set of intrinsics refers to."""

import math
from dataclasses import dataclass
from pathlib import Path

from theodolite.capture.images import colour_size, depth_size, orientation
from theodolite.errors import InputError
from theodolite.geometry.camera import Camera

Intrinsics = tuple[float, float, float, float]  # fx, fy, cx, cy

ASK_FOR_INTRINSICS = "Pass --intrinsics with fx, fy, cx and cy in pixels of the colour images."


@dataclass(frozen=True)
class Lens:
    """Intrinsics as their source states them."""

    values: Intrinsics
    source: str
    size: tuple[float, float] | None = None  # the image size they are stated for
    distortion: tuple[float, ...] = ()
    max_off_centre: float = 0.09  # of the image's side; real lenses stay within about 0.03

    @classmethod
    def given(cls, values: Intrinsics, distortion: tuple[float, ...] = ()) -> "Lens":
        """The user's values get more room, as they are the way to describe cropped images."""
        return cls(values, "--intrinsics", None, distortion, max_off_centre=0.2)

    def off_centre(self, size: tuple[int, int]) -> float:
        return max(abs((self.values[2] + 0.5) / size[0] - 0.5), abs((self.values[3] + 0.5) / size[1] - 0.5))

    def fits(self, size: tuple[int, int]) -> bool:
        return size == self.size if self.size else self.off_centre(size) <= self.max_off_centre


@dataclass(frozen=True)
class Grids:
    """The (width, height) of a frame's images."""

    colour: tuple[int, int]
    depth: tuple[int, int] | None = None

    @classmethod
    def of(cls, colour: Path, depth: Path | None) -> "Grids":
        """Reads the headers, and refuses a pair that cannot be the same view."""
        if depth is None:
            return cls(colour_size(colour))
        (width, height), (columns, rows) = sizes = colour_size(colour), depth_size(depth)
        same_shape = math.isclose(width / height, columns / rows, rel_tol=0.02)
        tag = orientation(colour)
        if tag != 1 and (tag < 5 or not same_shape):
            message = f"{colour} is turned by its EXIF orientation tag, and its depth image is not."
            raise InputError("size_mismatch", message, "Remove the orientation tag from the colour images.")
        if not same_shape:
            message = f"{colour} is {width}x{height} and {depth} is {columns}x{rows}, so they are not the same view."
            raise InputError("size_mismatch", message, "Export the depth aligned to the colour camera.")
        return cls(*sizes)

    def place(self, lens: Lens) -> tuple[Camera, tuple[str, ...]]:
        """The camera on the colour's grid, or on the depth's where the values belong there, and notes."""
        fx, fy, cx, cy = lens.values
        stated = f"The intrinsics from {lens.source} (fx {fx:g}, fy {fy:g}, cx {cx:g}, cy {cy:g})"
        if not all(map(math.isfinite, lens.values)) or min(fx, fy) <= 0:
            raise InputError("bad_intrinsics", f"{stated} must be finite, with fx and fy above 0.", ASK_FOR_INTRINSICS)
        fitting = [size for size in (self.colour, self.depth) if size and lens.fits(size)]
        if not fitting:
            meant = "{:g}x{:g}".format(*lens.size) if lens.size else f"about {2 * cx + 1:.0f}x{2 * cy + 1:.0f}"
            actual = "the colour images are {}x{}".format(*self.colour)
            actual += " and the depth images {}x{}".format(*self.depth) if self.depth else ""
            raise InputError("bad_intrinsics", f"{stated} are for images of {meant}, but {actual}.", ASK_FOR_INTRINSICS)
        # Between grids of nearly one size, a lens's own offset must not tip the choice to depth.
        size = (
            self.colour
            if self.colour in fitting and lens.off_centre(self.colour) < 0.05
            else min(fitting, key=lens.off_centre)
        )
        if min(fx, fy) < 0.1 * min(size) or not 0.5 < fx / fy < 2:
            raise InputError("bad_intrinsics", f"{stated} are no pinhole camera's, in pixels.", ASK_FOR_INTRINSICS)
        camera = Camera(*size, float(fx), float(fy), float(cx), float(cy), lens.distortion)
        if size == self.colour:
            return camera, ()
        return camera, (
            f"The intrinsics from {lens.source} were taken to be for the {size[0]}x{size[1]} depth images.",
        )
