"""Frames to groups of poses, each checked against the matches and against its own uncertainty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.perception.reconstruct.estimate import Group, Placement, Progress, Source
from theodolite.perception.reconstruct.matching import check
from theodolite.perception.reconstruct.matching.graph import Link, Matcher, Pair
from theodolite.perception.reconstruct.sfm.lenses import guess_lenses
from theodolite.perception.reconstruct.sfm.mapper import Mapper
from theodolite.perception.reconstruct.sfm.sightings import chain
from theodolite.perception.reconstruct.sfm.uncertainty import trusts
from theodolite.perception.threads import one_blas_thread

MOST_TURN_DEG = 9.0  # a frame whose direction is less sure than this is not tied
FEWEST_SIGHTINGS = 12
ENOUGH_FOR_LENS = 8  # frames


@dataclass(frozen=True, eq=False)
class Sparse:
    """A group without depth, and the points that its frames share."""

    group: Group
    points: Array
    seen_in: dict[int, Array]  # by frame: rows of `points`


def find_poses(sources: Sequence[Source], matcher: Matcher, progress: Progress) -> list[Sparse]:
    progress("Matching the frames")
    lenses = guess_lenses(sources, matcher)
    links = matcher.links(lenses.cameras)
    depths = [_depths_at(source, pixels) for source, pixels in zip(sources, matcher.pixels, strict=True)]
    found = []
    while usable := {pair: link for pair, link in links.items() if link.rival is None or depths[pair[0]].any()}:
        mapper = Mapper(matcher, lenses, links, chain(matcher.pixels, depths, lenses.cameras, links))
        with one_blas_thread():
            start, sparse = mapper.grow(usable, progress), _sound_part(mapper, links)
        if sparse:
            found.append(sparse)
            if len(sparse.group) >= ENOUGH_FOR_LENS:
                lenses = lenses.learnt(list(sparse.group), mapper.model.corrections)
            links = {pair: link for pair, link in links.items() if sparse.group.keys().isdisjoint(pair)}
        else:
            links = {pair: link for pair, link in links.items() if pair != start}
    return found


def _sound_part(mapper: Mapper, links: Mapping[Pair, Link]) -> Sparse | None:
    """Takes frames out until the rest agree with their matches and are sure of their directions."""
    while True:
        seen = mapper.fitting()
        frames = np.flatnonzero(np.bincount(seen.frame) >= FEWEST_SIGHTINGS).tolist()
        poses = {frame: mapper.pose(frame) for frame in frames}
        votes = check.epipolar_votes(mapper.matcher, links, mapper.cameras, poses, 2.0)
        parts = check.tied(frames, votes)
        kept = parts[0] if parts else []
        if len(kept) == mapper.placed.sum():
            trust = trusts(mapper.model, seen, mapper.lenses, check.dissent(votes, len(mapper.placed)))
            worst = max(one.turn_deg for one in trust.values())
            if worst < MOST_TURN_DEG:
                return sparse_of(mapper, {i: Placement(mapper.cameras[i], poses[i], None, trust[i]) for i in kept})
            kept = [frame for frame in kept if trust[frame].turn_deg < max(MOST_TURN_DEG, 0.8 * worst)]
        if len(kept) < 2:
            return None
        mapper.placed = np.isin(np.arange(len(mapper.placed)), kept)
        mapper.adjust(10)


def sparse_of(mapper: Mapper, group: Group) -> Sparse:
    seen = mapper.fitting()
    return Sparse(group, mapper.model.points, {frame: seen.point[seen.frame == frame] for frame in group})


def _depths_at(source: Source, pixels: Array) -> Array:
    """The sensor's depth under each pixel, or 0 where it has none or jumps."""
    if source.depth is None:
        return np.zeros(len(pixels))
    window = np.ones((5, 5), np.uint8)
    steady = cv2.dilate(source.depth, window) < 1.06 * cv2.erode(source.depth, window)
    size = np.array(source.depth.shape[::-1])
    columns, rows = ((pixels + 0.5) * size / source.colour.shape[1::-1]).astype(int).clip(0, size - 1).T
    return (source.depth * steady)[rows, columns].astype(float)
