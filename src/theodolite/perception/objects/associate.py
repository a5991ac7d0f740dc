"""Which views show the same object. Two separate masks in one frame are two objects."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.boxes import upright_box
from theodolite.perception.objects.patches import Patch
from theodolite.perception.segment import vocabulary
from theodolite.scene.state import Instance
from theodolite.scene.store import Draft

Group = list[Patch]


def grouped(start: Sequence[Group], kind: str) -> list[Group]:
    """Joins groups, the best match first: those that see the same surface, then those that fill the same place.

    Tables also join where one board runs on into the other, since a sensor gets no depth from a board's far end.
    """
    patches = [patch for group in start for patch in group]
    few = [patch.points[:: 1 + len(patch.points) // 250] for patch in patches]
    owner, points = np.repeat(np.arange(len(few)), list(map(len, few))), np.vstack(few)
    # [i, j]: the share of j's points that i sees as its own object, and as something else.
    yes, no = (
        np.array([np.bincount(owner, votes) / np.bincount(owner) for votes in side])
        for side in zip(*(patch.judge(points) for patch in patches), strict=True)
    )
    members = [[patches.index(patch) for patch in group] for group in start]

    def points_of(group: list[int]) -> Array:
        return np.vstack([few[i] for i in group])

    def same_surface(a: list[int], b: list[int]) -> float:
        agree = yes[np.ix_(a, b)] + yes[np.ix_(b, a)].T
        differ = no[np.ix_(a, b)] + no[np.ix_(b, a)].T
        return float(agree.sum() / (agree.sum() + differ.sum() + 0.15))

    def same_place(a: list[int], b: list[int]) -> float:
        first, second = points_of(a), points_of(b)
        if np.any(first.min(axis=0) > second.max(axis=0)) or np.any(second.min(axis=0) > first.max(axis=0)):
            return 0.0
        return max(_share_within(first, second), _share_within(second, first))

    def same_board(a: list[int], b: list[int]) -> float:
        return float(vocabulary.has_board(kind) and _boards_meet(points_of(a), points_of(b)))

    for likeness in (same_surface, same_place, same_board):
        known: dict[tuple[tuple[int, ...], ...], float] = {}
        while True:
            options = []
            for a, b in combinations(members, 2):
                if {patches[i].frame for i in a}.isdisjoint(patches[i].frame for i in b):
                    key = (tuple(a), tuple(b))
                    known[key] = known[key] if key in known else likeness(a, b)
                    options.append((known[key], a, b))
            score, a, b = max(options, default=(0.0, [], []))
            if score < 0.5:
                break
            members = [group for group in members if group not in (a, b)] + [sorted(a + b)]
    return [[patches[i] for i in group] for group in sorted(members)]


def _boards_meet(a: Array, b: Array) -> bool:
    a, b = (points[np.abs(points[:, 2] - np.percentile(points[:, 2], 70, method="lower")) < 0.03] for points in (a, b))
    return bool(abs(a[:, 2].mean() - b[:, 2].mean()) < 0.06 and upright_box(a).distance(b).min() < 0.15)


def _share_within(points: Array, around: Array) -> float:
    return float((upright_box(around).distance(points) < 0.03).mean())


def overlaps(scene: Draft, a: Instance, b: Instance) -> tuple[float, float]:
    """The share of a's surface that lies on b's, and of b's on a's. Only a may be an imported box."""
    from scipy.spatial import KDTree

    if a.group != b.group:
        return 0.0, 0.0
    if b.points and a.source == "import":
        share = float((a.box.distance(scene.blobs.array(b.points)) < 0.05).mean())
        return share * min(1.0, float(b.box.size.max() / (a.box.size.max() + 1e-9))) ** 2, share
    if not a.points or not b.points:
        return 0.0, 0.0
    on_a, on_b = scene.blobs.array(a.points), scene.blobs.array(b.points)
    near = 0.015 + 0.03 * min(a.box.size.max(), b.box.size.max())
    a_on_b, b_on_a = (KDTree(q).query(p, distance_upper_bound=near)[0] < near for p, q in ((on_a, on_b), (on_b, on_a)))
    return float(a_on_b.mean()), float(b_on_a.mean())


def same_object(scene: Draft, a: Instance, b: Instance) -> bool:
    """A part counts as the whole only if both are of one kind: a cushion is not the sofa."""
    less, more = sorted(overlaps(scene, a, b))
    akin = bool(b.kind or a.source == "detector") and vocabulary.are_akin(a.kind or a.label, b.kind or b.label)
    return less > 0.55 or (more > 0.6 and akin)
