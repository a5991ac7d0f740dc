"""Thinning, grouping and comparing sets of points."""

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box


def voxel_keys(points: Array, cell: float) -> Array:
    """One integer for each cube of side `cell`; distinct within a million cells of the origin."""
    index = np.floor(points / cell).astype(np.int64) + (1 << 20)
    return (index[:, 0] << 42) | (index[:, 1] << 21) | index[:, 2]


def voxel_numbers(points: Array, cell: float) -> Array:
    """For each point, its cube's place among the occupied ones, which are in the order of their keys."""
    if not len(points):
        return np.zeros(0, np.intp)
    # Sorting values is four times as quick as sorting indices, so each point's index goes below a compact key.
    bits, packed, room = len(points).bit_length(), np.zeros(len(points), np.int64), 1
    for column in points.T:
        index = np.floor(column / cell).astype(np.int64)
        index -= index.min()
        room *= (span := int(index.max()) + 1)
        if room << bits >= 1 << 63:
            return np.unique(voxel_keys(points, cell), return_inverse=True)[1]
        packed *= span
        packed += index
    packed <<= bits
    packed |= np.arange(len(points))
    packed.sort()
    keys, numbers = packed >> bits, np.zeros(len(points), np.intp)
    packed &= (1 << bits) - 1
    numbers[packed[1:]] = np.cumsum(keys[1:] != keys[:-1])
    return numbers


def voxel_means(points: Array, cell: float, values: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """The weighted mean of `values` (n, k) in each occupied cube, and the cube's total weight.

    It is quickest if the columns of `points` and `values` are contiguous.
    """
    cube = voxel_numbers(points, cell)
    weights = np.ones(len(points)) if weights is None else weights
    total = np.bincount(cube, weights)
    means = np.empty((len(total), values.shape[1]))
    for mean, column in zip(means.T, values.T, strict=True):
        np.divide(np.bincount(cube, column * weights), total, out=mean)
    return means, total


def thinned(points: Array, cell: float, most: int) -> Array:
    """At most `most` evenly spread points: the means of cubes no smaller than `cell`."""
    while True:
        means = voxel_means(points, cell, points)[0]
        if len(means) <= most:
            return means.astype(np.float32)
        cell *= max(1.1, (len(means) / most) ** 0.5)


def clusters(points: Array, cell: float) -> Array:
    """A number for each point, shared by points joined through touching cubes of side `cell`."""
    from scipy.sparse import coo_array, csgraph

    keys, cube = np.unique(voxel_keys(points, cell), return_inverse=True)
    steps = (np.indices((3, 3, 3)).reshape(3, -1).T[14:] - 1) @ [1 << 42, 1 << 21, 1]
    wanted = keys[:, None] + steps
    found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    source, step = np.nonzero(keys[found] == wanted)
    touching = coo_array((np.ones(len(source), bool), (source, found[source, step])), shape=(len(keys),) * 2)
    return csgraph.connected_components(touching, directed=False)[1][cube]


def nearest_pair(a: Array, a_box: Box, b: Array, b_box: Box) -> tuple[Array, Array]:
    """The closest two points of two sets, each lying within its box.

    Two look-ups bound the gap, and only points that near to the other's box can beat the bound.
    """
    a_to_box, b_to_box = b_box.distance(a), a_box.distance(b)
    on_b = _nearest(b, a[np.argmin(a_to_box)])
    on_a = _nearest(a, on_b)
    bound = np.linalg.norm(on_a - on_b)
    a = np.vstack([on_a, a[a_to_box < bound]])
    b = np.vstack([on_b, b[b_to_box < bound]])
    near_a, near_b = (a - on_a).astype(np.float32), (b - on_a).astype(np.float32)
    squares = near_a @ (-2 * near_b.T)
    squares += (near_b**2).sum(axis=1)
    i = np.argmin(squares.min(axis=1) + (near_a**2).sum(axis=1))
    return a[i], b[np.argmin(squares[i])]


def _nearest(points: Array, to: Array) -> Array:
    apart = points - to
    return points[np.argmin((apart * apart) @ np.ones(3, apart.dtype))]


def weighted_median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(running, running[-1] / 2)])
