"""What two frames' matches say about how the camera moved, and whether they fit a given move.

Matches are rays (n, 3) at depth 1, and a move is `second_from_first`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
import poselib

from theodolite.geometry import Array
from theodolite.geometry.poses import nearest_rotation, rigid, rotation_deg, unit

PLAIN_CAMERA = {"model": "SIMPLE_PINHOLE", "width": 0, "height": 0, "params": [1.0, 0.0, 0.0]}
OTHER_MOVE_DEG = 10.0
FEW = 50


class Move(NamedTuple):
    second_from_first: Array  # the length of its shift is arbitrary
    inliers: Array


def estimate_move(first: Array, second: Array, slack: float, tries: int = 600) -> Move:
    """`slack` is how far a match may be off, in radians. The matches that are likeliest to be right come first."""
    options = {"max_epipolar_error": slack, "min_iterations": 30, "max_iterations": tries, "progressive_sampling": True}
    pose, _ = poselib.estimate_relative_pose(
        first[:, :2], second[:, :2], PLAIN_CAMERA, PLAIN_CAMERA, options, {"loss_scale": slack / 2}
    )
    move = rigid(pose.R, unit(pose.t)) if np.isfinite(pose.Rt).all() else np.eye(4)
    inliers = misfit(move, first, second) < slack
    # With no shift there is no epipolar line, and the five-point solver returns anything.
    turn = _turn(first, second, 1.5 * slack)
    turned = misfit(turn, first, second) < 1.5 * slack
    return Move(turn, turned) if turned.sum() >= 0.93 * inliers.sum() else Move(move, inliers)


def misfit(move: Array, first: Array, second: Array) -> Array:
    """The angle from each second ray to the nearest that a point in front of both cameras could have."""
    far, seen, epipole = unit(first @ move[:3, :3].T), unit(second), unit(move[:3, 3])
    normal = unit(np.cross(far, epipole))
    along = np.vecdot(np.cross(far, seen), normal)
    between = (along > 0) & (np.vecdot(np.cross(seen, epipole), normal) > 0)
    return np.where(between, np.abs(np.vecdot(seen, normal)), np.linalg.norm(seen - far, axis=1)) / np.sqrt(2)


def parallax(move: Array, first: Array, second: Array) -> Array:
    """The angle between the two rays of each match, once the turn is undone."""
    return np.linalg.norm(unit(first @ move[:3, :3].T) - unit(second), axis=1)


def rival(move: Move, first: Array, second: Array, slack: float) -> Array | None:
    """Another move that fits nearly as well."""
    for other in _other_moves(first[move.inliers], second[move.inliers], slack):
        fits = (misfit(other, first, second) < 1.5 * slack).sum()
        if are_apart(other, move.second_from_first) and fits > 0.85 * move.inliers.sum() - 3:
            return other
    return None


def _other_moves(first: Array, second: Array, slack: float) -> Iterator[Array]:
    """Matches on one plane, such as a poster's, have two moves; and few matches may owe theirs to two wrong ones."""
    plane, _ = cv2.findHomography(first[:, :2], second[:, :2], cv2.USAC_FAST, 3 * slack)
    if plane is not None:
        _, rotations, shifts, _ = cv2.decomposeHomographyMat(plane, np.eye(3))
        yield from (rigid(rotation, shift.ravel()) for rotation, shift in zip(rotations, shifts, strict=True))
    for left_out in range(3 if len(first) < FEW else 0):
        kept = np.arange(len(first)) % 3 != left_out
        yield estimate_move(first[kept], second[kept], slack, tries=30).second_from_first


def are_apart(a: Array, b: Array) -> bool:
    """Whether two poses face plainly different ways."""
    return rotation_deg(a[:3, :3].T @ b[:3, :3]) > OTHER_MOVE_DEG


def _turn(first: Array, second: Array, slack: float) -> Array:
    a, b = unit(first), unit(second)
    weights = 1 / (1 + np.arange(len(a)) / 10)
    for reach in (16, 8, 4, 2, 1, 1):
        rotation = nearest_rotation((b * weights[:, None]).T @ a)
        weights = (1 + (np.linalg.norm(a @ rotation.T - b, axis=1) / (reach * slack)) ** 2) ** -2
    return rigid(rotation, np.zeros(3))
