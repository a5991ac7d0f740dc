"""Matches chained into tracks: each is one point of the room, with its sightings in several frames."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csgraph

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.perception.reconstruct.matching.graph import Link, Pair, slack_of

KEPT_A_LINK, KEPT_A_CELL, CELL = 40, 4, 0.125


class Sightings(NamedTuple):
    """One row each, sorted by point."""

    frame: Array
    point: Array
    ray: Array  # (n, 3), by the first guess at the camera
    slack: Array  # how far it may be off, in radians
    depth: Array  # a sensor's; 0 if there is none

    def where(self, chosen: Array) -> "Sightings":
        return Sightings(*(column[chosen] for column in self))


def chain(
    pixels: Sequence[Array], depths: Sequence[Array], cameras: Sequence[Camera], links: Mapping[Pair, Link]
) -> Sightings:
    """Keeps the longest tracks of every link and of every part of every picture; more add time and no accuracy."""
    starts = np.cumsum([0, *map(len, pixels)])
    frame = np.repeat(np.arange(len(pixels)), np.diff(starts))
    ends = [link.matches + starts[list(pair)] for pair, link in links.items()]
    edges = np.vstack([np.zeros((0, 2), int), *ends])
    touching = coo_array((np.ones(len(edges), bool), tuple(edges.T)), shape=(len(frame),) * 2)
    count, track = csgraph.connected_components(touching, directed=False)
    # A track with two sightings in one frame has a wrong match in it.
    _, slot, twins = np.unique(track.astype(np.int64) * len(pixels) + frame, return_inverse=True, return_counts=True)
    sound = twins[slot] == 1
    length = np.bincount(track[sound], minlength=count)
    merit = length / (1 + np.bincount(track[~sound], minlength=count)) + np.random.default_rng(0).random(count)
    sound &= length[track] > 1

    wanted = np.zeros(count, bool)
    for rows in ends:
        shared = track[rows[sound[rows].all(axis=1), 0]]
        wanted[shared[np.argsort(-merit[shared])[:KEPT_A_LINK]]] = True
    rays = np.vstack([camera.rays(points) for camera, points in zip(cameras, pixels, strict=True)])
    cell = (frame << 16) + (np.floor(rays[:, :2] / CELL).astype(int) + 128) @ [256, 1]
    order = np.flatnonzero(sound)[np.lexsort((-merit[track[sound]], cell[sound]))]
    rank = np.arange(len(order)) - np.searchsorted(cell[order], cell[order])
    wanted[track[order[rank < KEPT_A_CELL]]] = True

    kept = np.flatnonzero(sound & wanted[track])
    kept = kept[np.argsort(track[kept], kind="stable")]
    slack = np.array([slack_of(camera) for camera in cameras])[frame[kept]]
    point = np.unique(track[kept], return_inverse=True)[1]
    return Sightings(frame[kept], point, rays[kept], slack, np.concatenate(depths)[kept])
