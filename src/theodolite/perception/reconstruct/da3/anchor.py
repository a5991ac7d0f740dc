"""Bringing the network's geometry into the world and unit of poses that were given."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import pdist

from theodolite.geometry import Array
from theodolite.perception.reconstruct.da3 import stitch
from theodolite.perception.reconstruct.da3.stitch import Similarity, depth_of, fit_poses
from theodolite.perception.reconstruct.da3.surfaces import typical
from theodolite.perception.reconstruct.estimate import Group
from theodolite.scene.doubt import Trust

POSITION_ERROR = 0.01  # of the network's cameras, as a share of the depth: assumed where the misses show less
MOST_STRETCH = 0.15  # beyond this the metric network knows the scale better


def by_travel(group: Group, given: Mapping[int, Array]) -> Group | None:
    """Scaled by how far the cameras moved, or None if they hardly did. A long input is fitted piece by piece."""
    whole = _fit(group, given)
    if whole is None:
        return None
    placed: Group = {}
    for frames in np.array_split(sorted(group), math.ceil(len(group) / stitch.MOST_FRAMES)):
        piece = {frame: group[frame] for frame in frames.tolist()}
        fitted = _fit(piece, given) or whole
        placed |= {frame: fitted.moved(placement) for frame, placement in piece.items()}
    for frame in placed.keys() & given.keys():
        trust = replace(placed[frame].trust, turn_deg=0.0, shift_m=0.0)
        placed[frame] = replace(placed[frame], world_from_camera=given[frame], trust=trust)
    return placed


def by_scale(group: Group, given: Mapping[int, Array], scale: float, stretch: float) -> Group:
    """Turned and shifted onto the given poses, whose positions say too little to be kept."""
    fitted = replace(fit_poses(*_pairs(group, given), scale)[0], doubt=Trust(stretch=stretch))
    return {frame: fitted.moved(placement) for frame, placement in group.items()}


def _fit(group: Group, given: Mapping[int, Array]) -> Similarity | None:
    poses, targets = _pairs(group, given)
    if len(poses) < 2:
        return None
    seen, known = pdist(poses[:, :3, 3]), pdist(targets[:, :3, 3])
    wide = known >= np.median(known)
    travel = float(np.median(seen[wide]))
    if not travel or not known[wide].all():
        return None
    scale = float(np.median(known[wide] / np.maximum(seen[wide], 1e-9)))
    fitted, _, shifts = fit_poses(poses, targets, scale)
    reach = float(np.median([typical(depth_of(placement)) for placement in group.values()]))
    stretch = 1.645 * max(POSITION_ERROR * reach, float(np.median(shifts)) / scale) / travel
    return replace(fitted, doubt=Trust(stretch=stretch)) if stretch <= MOST_STRETCH else None


def _pairs(group: Group, given: Mapping[int, Array]) -> tuple[Array, Array]:
    frames = [frame for frame in group if frame in given]
    return np.array([group[frame].world_from_camera for frame in frames]), np.array([given[frame] for frame in frames])
