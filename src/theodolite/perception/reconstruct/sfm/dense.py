"""Depth for a group's frames: stereo with well-chosen partners, kept only where other frames' depth agrees."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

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
PARTNERS, WITNESSES, MOST_OTHERS = 4, 10, 24
LEAST_ANGLE, BEST_ANGLE = np.radians(3.0), np.radians(10.0)
AGREES = 0.02  # share of the depth
MOST_STRETCH = 0.3  # a frame whose unit is less sure than this gets no depth
LEAST_SHARE = 0.03
MATCH_PIXELS = 0.35  # one standard deviation
SKEW = np.radians(0.25)  # by which a rolling shutter or a lens may move a whole part of a picture


class _Plan(NamedTuple):
    partners: list[int]  # frames that between them show all of it from a fair angle, the best first
    near: float
    far: float


def with_depth(sparse: Sparse, sources: Sequence[Source], progress: Progress) -> Group:
    group = {frame: one for frame, one in sparse.group.items() if one.trust.stretch < MOST_STRETCH}
    pictures = {frame: _picture(sources[frame], one) for frame, one in group.items()}
    plans = {frame: _plan(sparse, frame, group) for frame in group}

    def swept(frame: int) -> DepthMap:
        progress(f"Finding the depth of f{frame}")
        own, (partners, near, far) = pictures[frame], plans[frame]
        depth = sweep(own, [pictures[other] for other in partners[:PARTNERS]], near, far)
        return DepthMap(depth, own.camera, own.world_from_camera)

    frames = [frame for frame in group if plans[frame].partners]
    maps = dict(zip(frames, in_threads(swept, frames), strict=True))

    def checked(frame: int) -> Placement:
        witnesses = [maps[other] for other in plans[frame].partners if other in maps]
        (depth, angle), one = _agreed(maps[frame], witnesses), group[frame]
        if np.count_nonzero(depth) < LEAST_SHARE * depth.size:
            return one
        camera = one.camera.resized(*depth.shape[::-1])
        pixels = maps[frame].camera.project(camera.unproject(np.ones_like(depth))).astype(np.float32)
        roughness, stretch = (
            math.hypot(0.008, MATCH_PIXELS / camera.fx / angle),
            math.hypot(one.trust.stretch, SKEW / angle),
        )
        trust = replace(one.trust, roughness=roughness, stretch=stretch)
        return Placement(
            camera, one.world_from_camera, cv2.remap(depth, pixels[..., 0], pixels[..., 1], cv2.INTER_NEAREST), trust
        )

    return sparse.group | dict(zip(frames, in_threads(checked, frames), strict=True))


def _picture(source: Source, placed: Placement) -> Picture:
    shrink = min(1, SIDE / max(source.colour.shape))
    grey: Array = cv2.cvtColor(source.colour, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grey = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    camera = placed.camera.resized(*grey.shape[::-1])
    straight = replace(camera, distortion=())
    pixels = camera.project(straight.unproject(np.ones_like(grey))).astype(np.float32)
    grey = cv2.remap(grey, pixels[..., 0], pixels[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return Picture(grey, straight, placed.world_from_camera)


def _plan(sparse: Sparse, frame: int, group: Group) -> _Plan:
    """Goes by the points of the frames that overlap it too, since its own may all lie in one corner."""
    own, seen = group[frame], sparse.seen_in[frame]
    shared = {other: np.isin(seen, sparse.seen_in[other]).sum() for other in group if other != frame}
    others = [other for other in sorted(shared, key=lambda other: -shared[other])[:MOST_OTHERS] if shared[other] >= 5]
    points = sparse.points[np.unique(np.concatenate([sparse.seen_in[one] for one in (frame, *others)]))]
    local = transform(invert(own.world_from_camera), points)
    rows, columns, inside = own.camera.resized(8, 8).locate(local)
    if not others or not inside.any():
        return _Plan([], 0, 0)
    points, cell = points[inside], (8 * rows + columns)[inside]
    worth, fitness = 1 / np.bincount(cell)[cell], {}
    for other in others:
        pose = group[other].world_from_camera
        angle = np.linalg.norm(unit(own.world_from_camera[:3, 3] - points) - unit(pose[:3, 3] - points), axis=1)
        shown = group[other].camera.locate(transform(invert(pose), points))[2]
        if shown.any() and np.median(angle[shown]) > LEAST_ANGLE:
            fitness[other] = shown * np.minimum(angle / BEST_ANGLE, BEST_ANGLE / (angle + 1e-9))
    partners: list[int] = []
    while fitness and len(partners) < WITNESSES:
        partners.append(max(fitness, key=lambda other: worth @ fitness[other]))
        worth *= 1 - 0.6 * fitness.pop(partners[-1])
    near, middle, far = np.percentile(local[inside, 2], [1, 50, 97])
    return _Plan(partners, max(0.7 * near, 0.2 * middle), max(1.5 * far, 2.5 * middle))


def _agreed(own: DepthMap, witnesses: Sequence[DepthMap]) -> tuple[Array, float]:
    """The mean of the depths that agree, where two witnesses do and few see through it; and their usual angle."""
    points = own.point_map()
    agree, through, total, widest = np.zeros((4, *own.depth.shape), np.float32)
    to_own = unit(own.position.astype(np.float32) - points)
    for witness in witnesses:
        sight = witness.sight(points)
        ratio = witness.depth[sight.rows, sight.columns] * sight.inside / sight.depth.clip(1e-6)
        same = np.abs(ratio - 1) < AGREES
        angle = np.linalg.norm(to_own - unit(witness.position.astype(np.float32) - points), axis=-1)
        widest = np.maximum(widest, same * angle)
        agree, through, total = agree + same, through + (ratio > 1 + 4 * AGREES), total + same * ratio
    kept = (
        (agree >= (2 if len(witnesses) > 2 else 1)) & (through <= agree / 2) & (own.depth > 0) & (widest > LEAST_ANGLE)
    )
    _, piece, sizes, _ = cv2.connectedComponentsWithStats(kept.view(np.uint8), connectivity=4)
    kept &= sizes[piece, cv2.CC_STAT_AREA] >= 30
    return own.depth * (1 + total) / (1 + agree) * kept, float(np.median(widest[kept])) if kept.any() else 0.0
