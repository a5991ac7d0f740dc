"""Bundle adjustment: moves cameras, lenses and points until every sighting fits.

Each sighting also has a depth. A sensor's is firm, which makes this the pose graph of RGB-D frames. Without one it is
a very loose guess, which keeps the problem solvable where the camera only turned or a frame hangs on one other.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.transform import Rotation

from theodolite.geometry import Array
from theodolite.geometry.depthmap import depth_noise
from theodolite.perception.reconstruct.sfm.lenses import Lenses
from theodolite.perception.reconstruct.sfm.sightings import Sightings

USUAL_DEPTH = 2.0  # sets the unit where there is no sensor
LOOSE = 8.0  # standard deviation of the log of a guessed depth
SIGMA = 0.5  # of a sighting, in its slacks
POINTS_AT_ONCE = 400


@dataclass(frozen=True, eq=False)
class Model:
    rotations: Array  # (frames, 3, 3): camera from world
    centres: Array  # (frames, 3)
    corrections: Array  # (lenses, 4): as in `Lenses.spreads`
    points: Array  # (points, 3); NaN until triangulated

    def seen_from(self, seen: Sightings) -> Array:
        """Each sighting's point in its camera's axes."""
        return np.matvec(self.rotations[seen.frame], self.points[seen.point] - self.centres[seen.frame])


def errors(model: Model, seen: Sightings, lenses: Lenses, loose: float = LOOSE) -> Array:
    """(n, 3) in standard deviations: across the picture, down it, and in depth."""
    local, lens = model.seen_from(seen), model.corrections[lenses.lens[seen.frame]]
    depth = np.maximum(local[:, 2], 1e-3)
    flat = local[:, :2] / depth[:, None]
    shown = np.exp(lens[:, :1]) * (1 + lens[:, 3] * np.vecdot(flat, flat))[:, None] * flat + lens[:, 1:3]
    along = np.log(depth / np.where(seen.depth > 0, seen.depth, USUAL_DEPTH))
    return np.column_stack([shown - seen.ray[:, :2], along]).clip(-1e3, 1e3) / _sigmas(seen, loose)


def adjust(model: Model, seen: Sightings, lenses: Lenses, steps: int) -> Model:
    """Levenberg-Marquardt under a Cauchy loss."""
    damping, cost = 1e-4, _cost(model, seen, lenses)
    for _ in range(steps):
        system = _System(model, seen, lenses, LOOSE)
        for _ in range(4):
            moved = system.step(damping)
            if (new_cost := _cost(moved, seen, lenses)) < cost:
                break
            damping *= 30
        else:
            break
        model, gain, cost, damping = moved, 1 - new_cost / cost, new_cost, max(damping / 10, 1e-8)
        if gain < 5e-4:
            break
    return model


def nearby_models(model: Model, seen: Sightings, lenses: Lenses, count: int, shrink: float) -> Iterator[Model]:
    """Random draws of what else the sightings allow, each brought nearer by a factor so that it is linear.

    The guessed depths get next to no credit, and the frame with most sightings stands still.
    """
    system = _System(model, seen, lenses, 10 * LOOSE)
    matrix, _, inverse = system.reduced(1e-10)
    still = 6 * np.argmax(np.bincount(seen.frame)) + np.arange(6)
    matrix[still, still] *= 1e6
    unit = matrix.diagonal().clip(1e-6) ** -0.5
    values, vectors = np.linalg.eigh(matrix * np.outer(unit, unit))
    for draw in np.random.default_rng(0).normal(size=(count, len(values))):
        yield system.moved(shrink * unit * (vectors @ (draw / np.sqrt(values.clip(1e-14)))), inverse, 0.0)


def _sigmas(seen: Sightings, loose: float) -> Array:
    # A feature often lies on an edge, where a sensor's depth is worse than elsewhere.
    along = np.where(seen.depth > 0, 0.01 + 2 * depth_noise(seen.depth) / np.maximum(seen.depth, 0.1), loose)
    return np.column_stack([SIGMA * seen.slack, SIGMA * seen.slack, along])


def _squares(off: Array) -> Array:
    across = off[:, 0] ** 2 + off[:, 1] ** 2
    return np.column_stack([across, across, off[:, 2] ** 2])


def _cost(model: Model, seen: Sightings, lenses: Lenses) -> float:
    unusual = (model.corrections - lenses.usual) / lenses.spreads
    return np.log1p(_squares(errors(model, seen, lenses))[:, 1:]).sum() + (unusual**2).sum()


class _System:
    """The problem, linearised. The unknowns besides the points are 6 for each frame, then 4 for each lens."""

    def __init__(self, model: Model, seen: Sightings, lenses: Lenses, loose: float) -> None:
        self.model, frames = model, len(model.centres)
        off = errors(model, seen, lenses, loose)
        weight = (1 + _squares(off)) ** -0.5
        by_point, by_camera = (
            part * (weight / _sigmas(seen, loose))[..., None] for part in _slopes(model, seen, lenses)
        )
        off = off * weight
        own = np.column_stack(
            [6 * np.arange(frames)[:, None] + np.arange(6), 6 * frames + 4 * lenses.lens[:, None] + np.arange(4)]
        )
        self.columns, self.size = own[seen.frame], 6 * frames + lenses.spreads.size
        self.numbers, self.starts, self.point = np.unique(seen.point, return_index=True, return_inverse=True)

        prior = np.concatenate([np.full(6 * frames, 1e-6), lenses.spreads.ravel() ** -2.0])
        self.matrix, self.gradient = (
            np.diag(prior),
            prior * np.append(np.zeros(6 * frames), model.corrections - lenses.usual),
        )
        for frame in np.unique(seen.frame):
            rows = by_camera[mine := seen.frame == frame].reshape(-1, 10)
            self.matrix[np.ix_(own[frame], own[frame])] += rows.T @ rows
            self.gradient[own[frame]] += off[mine].ravel() @ rows
        self.point_matrix = np.add.reduceat(by_point.mT @ by_point, self.starts)
        self.point_gradient = np.add.reduceat(np.vecmat(off, by_point), self.starts)
        self.mixed = by_camera.mT @ by_point

    def reduced(self, damping: float) -> tuple[Array, Array, Array]:
        """The normal equations with the points eliminated, and the inverse of each point's own block."""
        trace = np.trace(self.point_matrix, axis1=1, axis2=2)[:, None, None]
        root = np.linalg.inv(
            np.linalg.cholesky(self.point_matrix + (0.03 * damping * trace + 1e-13 * trace + 1e-12) * np.eye(3))
        ).mT
        matrix, gradient = self.matrix + damping * np.diag(self.matrix.diagonal()), self.gradient.copy()
        whitened, pull = self.mixed @ root[self.point], np.vecmat(self.point_gradient, root)
        # Points near each other in the list share few frames, so each batch makes a small dense block.
        bounds = [*self.starts[::POINTS_AT_ONCE], len(self.point)]
        for first, low, high in zip(range(0, len(root), POINTS_AT_ONCE), bounds, bounds[1:], strict=False):
            touched = np.bincount(self.columns[low:high].ravel(), minlength=self.size) > 0
            used, pulls = np.flatnonzero(touched), pull[first : first + POINTS_AT_ONCE].ravel()
            row = (np.cumsum(touched) - 1)[self.columns[low:high]]
            cell = row[..., None] * len(pulls) + 3 * (self.point[low:high, None, None] - first) + np.arange(3)
            block = np.bincount(cell.ravel(), whitened[low:high].ravel(), len(used) * len(pulls)).reshape(len(used), -1)
            matrix[np.ix_(used, used)] -= block @ block.T
            gradient[used] -= block @ pulls
        return matrix, gradient, root @ root.mT

    def step(self, damping: float) -> Model:
        matrix, gradient, inverse = self.reduced(damping)
        try:
            change = -cho_solve(cho_factor(matrix, check_finite=False), gradient, check_finite=False)
        except np.linalg.LinAlgError:
            return self.model
        return self.moved(change, inverse, self.point_gradient)

    def moved(self, change: Array, inverse: Array, pull: Array | float) -> Model:
        """The model after this change to its frames and lenses, with the points following."""
        pull = pull + np.add.reduceat(np.vecmat(change[self.columns], self.mixed), self.starts)
        model, points = self.model, self.model.points.copy()
        points[self.numbers] -= np.matvec(inverse, pull)
        poses = change[: 6 * len(model.centres)].reshape(-1, 6)
        return replace(
            model,
            rotations=model.rotations @ Rotation.from_rotvec(poses[:, :3]).as_matrix(),
            centres=model.centres + poses[:, 3:],
            corrections=model.corrections + change[poses.size :].reshape(-1, 4),
            points=points,
        )


def _slopes(model: Model, seen: Sightings, lenses: Lenses) -> tuple[Array, Array]:
    """Of each error by the point (n, 3, 3), and by the turn in world axes, the centre and the lens (n, 3, 10)."""
    local, lens = model.seen_from(seen), model.corrections[lenses.lens[seen.frame]]
    depth = np.maximum(local[:, 2], 1e-3)
    flat = (local[:, :2] / depth[:, None]).clip(-5, 5)
    zoom, radius2 = np.exp(lens[:, 0]), np.vecdot(flat, flat)
    gain = zoom * (1 + lens[:, 3] * radius2)
    by_local, by_lens = np.zeros((len(flat), 3, 3)), np.zeros((len(flat), 3, 4))
    bend = (2 * zoom * lens[:, 3])[:, None, None] * flat[:, :, None] * flat[:, None]
    by_local[:, :2, :2] = gain[:, None, None] * np.eye(2) + bend
    by_local[:, :2, 2], by_local[:, 2, 2] = -np.matvec(by_local[:, :2, :2], flat), 1
    by_point = by_local / depth[:, None, None] @ model.rotations[seen.frame]
    by_lens[:, :2, 0], by_lens[:, :2, 3] = gain[:, None] * flat, (zoom * radius2)[:, None] * flat
    by_lens[:, :2, 1:3] = np.eye(2)
    lever = model.points[seen.point] - model.centres[seen.frame]
    return by_point, np.concatenate([np.cross(lever[:, None], by_point), -by_point, by_lens], axis=2)
