"""Upright flat surfaces, and which of them may be walls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.clouds import weighted_median
from theodolite.geometry.depthmap import DepthMap
from theodolite.perception.plan.lines import LEAST_SURFELS, along_of, find_lines, main_yaw, squared
from theodolite.perception.reconstruct.surfels import Surfels

DOOR_M = 1.3  # the widest gap that is a doorway, and not the room going on
ABOVE_FURNITURE_M = 2.25
FURNITURE_DEPTH_M, FURNITURE_LENGTH_M = 0.9, 2.6
COLUMN_M = 0.2


@dataclass(frozen=True, eq=False)
class Face:
    """Seen from above it is a piece of the line `normal @ point == offset`. The normal points to where it was seen."""

    normal: Array
    offset: float
    spans: Array  # (n, 2): the stretches of it that were seen, in order along it
    top: float
    doubt: float  # of the offset

    @property
    def along(self) -> Array:
        return along_of(self.normal)

    @property
    def length(self) -> float:
        return float(np.ptp(self.spans))

    @property
    def ends(self) -> Array:
        return self.at(self.spans.ravel()[[0, -1]])

    def at(self, distances: Array) -> Array:
        return self.normal * self.offset + distances[..., None] * self.along

    def turned(self, rotation: Array) -> "Face":
        return replace(self, normal=rotation[:2, :2] @ self.normal)

    def seen_between(self, start: Array, end: Array) -> Array:
        """Its stretches within each interval along it: (..., n, 2), of no length where they lie outside."""
        return np.clip(self.spans, start[..., None, None], end[..., None, None])


def find_faces(surface: Surfels, maps: Sequence[DepthMap]) -> tuple[list[Face], float]:
    """The faces that may be walls, and the direction (radians, to a quarter turn) that most of them run in."""
    upright = (np.abs(surface.normals[:, 2]) < 0.4) & (surface.points[:, 2] > 0.15)
    points, normals, noise = (part[upright] for part in surface)
    flat, lines = points[:, :2], list(find_lines(points[:, :2], normals[:, :2], noise))
    pieces = [
        (number, normal, members[run])
        for number, (normal, members) in enumerate(lines)
        for run in _runs(flat[members] @ along_of(normal), 2 * COLUMN_M)
        if len(run) >= LEAST_SURFELS / 2
    ]
    solid = list(compress(pieces, _never_seen_past([(normal, points[piece]) for _, normal, piece in pieces], maps)))
    yaw = main_yaw([(normal, flat[piece]) for _, normal, piece in solid or pieces])
    faces = []
    for number, group in groupby(solid, lambda piece: piece[0]):
        members = np.concatenate([piece for _, _, piece in group])
        normal = squared(flat[members], lines[number][0], yaw)
        across, along, weights = flat[members] @ normal, flat[members] @ along_of(normal), 1 / noise[members]
        offset = weighted_median(across, weights)
        # Views that disagree thicken a wall, so its thickness tells of the poses' error.
        doubt = 0.008 + 0.6 * weighted_median(np.abs(across - offset), weights) + 0.2 * float(np.median(noise[members]))
        for run in _runs(along, DOOR_M):
            spans = np.array([along[run[part[[0, -1]]]] for part in _runs(along[run], 2 * COLUMN_M)])
            faces.append(Face(normal, offset, spans, float(np.percentile(points[members[run], 2], 99)), doubt))
    return [face for face in faces if not _is_furniture(face, faces)], yaw


def _runs(values: Array, gap: float) -> list[Array]:
    """The indices of the values in rising order, split where they jump by more than the gap."""
    order = np.argsort(values)
    return np.split(order, np.flatnonzero(np.diff(values[order]) > gap) + 1)


def _never_seen_past(pieces: list[tuple[Array, Array]], maps: Sequence[DepthMap]) -> list[bool]:
    """For each piece (normal, points): whether enough of it is tall, with no frame seeing over or under it."""
    probes, owners = [np.zeros((0, 6, 3))], []
    for number, (normal, points) in enumerate(pieces):
        along = points[:, :2] @ along_of(normal)
        column = ((along - along.min()) / COLUMN_M).astype(int)
        counts = np.bincount(column)
        tops, bottoms = np.zeros(len(counts)), np.full(len(counts), np.inf)
        np.maximum.at(tops, column, points[:, 2])
        np.minimum.at(bottoms, column, points[:, 2])
        tall = np.flatnonzero((tops > 1.05) & (counts >= 6))
        spots = (np.bincount(column, along)[tall] / counts[tall])[:, None] * along_of(normal)
        spots += (np.median(points[:, :2] @ normal) - 0.05) * normal
        heights = np.hstack([tops[tall, None] + [0.1, 0.2, 0.35, 0.5], bottoms[tall, None] - [0.15, 0.3]])
        probes.append(np.dstack([spots[:, None].repeat(6, axis=1), heights]))
        owners += [number] * len(tall)
    probed = np.vstack(probes)
    past = np.any([view.sight(probed).seen_through.any(axis=1) for view in maps], axis=0)
    solid = np.bincount(np.array(owners, int), ~past, len(pieces)) * COLUMN_M
    return [
        bool(width >= max(2 * COLUMN_M, 0.3 * np.ptp(points[:, :2] @ along_of(normal))))
        for width, (normal, points) in zip(solid, pieces, strict=True)
    ]


def _is_furniture(face: Face, faces: list[Face]) -> bool:
    """Whether a face whose top was out of view is as small as a cupboard's side, or stands just before a wall."""
    if face.top > ABOVE_FURNITURE_M or face.length > FURNITURE_LENGTH_M:
        return False
    line = [other for other in faces if other.normal is face.normal]
    if sum(other.length for other in line) < FURNITURE_DEPTH_M:
        return True
    for other in faces:
        middle = face.ends.mean(axis=0)
        if other.normal @ face.normal > 0.95 and 0.1 < middle @ other.normal - other.offset < FURNITURE_DEPTH_M:
            beside = np.abs(other.spans - middle @ other.along).min() < face.length / 2 + FURNITURE_DEPTH_M
            behind = other.spans.min() < middle @ other.along < other.spans.max()
            if (beside or behind) and (other.length > 0.5 * face.length or other.top > face.top):
                return True
    return False
