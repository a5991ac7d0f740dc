"""Checks a network's poses and depth: a feature, carried into another frame by them, must land on its match.

A network answers for any pictures, even of two rooms, so frames stay together only where this holds.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, pairwise

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import invert, transform
from theodolite.perception.reconstruct.estimate import Group, Source
from theodolite.perception.reconstruct.matching import check, epipolar, features
from theodolite.perception.reconstruct.matching.check import Vote
from theodolite.perception.reconstruct.matching.graph import FEWEST_MATCHES, Link, Matcher, Pair
from theodolite.perception.threads import in_threads

LANDS = 0.07  # of the focal length, which is 4 degrees
FEWEST_LANDED = 10
LEAST_OVERLAP = 0.04
REDRAWN_TRIES = 3  # for each part


def split(group: Group, sources: Sequence[Source], matcher: Matcher, trusted: Sequence[int]) -> list[Group]:
    """The parts that features tie together. The trusted frames' poses were given, and tie them already."""
    views = {
        frame: DepthMap(one.depth, one.camera, one.world_from_camera, 0.03)
        for frame, one in group.items()
        if one.depth is not None
    }
    placed = {frame: one.camera.resized(*sources[frame].colour.shape[1::-1]) for frame, one in group.items()}
    cameras = [placed.get(i) or source.likely_camera() for i, source in enumerate(sources)]

    def misses(pair: Pair, matches: Array) -> Array:
        shares = (_shares(matcher.pixels[k][rows], sources[k]) for k, rows in zip(pair, matches.T, strict=True))
        return _misses(views[pair[0]], views[pair[1]], *shares)

    def as_placed(pair: Pair) -> Link | None:
        """If most of all the matches land, no other move can fit more of them."""
        if not {*pair} <= views.keys() or len(matches := matcher.matches(pair)) < 2 * FEWEST_MATCHES:
            return None
        if not check.vote(landed := misses(pair, matches) < LANDS).agree:
            return None
        move = invert(views[pair[1]].world_from_camera) @ views[pair[0]].world_from_camera
        angles = epipolar.parallax(move, *matcher.rays(pair, matches[landed], cameras))
        return Link(matches[landed], move, float(np.median(angles)), None)

    votes = {(i, j): Vote(check.MOST_WEIGHT) for i, j in pairwise(frame for frame in trusted if frame in group)}
    for (i, j), link in matcher.links(cameras, as_placed).items():
        if i in views and j in views and (i, j) not in votes:
            off = misses((i, j), link.matches)
            if len(landed := off[~np.isnan(off)] < LANDS) >= FEWEST_LANDED:
                votes[i, j] = check.vote(landed)
    parts = check.tied(group, votes)
    if len(parts) > 1:
        pairs = _overlapping(views, parts, votes)
        found = in_threads(lambda pair: _redrawn_vote(views, sources, matcher, pair), pairs)
        parts = check.tied(group, votes | dict(zip(pairs, found, strict=True)))
    return [{frame: group[frame] for frame in part} for part in parts]


def _shares(pixels: Array, source: Source) -> Array:
    return (pixels + 0.5) / source.colour.shape[1::-1]


def _misses(first: DepthMap, second: DepthMap, in_first: Array, in_second: Array) -> Array:
    """How far off each match lands, or NaN if neither frame has depth there. Positions are shares of the pictures."""
    misses = []
    for a, b, start, end in ((first, second, in_first, in_second), (second, first, in_second, in_first)):
        size = np.array(a.depth.shape[::-1])
        columns, rows = (start * size).astype(int).clip(0, size - 1).T
        shown = b.camera.project(transform(invert(b.world_from_camera), a.lift(rows, columns)))
        miss = np.linalg.norm(shown + 0.5 - end * b.depth.shape[::-1], axis=1) / b.camera.fx
        misses.append(np.where(a.depth[rows, columns] > 0, miss, np.nan))
    return np.fmin(*misses)


def _overlapping(views: dict[int, DepthMap], parts: list[list[int]], votes: dict[Pair, Vote]) -> list[Pair]:
    """For each part, the few pairs with another part that would overlap most if the poses were right."""
    part_of = {frame: number for number, part in enumerate(parts) for frame in part}
    points = {frame: view.sample(16) for frame, view in views.items()}
    rated = [
        (views[j].sight(points[i]).visible.sum() / 200, (i, j))
        for i, j in combinations(sorted(views), 2)
        if part_of[i] != part_of[j] and (i, j) not in votes
    ]
    tries, chosen = [0] * len(parts), []
    for overlap, (i, j) in sorted(rated, reverse=True):
        if overlap > LEAST_OVERLAP and min(tries[part_of[i]], tries[part_of[j]]) < REDRAWN_TRIES:
            chosen.append((i, j))
            tries[part_of[i]] += 1
            tries[part_of[j]] += 1
    return chosen


def _redrawn_vote(views: dict[int, DepthMap], sources: Sequence[Source], matcher: Matcher, pair: Pair) -> Vote:
    """Redraws the second frame as the first would see it. Features then match across any change of viewpoint."""
    (own, other), (colour, others) = (views[frame] for frame in pair), (sources[frame].colour for frame in pair)
    size, holes = colour.shape[1::-1], (own.depth == 0).view(np.uint8)
    depth = np.where(holes, cv2.dilate(own.depth, np.ones((7, 7), np.uint8)), own.depth)
    depth = cv2.resize(cv2.medianBlur(depth, 5), size, interpolation=cv2.INTER_LINEAR)
    points = replace(own, depth=depth, camera=own.camera.resized(*size)).point_map()
    pixels = other.camera.resized(*others.shape[1::-1]).project(transform(invert(other.world_from_camera), points))
    pixels[depth == 0] = -1e6
    redrawn = features.detect(cv2.remap(others, pixels.astype(np.float32), None, cv2.INTER_LINEAR))
    rows = features.match(first := matcher.features[pair[0]], redrawn)
    off = redrawn.pixels[rows[:, 1]] - first.pixels[rows[:, 0]]
    near = off[np.linalg.norm(off, axis=1) < LANDS * own.camera.resized(*size).fx]
    # True matches are off alike, while those of a repeating pattern under a wrong pose are few among many.
    return Vote(len(near) if len(near) >= max(FEWEST_LANDED, 0.25 * len(off)) else 0)
