"""Straight edges in the pictures, pooled in the world."""

from collections.abc import Sequence

import cv2
import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import unit
from theodolite.perception.reconstruct.up.clues import Clues, of_lines
from theodolite.perception.reconstruct.up.view import View
from theodolite.perception.threads import in_threads

SIDE = 512
MOST_LINES = 400
SHORTEST = 0.03  # of the picture's longer side
FULL = 0.12  # a line this long counts as one observation
STRAYS = 0.7, 0.3  # the shares of the shortest and of full lines that follow no axis


def line_clues(views: Sequence[View], exact: bool) -> Clues:
    rows = np.vstack(in_threads(lambda view: _in_world(view.within(SIDE)), views))
    rows = rows[np.argsort(-rows[:, 6])[:MOST_LINES]]
    normals, middles, lengths, blur = rows[:, :3], rows[:, 3:6], rows[:, 6], rows[:, 7]
    # Both sides of a rail, or one edge seen twice, say the same thing.
    alike = (np.abs(normals @ normals.T) > np.cos(np.radians(2))) @ lengths
    weight = np.minimum(lengths / np.maximum(FULL, np.sqrt(FULL * alike)), 1.3)
    # Lines share their errors, so evidence grows ever more slowly with their number.
    weight /= np.sqrt(1 + weight.sum() / 20)
    lens_deg, pose_deg = (0.6, 0.5) if exact else (0.9, 1.0)
    spread = np.hypot(np.radians(lens_deg + pose_deg * (len(views) > 1)), blur)
    return of_lines(normals, middles, spread, np.interp(lengths, [SHORTEST, FULL], STRAYS), weight)


def segments(colour: Array) -> Array:
    """Their ends (n, 2, 2) in pixels, without the picture's own border or boxes drawn on it."""
    grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
    # The detector's threshold is fixed, and would find little in a dim or pale room.
    grey = cv2.createCLAHE(2.0, (2, 2)).apply(grey)
    found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_STD).detect(grey)[0]
    ends = np.zeros((0, 2, 2)) if found is None else found.reshape(-1, 2, 2).astype(float)
    size = np.array(grey.shape[::-1])
    border = (ends < 0.02 * size).all(axis=1) | (ends > 0.98 * size - 1).all(axis=1)
    long = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) > SHORTEST * size.max()
    ends = ends[long & ~border.any(axis=1)]
    return ends[~_drawn(ends, colour)]


def _drawn(ends: Array, colour: Array) -> Array:
    """Exactly along a row or column, beside a pure colour. Such marks would say that the camera is level."""
    aligned = np.abs(ends[:, 1] - ends[:, 0]).min(axis=1) < 1
    beside = np.rint(ends.mean(axis=1)[:, None] + np.array([-2, -1, 1, 2])[:, None]).astype(int)
    columns, rows = np.clip(beside, 0, np.array(colour.shape[1::-1]) - 1).transpose(2, 0, 1)
    strongest, weakest = colour[rows, columns].max(axis=2), colour[rows, columns].min(axis=2)
    return aligned & ((strongest > 100) & (weakest < 0.25 * strongest)).any(axis=1)


def _in_world(view: View) -> Array:
    """Rows of the normal of the plane through a segment, the ray to its middle, its length, and its angle's error."""
    ends = segments(view.colour)
    pixels = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    first, last = (unit(view.camera.rays(ends)) @ view.rotation.T).transpose(1, 0, 2)
    lengths = pixels / max(view.colour.shape)
    return np.column_stack([unit(np.cross(first, last)), unit(first + last), lengths, 0.5 / pixels])
