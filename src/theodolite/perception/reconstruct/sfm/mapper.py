"""Builds one group: starts from the best pair of frames, and adds the frame that fits best until none does."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import poselib

from theodolite.geometry import Array
from theodolite.geometry.poses import invert, rigid, transform, unit
from theodolite.perception.reconstruct.matching import check, epipolar
from theodolite.perception.reconstruct.matching.graph import FEWEST_MATCHES, Link, Matcher, Pair, slack_of
from theodolite.perception.reconstruct.sfm import bundle
from theodolite.perception.reconstruct.sfm.bundle import USUAL_DEPTH, Model
from theodolite.perception.reconstruct.sfm.lenses import FROM_EXIF, Lenses
from theodolite.perception.reconstruct.sfm.sightings import Sightings
from theodolite.perception.reconstruct.sfm.triangulation import triangulated, well_placed

GROWTH = 1.3  # everything is adjusted whenever the group has grown by this factor
LOOP_REST = 6  # frames between two tries at closing a loop
GOOD_PARALLAX = np.radians(8)
FEWEST_HITS = 6  # on points that are already placed, to choose between two moves
MOST_ERROR = 5.0  # standard deviations


class Mapper:
    def __init__(self, matcher: Matcher, lenses: Lenses, links: Mapping[Pair, Link], seen: Sightings) -> None:
        self.matcher, self.lenses, self.links, self.seen = matcher, lenses, links, seen
        count = len(lenses.cameras)
        points = np.full((seen.point.max(initial=0) + 1, 3), np.nan)
        self.model = Model(
            np.tile(np.eye(3), (count, 1, 1)),
            np.zeros((count, 3)),
            lenses.usual * (lenses.spreads <= FROM_EXIF),
            points,
        )
        self.placed = np.zeros(count, bool)
        self.cameras = list(lenses.cameras)
        self._strength = np.zeros((count, count))
        for (i, j), link in links.items():
            self._strength[i, j] = self._strength[j, i] = len(link.matches)

    def pose(self, frame: int) -> Array:
        return rigid(self.model.rotations[frame].T, self.model.centres[frame])

    def grow(self, starts: Mapping[Pair, Link], progress: Callable[[str], None]) -> Pair:
        """Gives the pair that it started from."""
        first, second = max(starts, key=lambda pair: _promise(starts[pair]))
        self.place(first, np.eye(4))
        pose, _ = self._locate(second)
        if pose is None:
            return first, second
        self.place(second, pose)
        self.adjust(10)
        adjusted, closed, failed_at = 2, 0, np.zeros(len(self.placed))
        while True:
            support = self._strength[self.placed].sum(axis=0) * ~self.placed
            frame = int(np.argmax(np.where(support > failed_at, support, 0)))
            if support[frame] <= failed_at[frame]:
                break
            progress(f"Placing f{frame}")
            pose, firm = self._locate(frame)
            if pose is None:
                failed_at[frame] = support[frame]
                continue
            self.place(frame, pose)
            if not firm or self.placed.sum() >= GROWTH * adjusted:
                self.adjust(5)
                adjusted = int(self.placed.sum())
            due = not firm and self.placed.sum() >= closed + LOOP_REST
            if due and self._agreeing(self._pairs(frame)) < 0.7 * support[frame]:
                self._close_loop()
                closed = int(self.placed.sum())
        self.adjust(8)
        self.adjust(25)
        return first, second

    def place(self, frame: int, pose: Array) -> None:
        self.model.rotations[frame], self.model.centres[frame], self.placed[frame] = pose[:3, :3].T, pose[:3, 3], True
        its = np.zeros(len(self.model.points), bool)
        its[self.seen.point[self.seen.frame == frame]] = True
        self._triangulate(self.placed[self.seen.frame] & its[self.seen.point])

    def adjust(self, steps: int) -> None:
        self._triangulate(self.placed[self.seen.frame])
        if len((seen := self.fitting(4 * MOST_ERROR)).point):
            self.model = bundle.adjust(self.model, seen, self.lenses, steps)
        self.cameras = [self.lenses.corrected(frame, self.model.corrections) for frame in range(len(self.placed))]

    def fitting(self, most_error: float = MOST_ERROR) -> Sightings:
        """The sightings in placed frames that fit their points, of the points that have two such."""
        seen = self.seen.where(self.placed[self.seen.frame])
        seen = seen.where(np.hypot(*bundle.errors(self.model, seen, self.lenses).T[:2]) < most_error)
        return seen.where(np.bincount(seen.point)[seen.point] > 1)

    def _close_loop(self) -> None:
        """A frame that joins two ends of a walk fits only one. A lax adjustment spreads the drift, if that helps."""
        strict, before, agreeing = self.seen, self.model, self._agreeing(self.links)
        for laxity in (16, 4, 1):
            self.seen = strict._replace(slack=laxity * strict.slack)
            self.adjust(5)
        if self._agreeing(self.links) <= agreeing:
            self.model = before
            self.adjust(0)

    def _agreeing(self, pairs: Iterable[Pair]) -> int:
        """How many matches of these pairs' links fit the poses."""
        links = {pair: self.links[pair] for pair in pairs}
        poses = {frame: self.pose(frame) for frame in np.flatnonzero(self.placed).tolist()}
        return sum(vote.agree for vote in check.epipolar_votes(self.matcher, links, self.cameras, poses, 2.0).values())

    def _triangulate(self, chosen: Array) -> None:
        self.model = replace(self.model, points=triangulated(self.model, self.seen.where(chosen), self.lenses))

    def _known(self, frame: int) -> tuple[Array, Array, Array]:
        """The frame's rays to points that have a place, those places, and which of them are firm."""
        own = self.seen.where((self.seen.frame == frame) & np.isfinite(self.model.points[self.seen.point, 0]))
        others = self.seen.where(np.isin(self.seen.point, own.point) & self.placed[self.seen.frame])
        rays = self.cameras[frame].rays(self.lenses.cameras[frame].project(own.ray))
        return rays, self.model.points[own.point], well_placed(self.model, others, self.lenses)[own.point]

    def _locate(self, frame: int) -> tuple[Array | None, bool]:
        """The pose that most of the frame's matches fit, if no other does as well; and whether points fixed it."""
        rays, points, firm = self._known(frame)
        slack, pairs = slack_of(self.cameras[frame]), self._pairs(frame)
        matched = [self.matcher.rays(pair, self.links[pair].matches, self.cameras) for pair in pairs]
        total = sum(len(first) for first, _ in matched)

        def merit(pose: Array) -> tuple[int, int]:
            poses = [[pose if i == frame else self.pose(i) for i in pair] for pair in pairs]
            off = [epipolar.misfit(invert(b) @ a, *both) for (a, b), both in zip(poses, matched, strict=True)]
            return int((np.concatenate(off) < 2 * slack).sum()), _hits(pose, rays[firm], points[firm], slack)

        options = []
        for pose in self._guesses(frame, pairs, rays, points, firm):
            fits, hits = merit(pose)
            if fits > 0.7 * total and hits >= max(30, 0.6 * firm.sum()):
                return pose, True
            options.append((fits + 2 * hits, fits, pose))
        score, fits, pose = max(options, key=lambda option: option[0])
        rivals = [other for other, _, its in options if epipolar.are_apart(its, pose)]
        if len(pairs) == 1 and self.links[pairs[0]].rival is not None and score - fits < 2 * FEWEST_HITS:
            return None, False
        if fits < max(FEWEST_MATCHES, 0.4 * total) or max(rivals, default=0) > 0.85 * score:
            return None, False
        return pose, False

    def _pairs(self, frame: int) -> list[Pair]:
        """Its links to placed frames, the strongest first."""
        strength = self._strength[frame] * self.placed
        others = np.argsort(-strength)[: np.count_nonzero(strength)].tolist()
        return [(min(frame, other), max(frame, other)) for other in others]

    def _guesses(self, frame: int, pairs: list[Pair], rays: Array, points: Array, firm: Array) -> Iterator[Array]:
        for chosen in (firm, slice(None)):
            if len(rays[chosen]) >= 8:
                options = {
                    "max_reproj_error": 3 * slack_of(self.cameras[frame]),
                    "min_iterations": 30,
                    "max_iterations": 500,
                }
                pose, _ = poselib.estimate_absolute_pose(
                    rays[chosen, :2],
                    points[chosen],
                    epipolar.PLAIN_CAMERA,
                    options,
                    {"loss_scale": slack_of(self.cameras[frame])},
                )
                yield invert(rigid(pose.R, pose.t))
        for pair in pairs[:3]:
            link, other = self.links[pair], sum(pair) - frame
            for move in [link.second_from_first] + ([] if link.rival is None else [link.rival]):
                yield self._beside(frame, other, move if frame == pair[1] else invert(move))

    def _beside(self, frame: int, other: int, frame_from_other: Array) -> Array:
        """The pose by this move, whose length is set by the points that are known, else by the usual depth."""
        link, (rays, points, firm) = self.links[min(frame, other), max(frame, other)], self._known(frame)
        depths = self.model.seen_from(self.seen.where(self.seen.frame == other))[:, 2]
        depth = np.median(depths[depths > 0]) if (depths > 0).any() else USUAL_DEPTH
        usual = depth * link.parallax * unit(frame_from_other[:3, 3])
        factors = 1.04 ** np.array(sorted(range(-45, 60), key=abs))
        poses = [self.pose(other) @ invert(rigid(frame_from_other[:3, :3], factor * usual)) for factor in factors]
        hits = [_hits(pose, rays[firm], points[firm], 2 * slack_of(self.cameras[frame])) for pose in poses]
        return poses[int(np.argmax(hits)) if max(hits) >= 3 else 0]


def _promise(link: Link) -> float:
    return len(link.matches) ** 0.5 * (0.1 + min(link.parallax / GOOD_PARALLAX, 1))


def _hits(pose: Array, rays: Array, points: Array, slack: float) -> int:
    return int((np.linalg.norm(unit(transform(invert(pose), points)) - unit(rays), axis=1) < 4 * slack).sum())
