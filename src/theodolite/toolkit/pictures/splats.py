"""Points as a closed surface: the nearest ones win, and their colours are blended across the gaps between them."""

import cv2
import numpy as np

from theodolite.geometry import Array

FAR = np.float32(1e30)


def nearest(x: Array, y: Array, depth: Array, shape: tuple[int, int]) -> Array:
    """The least depth of the points in each pixel, and FAR where there is none."""
    least = np.full(shape[0] * shape[1], FAR)
    np.minimum.at(least, y.astype(np.intp) * shape[1] + x.astype(np.intp), depth)
    return least.reshape(shape)


def summed(x: Array, y: Array, colours: Array, shape: tuple[int, int]) -> Array:
    """Red, green and blue added up in each pixel, and the number of points."""
    index, count = y.astype(np.intp) * shape[1] + x.astype(np.intp), shape[0] * shape[1]
    sums = np.zeros((4, count), np.float32)
    for channel, values in zip(sums, (*colours.T.astype(np.float32), np.float32(1)), strict=True):
        np.add.at(channel, index, values)
    return cv2.merge(list(sums.reshape(4, *shape)))


def blended(sums: Array, levels: int = 3) -> Array:
    """The mean colour in each pixel. One with no points takes that of the nearest, from up to 2**levels away."""
    total = sums + 0.02 * _spread(sums, levels)
    weight = np.maximum(total[..., 3], 1e-20)
    return cv2.convertScaleAbs(cv2.divide(cv2.cvtColor(total, cv2.COLOR_RGBA2RGB), cv2.merge([weight] * 3)))


def closed(seen: Array, reach: int) -> Array:
    """0 or 255: a mask with the gaps up to about twice `reach` wide filled, and holes up to twice as wide again."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
    gaps = cv2.bitwise_not(cv2.morphologyEx(seen.astype(np.uint8) * 255, cv2.MORPH_CLOSE, disc))
    _, gap, stats, _ = cv2.connectedComponentsWithStats(gaps, connectivity=4)
    filled = stats[:, cv2.CC_STAT_AREA] < (4 * reach + 2) ** 2
    filled[0] = True
    return (filled.astype(np.uint8) * 255).take(np.asarray(gap, np.int32))


def laid_over(ground: Array, colours: Array, cover: Array) -> Array:
    """Enlarges the colours to the size of `ground`, and lays them on it where `cover` (0 or 255) says."""
    size = ground.shape[1::-1]
    soft = cv2.resize(cv2.GaussianBlur(cover, (5, 5), 0.9), size, interpolation=cv2.INTER_LINEAR)
    share = cv2.LUT(soft, np.clip((np.arange(256, dtype=np.float32) - 80) / 70, 0, 1))
    return cv2.blendLinear(cv2.resize(colours, size, interpolation=cv2.INTER_CUBIC), ground, share, 1 - share)


def _spread(sums: Array, levels: int) -> Array:
    coarse: Array = cv2.pyrDown(sums)
    if levels > 1:
        coarse += 0.05 * _spread(coarse, levels - 1)
    return cv2.pyrUp(coarse, dstsize=sums.shape[1::-1])
