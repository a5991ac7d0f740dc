"""Places points from the frames that saw them."""

from dataclasses import replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import unit
from theodolite.perception.reconstruct.sfm.bundle import USUAL_DEPTH, Model, errors
from theodolite.perception.reconstruct.sfm.lenses import Lenses
from theodolite.perception.reconstruct.sfm.sightings import Sightings

FIRM_ANGLE = np.radians(2.5)


def triangulated(model: Model, seen: Sightings, lenses: Lenses) -> Array:
    """The model's points, with each sighted one moved to where its rays meet if it fits them better there."""
    if not len(seen.point):
        return model.points
    lens = model.corrections[lenses.lens[seen.frame]]
    flat = (seen.ray[:, :2] - lens[:, 1:3]) / np.exp(lens[:, :1])
    flat /= 1 + lens[:, 3:] * np.vecdot(flat, flat)[:, None]
    ray = np.vecmat(np.column_stack([flat, np.ones(len(flat))]), model.rotations[seen.frame])
    way, centre, measured = unit(ray), model.centres[seen.frame], seen.depth > 0
    guess = centre + ray * np.where(measured, seen.depth, USUAL_DEPTH)[:, None]
    across = np.eye(3) - way[:, :, None] * way[:, None] * np.where(measured, 0.99, 1 - 1e-6)[:, None, None]
    numbers, starts, own = np.unique(seen.point, return_index=True, return_inverse=True)
    pull = np.add.reduceat(np.matvec(across, guess), starts)
    met = np.linalg.solve(np.add.reduceat(across, starts), pull[..., None])[..., 0]
    # Rays that are nearly parallel may meet behind the cameras, and then the point is far away.
    behind = np.minimum.reduceat(np.vecdot(met[own] - centre, way), starts) < 0.05 * USUAL_DEPTH
    met[behind] = (centre + 10 * USUAL_DEPTH * way)[starts[behind]]
    met[(np.diff([*starts, len(own)]) == 1) & ~measured[starts]] = np.nan

    new = model.points.copy()
    new[numbers] = met
    before, after = (
        np.add.reduceat(np.log1p((errors(replace(model, points=points), seen, lenses) ** 2).sum(axis=1)), starts)
        for points in (model.points, new)
    )
    stays = numbers[before <= after]
    new[stays] = model.points[stays]
    return new


def well_placed(model: Model, seen: Sightings, lenses: Lenses) -> Array:
    """For each point, whether a sensor or two rays at a fair angle fix its depth."""
    seen = seen.where(np.linalg.norm(errors(model, seen, lenses), axis=1) < 4)
    way = unit(model.points[seen.point] - model.centres[seen.frame])
    count, measured, *sums = (
        np.bincount(seen.point, weights, len(model.points)) for weights in (None, seen.depth, *way.T)
    )
    spread = 1 - np.linalg.norm(sums, axis=0) / np.maximum(count, 1)
    return (measured > 0) | ((count > 1) & (spread > 1 - np.cos(FIRM_ANGLE / 2)))
