"""A first guess at each frame's camera, and how far it may be off."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.perception.reconstruct.estimate import Source
from theodolite.perception.reconstruct.matching import epipolar
from theodolite.perception.reconstruct.matching.graph import FEWEST_MATCHES, Matcher, Pair, slack_of
from theodolite.perception.threads import in_threads

# Standard deviations of the log of the focal length, of the centre in focal lengths, and of radial distortion.
UNKNOWN, FROM_EXIF, GIVEN = (0.25, 0.005, 0.005, 0.02), (0.03, 0.005, 0.005, 0.01), (1e-6,) * 4
ZOOMS, COARSE = 1.0225 ** np.arange(-40, 41), 10  # of the usual focal length; the slow fit tries every tenth


@dataclass(frozen=True, eq=False)
class Lenses:
    cameras: list[Camera]  # of each frame
    lens: Array  # of each frame: a row of the spreads
    spreads: Array  # (lenses, 4)
    usual: Array  # (lenses, 4): the corrections that would be likeliest if no frame had been seen

    def learnt(self, frames: list[int], corrections: Array) -> "Lenses":
        """With these frames' lenses as well known as EXIF would make them, for the sake of smaller groups."""
        known = np.isin(np.arange(len(self.spreads)), self.lens[frames])[:, None]
        spreads = np.where(known, np.minimum(self.spreads, FROM_EXIF), self.spreads)
        return replace(self, spreads=spreads, usual=np.where(known, corrections, self.usual))

    def corrected(self, frame: int, corrections: Array) -> Camera:
        camera = self.cameras[frame]
        if self.spreads[self.lens[frame], 0] == GIVEN[0]:
            return camera
        log_focal, x, y, bend = corrections[self.lens[frame]].tolist()
        focal, cx, cy = camera.fx * float(np.exp(log_focal)), camera.cx + x * camera.fx, camera.cy + y * camera.fx
        return replace(camera, fx=focal, fy=focal, cx=cx, cy=cy, distortion=(bend, 0.0, 0.0, 0.0, 0.0))


def guess_lenses(sources: Sequence[Source], matcher: Matcher) -> Lenses:
    """Frames of one size that say nothing of their lens are taken to share one."""
    keys = [source.camera or (source.lens, *sorted(source.colour.shape[:2])) for source in sources]
    owners = dict(zip(keys, sources, strict=True))
    lens = np.array([list(owners).index(key) for key in keys])
    spreads = np.array([GIVEN if one.camera else FROM_EXIF if one.focal_hint else UNKNOWN for one in owners.values()])
    unknown = spreads[lens, 0] == UNKNOWN[0]

    def cameras(factor: float) -> list[Camera]:
        return [source.likely_camera(factor if free else 1) for source, free in zip(sources, unknown, strict=True)]

    pairs = [pair for pair in matcher.likely_pairs() if unknown[list(pair)].any()]
    tried = [cameras(zoom) for zoom in ZOOMS[::COARSE].tolist()]
    fits = in_threads(lambda pair: _fits(matcher, pair, tried, unknown), pairs[:: 1 + len(pairs) // 16])
    zoom = float(ZOOMS[np.argmax(np.sum(fits, axis=0) - 0.5 * (np.log(ZOOMS) / UNKNOWN[0]) ** 2)])
    usual = np.zeros_like(spreads)
    usual[spreads[:, 0] == UNKNOWN[0], 0] = -np.log(zoom)
    return Lenses(cameras(zoom), lens, spreads, usual)


def _fits(matcher: Matcher, pair: Pair, tried: list[list[Camera]], unknown: Array) -> Array:
    """A rough log-likelihood of each zoom. One pair with a shift cannot outvote the usual focal length by much."""
    matches, fits, most = matcher.matches(pair), [], 0
    matches = matches[:: 1 + len(matches) // 150]
    if len(matches) < 2 * FEWEST_MATCHES:
        return 0 * ZOOMS
    for cameras in tried:
        (first, second), slack = matcher.rays(pair, matches, cameras), slack_of(*(cameras[i] for i in pair))
        move = epipolar.estimate_move(first, second, slack, tries=60).second_from_first
        off = epipolar.misfit(move, first, second) / slack
        fits.append((1 - off**2).clip(0).sum())
        most = max(most, int(np.count_nonzero(off < 1)))
    if max(fits) < 1.5 * FEWEST_MATCHES:
        return 0 * ZOOMS
    # Under a wrong focal length, a turn on the spot looks like a step and gives false depth. So a turn goes first.
    usual = tried[len(tried) // 2]
    zoomed = np.column_stack([1 / ZOOMS, 1 / ZOOMS, np.ones_like(ZOOMS)])[:, None]
    first, second = (
        rays * zoomed ** unknown[i] for i, rays in zip(pair, matcher.rays(pair, matches, usual), strict=True)
    )
    slack = slack_of(*(usual[i] for i in pair))
    off = epipolar.best_turn(first, second, slack)[1] * ZOOMS[:, None] / slack
    if (off < 1).sum(axis=1).max() >= epipolar.AS_WELL * most:
        turns = (1 - off**2).clip(0).sum(axis=1)
        return (turns - turns.max()).clip(-12)
    return 0.15 * np.interp(np.log(ZOOMS), np.log(ZOOMS[::COARSE]), np.subtract(fits, max(fits)).clip(-15))
