"""Frames at a chosen size, and several of them on one sheet."""

import io
import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.limits import open_image
from theodolite.scene.blobs import Blobs
from theodolite.scene.frames import frame_at
from theodolite.scene.state import THUMBNAIL_SIDE
from theodolite.scene.store import Draft
from theodolite.toolkit.pictures.canvas import WHITE, Canvas, blank

SHEET = (1600, 1240)  # the greatest width and height
GAP = 6


def photos(scene: Draft, numbers: Sequence[int], within: tuple[int, int]) -> list[Canvas]:
    """Each frame as large as fits this width and height."""
    frames, small = [frame_at(scene, number) for number in numbers], max(within) <= 1.25 * THUMBNAIL_SIDE
    blobs = [frame.thumbnail if small and frame.thumbnail else frame.image for frame in frames]
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        return list(pool.map(lambda blob: Canvas(_photo(scene.blobs.folder, blob, within).copy()), blobs))


def tiling(scene: Draft, numbers: Sequence[int]) -> tuple[int, tuple[int, int]]:
    """The number of columns and the size of a cell that show these frames largest."""
    frames = [frame_at(scene, number) for number in numbers]
    aspect = float(np.clip(np.median([frame.width / frame.height for frame in frames]), 0.4, 3))

    def width(columns: int) -> float:
        rows = math.ceil(len(frames) / columns)
        return min((SHEET[0] - GAP) / columns - GAP, ((SHEET[1] - GAP) / rows - GAP) * aspect, 780)

    columns = max(range(len(frames), 0, -1), key=width)
    return columns, (int(width(columns)), int(width(columns) / aspect))


def sheet(tiles: Sequence[Canvas], columns: int, cell: tuple[int, int]) -> Canvas:
    width, height = cell[0] + GAP, cell[1] + GAP
    pixels = blank(columns * width + GAP, math.ceil(len(tiles) / columns) * height + GAP, WHITE)
    for number, tile in enumerate(tiles):
        left = GAP + number % columns * width + (cell[0] - tile.width) // 2
        top = GAP + number // columns * height + (cell[1] - tile.height) // 2
        pixels[top : top + tile.height, left : left + tile.width] = tile.pixels
    return Canvas(pixels)


@lru_cache(maxsize=96)
def _photo(folder: Path, blob: str, within: tuple[int, int]) -> Array:
    """Kept, because decoding a sheet's frames takes far longer than drawing it."""
    image = open_image(io.BytesIO(Blobs(folder).read(blob)))
    factor = min(within[0] / image.width, within[1] / image.height)
    size = max(1, round(image.width * factor)), max(1, round(image.height * factor))
    image.draft("RGB", size)
    pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    while pixels.shape[1] >= 2 * size[0] and len(pixels) >= 2 * size[1]:  # halving is OpenCV's fast case
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, len(pixels) // 2), interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC if factor > 1 else cv2.INTER_LINEAR)
