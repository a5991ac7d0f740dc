"""One frame's mask of an object, lifted to clean points."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.clouds import clusters, thinned
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.objects.frames import Frames

MOST_POINTS = 4000
FEWEST_PIXELS = 12
LEAST_DEPTH_SHARE = 0.12  # with less, what has depth is mostly the mask's spill onto its surroundings


@dataclass(frozen=True, eq=False)
class Patch:
    frame: int
    view: DepthMap
    mask: Array
    points: Array
    pointed: bool = False

    @cached_property
    def range_m(self) -> float:
        return float(np.median(np.linalg.norm(self.points - self.view.position, axis=1)))

    @property
    def slack_m(self) -> float:
        """How far this view's points may lie from another's of the same surface, across the line of sight."""
        return 0.012 + 0.008 * self.range_m

    @property
    def weight(self) -> float:
        return (2 if self.pointed else 1) / (0.012 + self.view.noise(self.range_m))

    @cached_property
    def loose_mask(self) -> Array:
        return grown(self.mask, self.slack_m * self.view.camera.fx / self.range_m)

    @cached_property
    def edge_share(self) -> float:
        """Of the mask: near 1 for a pole, and near 0 for a wardrobe."""
        return float(1 - grown(self.mask, -0.008 * max(self.mask.shape)).sum() / self.mask.sum())

    @cached_property
    def _depths(self) -> Array:
        return np.percentile((self.points - self.view.position) @ self.view.world_from_camera[:3, 2], [0, 100])

    def judge(self, points: Array) -> tuple[Array, Array]:
        """Which points this view sees as the object, and which as something else."""
        sight = self.view.sight(points)
        within = self.loose_mask[sight.rows, sight.columns]
        lifted = np.abs(sight.depth - self._depths.mean()) < np.ptp(self._depths) / 2 + 0.15  # not a piece left out
        return sight.visible & within & lifted, (sight.visible | sight.seen_through) & ~within


def grown(mask: Array, pixels: float) -> Array:
    """Shrunk, if `pixels` is negative. The picture's own edge does not shrink it."""
    side = 2 * max(1, round(abs(pixels))) + 1
    return (cv2.dilate if pixels > 0 else cv2.erode)(mask.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)


def lift(frames: Frames, number: int, mask: Array, *, pointed: bool = False) -> Patch | None:
    """None if there is too little depth under the mask."""
    view = frames[number]
    known = mask & (view.depth > 0)
    if known.sum() < max(FEWEST_PIXELS, LEAST_DEPTH_SHARE * mask.sum()):
        return None
    rim = max(1, round(0.005 * max(mask.shape)))
    core, trusted = _core_and_trusted(view, mask, rim)
    stride = 1 + trusted.sum() // 30_000
    rows, columns = (at[::stride] for at in np.nonzero(trusted))
    if len(rows) < FEWEST_PIXELS:
        return None
    points, depth, inner = view.lift(rows, columns), view.depth[rows, columns], core[rows, columns]
    keep = np.ones(len(points), bool)
    if frames.has_floor:
        keep = points[:, 2] > 0.015 + 0.005 * depth + 0.5 * view.noise(depth)
        keep |= keep.mean() < 0.3  # a rug
    typical = float(np.median(depth[keep]))
    across = np.hypot(np.ptp(rows), np.ptp(columns)) * typical / view.camera.fx
    cell = max(0.008 + 1.5 * view.noise(typical), 2.5 * typical / view.camera.fx)
    around = view.lift(*(at[::stride] for at in np.nonzero(grown(mask, 2 * rim) & ~mask & (view.depth > 0))))
    points = points[keep][_body(points[keep], inner[keep], around, cell, reach=0.03 + 0.2 * across)]
    return Patch(number, view, mask, thinned(points, 0.004 * typical, MOST_POINTS), pointed)


def _core_and_trusted(view: DepthMap, mask: Array, rim: int) -> tuple[Array, Array]:
    """The pixels well inside the mask; and with them, those near its edge that are on the same surface.

    At an edge the mask and the depth disagree by a few pixels, and the sensor blends the two surfaces.
    """
    depth = view.depth
    core = grown(mask, -rim) & (depth > 0)
    step = 0.012 * depth + 2 * view.noise(depth)
    window = np.ones((4 * rim + 1,) * 2, np.uint8)
    nearest, farthest = cv2.erode(np.where(core, depth, 1e3), window), cv2.dilate(depth * core, window)
    fits_core = (farthest == 0) | ((depth > nearest - step) & (depth < farthest + step))
    on_surface = np.abs(depth - cv2.medianBlur(depth, 3)) < 0.5 * step
    return core, mask & (depth > 0) & on_surface & fits_core


def _body(points: Array, inner: Array, around: Array, cell: float, reach: float) -> Array:
    """The largest piece and those that come near it on the floor plan, without specks and spill.

    `around` are the points just outside the mask. A piece is spill if as much of its surface lies there as within.
    """
    from scipy.spatial import KDTree

    piece = clusters(points, cell)
    sizes, cores = np.bincount(piece), np.bincount(piece, inner)
    gaps, nearest = KDTree(points).query(around, distance_upper_bound=1.5 * cell)
    spill = np.bincount(piece[nearest[np.isfinite(gaps)]], minlength=len(sizes)) > 0.5 * sizes
    worth = (cores + 0.1 * sizes) * np.where(spill, 0.2, 1)
    body = piece == np.argmax(worth)
    others = np.flatnonzero(~spill & (worth >= max(3, 0.004 * worth.max())))
    for _ in range(2):
        plan = KDTree(points[body][:: 1 + body.sum() // 2000, :2])
        for number in others:
            if not body[members := piece == number].all():
                gap = plan.query(points[members][::3, :2])[0]
                # A thin piece, such as a leg, is told from a speck only by standing under or over the body.
                body[members] = gap.min() < reach * (cores[number] > 0.03 * cores.max()) or gap.max() < cell
    return body
