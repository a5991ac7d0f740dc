"""Asks the detector again about one place, in new pictures: closer, level, mirrored, and from other frames."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import invert, transform
from theodolite.perception.objects.aimed import Framing
from theodolite.perception.objects.associate import Group
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.plausible import Size
from theodolite.perception.objects.pointing import box_overlap
from theodolite.perception.objects.sightings import Sightings
from theodolite.perception.segment.models import Detection
from theodolite.perception.segment.scores import LEAST_SCORE

FRAMINGS = (Framing(0.33, 1.8, True), Framing(0.5, 2.7, False), Framing(0.5, 2.7, True), Framing(0.33, 1.8, False))
LEAST_SHOWN = 0.4  # of its points, for a frame to be asked


def second_looks(
    frames: Frames, group: Group, sightings: Sightings, size: Size, *, others_first: bool
) -> Iterator[tuple[int, float]]:
    """Each look's frame, and its score for the kind there: 0 if it is likelier something else that it could be."""
    points, kind = pooled(group, 400), sightings.kind
    own = {p.frame: sightings.found[p] for p in sorted(group, key=lambda patch: -sightings.found[patch].score)}
    shown = {number: frames[number].sight(points).visible.mean() for number in frames.numbers if number not in own}
    others = sorted((number for number in shown if shown[number] > LEAST_SHOWN), key=lambda number: -shown[number])
    hints = _hints(frames, points, kind, [number for number in sightings.looked if number in shown])
    others, boxed = [*dict.fromkeys([*hints, *others])][:2], own | hints
    asked = [*others, *own] if others_first else [*own, *others]
    for number, framing in zip(cycle(asked), FRAMINGS):
        view = frames[number]
        if number in boxed:
            rays = view.camera.rays(_side_middles(boxed[number].box) * view.depth.shape[::-1] - 0.5)
        else:
            rays = transform(invert(view.world_from_camera), points[view.sight(points).visible])
        found, box = frames.look_closely(number, rays, kind, framing)
        there = [one for one in found if size.suits(one.kind) and box_overlap(box, np.array(one.box)) > 0.3]
        score = max((one.score for one in there if one.kind == kind), default=0.0)
        rivals = (one for one in there if one.score > score and box_overlap(box, np.array(one.box)) > 0.5)
        yield number, 0.0 if any(rivals) else score


def _hints(frames: Frames, points: Array, kind: str, numbers: Sequence[int]) -> dict[int, Detection]:
    """Faint detections of the place, by frame, the best first."""
    faint = [
        (one, number)
        for number in numbers
        for one in frames.detect(number, kind)
        if one.kind == kind
        and one.score < LEAST_SCORE
        and box_overlap(box_in(frames[number], points), np.array(one.box)) > 0.3
    ]
    return {number: one for one, number in sorted(faint, reverse=True)}


def box_in(view: DepthMap, points: Array) -> Array:
    """Round those that it shows, in shares of the picture."""
    sight = view.sight(points)
    pixels = np.column_stack([sight.columns, sight.rows])[sight.visible]
    return (np.percentile(pixels, [1, 99], axis=0) / view.depth.shape[::-1]).ravel() if len(pixels) else np.zeros(4)


def _side_middles(box: tuple[float, ...]) -> Array:
    left, top, right, bottom = box
    x, y = (left + right) / 2, (top + bottom) / 2
    return np.array([[left, y], [right, y], [x, top], [x, bottom]])
