"""Depth for a group's frames: stereo with well-chosen partners, kept only where other frames' depth agrees."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import invert, transform, unit
from theodolite.perception.reconstruct.estimate import Group, Placement, Progress, Source
from theodolite.perception.reconstruct.sfm.poses import Sparse
from theodolite.perception.reconstruct.sfm.stereo import Picture, sweep
from theodolite.perception.threads import in_threads

SIDE = 320
PARTNERS, WITNESSES = 4, 10
LEAST_ANGLE, BEST_ANGLE = np.radians(2.0), np.radians(10.0)
AGREES = 0.02  # share of the depth
MOST_STRETCH = 0.3  # a frame whose unit is less sure than this gets no depth
LEAST_SHARE = 0.03
MATCH_PIXELS = 0.25  # one standard deviation


def with_depth(sparse: Sparse, sources: Sequence[Source], progress: Progress) -> Group:
    group = {frame: one for frame, one in sparse.group.items() if one.trust.stretch < MOST_STRETCH}
    pictures = {frame: _picture(sources[frame], one) for frame, one in group.items()}
    partners = {frame: _partners(sparse, frame, group) for frame in group}

    def swept(frame: int) -> DepthMap:
        progress(f"Finding the depth of f{frame}")
        own = pictures[frame]
        depths = transform(invert(own.world_from_camera), sparse.points[sparse.seen_in[frame]])[:, 2]
        near, middle, far = np.percentile(depths, [2, 50, 98])
        others = [pictures[other] for other in list(partners[frame])[:PARTNERS]]
        depth = sweep(own, others, max(0.7 * near, 0.25 * middle), max(1.6 * far, 2.5 * middle))
        return DepthMap(depth, own.camera, own.world_from_camera)

    frames = [frame for frame in group if partners[frame]]
    maps = dict(zip(frames, in_threads(swept, frames), strict=True))

    def checked(frame: int) -> Placement:
        witnesses = [maps[other] for other in partners[frame] if other in maps][:WITNESSES]
        depth, one = _agreed(maps[frame], witnesses), group[frame]
        if np.count_nonzero(depth) < LEAST_SHARE * depth.size:
            return one
        camera = one.camera.resized(*depth.shape[::-1])
        pixels = maps[frame].camera.project(camera.unproject(np.ones_like(depth))).astype(np.float32)
        angle = max(list(partners[frame].values())[:PARTNERS])
        trust = replace(one.trust, roughness=float(np.hypot(0.006, MATCH_PIXELS / camera.fx / angle)))
        return Placement(camera, one.world_from_camera, cv2.remap(depth, pixels, None, cv2.INTER_NEAREST), trust)

    return sparse.group | dict(zip(frames, in_threads(checked, frames), strict=True))


def _picture(source: Source, placed: Placement) -> Picture:
    shrink = min(1, SIDE / max(source.colour.shape))
    grey = cv2.cvtColor(source.colour, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grey = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    camera = placed.camera.resized(*grey.shape[::-1])
    straight = replace(camera, distortion=())
    pixels = camera.project(straight.unproject(np.ones_like(grey))).astype(np.float32)
    grey = cv2.remap(grey, pixels, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return Picture(grey, straight, placed.world_from_camera)


def _partners(sparse: Sparse, frame: int, group: Group) -> dict[int, float]:
    """Frames that show its points from a fair angle, the best first, each with that angle."""
    own, rated = sparse.seen_in[frame], []
    to_own = group[frame].world_from_camera[:3, 3] - sparse.points[own]
    for other, placed in group.items():
        shared = np.isin(own, sparse.seen_in[other])
        if other == frame or shared.sum() < 8:
            continue
        to_other = placed.world_from_camera[:3, 3] - sparse.points[own]
        angle = float(np.median(np.linalg.norm(unit(to_own) - unit(to_other), axis=1)[shared]))
        inside = placed.camera.locate(transform(invert(placed.world_from_camera), sparse.points[own]))[2]
        if angle > LEAST_ANGLE:
            fitness = min(angle / BEST_ANGLE, BEST_ANGLE / angle)
            rated.append((fitness * (inside.mean() + shared.mean()), other, angle))
    return {other: angle for _, other, angle in sorted(rated, reverse=True)}


def _agreed(own: DepthMap, witnesses: Sequence[DepthMap]) -> Array:
    """The mean of the depths that agree, where two witnesses do (or the only ones) and few see through it."""
    points = own.point_map()
    agree, through, total = np.zeros((3, *own.depth.shape), np.float32)
    for witness in witnesses:
        sight = witness.sight(points)
        ratio = witness.depth[sight.rows, sight.columns] * sight.inside / sight.depth.clip(1e-6)
        same = np.abs(ratio - 1) < AGREES
        agree, through, total = agree + same, through + (ratio > 1 + 4 * AGREES), total + same * ratio
    kept = (agree >= (2 if len(witnesses) > 2 else 1)) & (through <= agree / 2) & (own.depth > 0)
    _, piece, sizes, _ = cv2.connectedComponentsWithStats(kept.view(np.uint8), connectivity=4)
    return own.depth * (1 + total) / (1 + agree) * (kept & (sizes[piece, cv2.CC_STAT_AREA] >= 30))
