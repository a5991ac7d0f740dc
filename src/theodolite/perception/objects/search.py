"""Every object of some of the detector's classes, each once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.objects.associate import Group, grouped
from theodolite.perception.objects.follow import follow
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled, share_claimed
from theodolite.perception.objects.patches import Patch, lift
from theodolite.perception.objects.pointing import box_overlap, meant_mask
from theodolite.perception.objects.tops import BOARD_M2, flat_top
from theodolite.perception.segment import vocabulary
from theodolite.perception.segment.models import Cue, Detection, fine_mask
from theodolite.perception.segment.scores import LEAST_SCORE, STRONG_SCORE, SURE_SCORE
from theodolite.scene.state import Glimpse

SECOND_OPINIONS, MOST_OPINIONS = 3, 10  # frames, for one doubtful thing and for one kind
DUPLICATE_SHARE = 0.6  # of the smaller of two masks in one frame


@dataclass
class Sightings:
    """What the detector reported of one class."""

    kind: str
    looked: Sequence[int]
    scores: dict[Patch, float] = field(default_factory=dict)
    strong: list[tuple[int, Detection]] = field(default_factory=list)  # by frame, whether or not it had depth
    glimpses: list[Glimpse] = field(default_factory=list)

    def evidence(self, group: Group) -> float:
        """About 1 for each sure detection, and little for a doubtful one."""
        return sum(self.scores.get(patch, 0.0) ** 4 for patch in group)


def sight(frames: Frames, wanted: Mapping[str, Sequence[int]]) -> dict[str, Sightings]:
    """Looks for each class in its frames, a frame at a time, so that none is encoded twice."""
    found = {kind: Sightings(kind, numbers) for kind, numbers in wanted.items()}
    for number in sorted({number for numbers in wanted.values() for number in numbers}):
        frames.look(number, kinds := [kind for kind in wanted if number in wanted[kind]])
        seen = [one for kind in kinds for one in frames.detect(number, kind) if one.kind == kind]
        seen = sorted((one for one in seen if one.score >= LEAST_SCORE), key=lambda one: -one.score)
        for detection in seen:
            sightings, mask = found[detection.kind], _mask(frames, number, detection)
            earlier = (patch.mask for patch in sightings.scores if patch.frame == number)
            if any((mask & other).sum() > DUPLICATE_SHARE * min(mask.sum(), other.sum()) for other in earlier):
                continue
            if patch := lift(frames, number, mask):
                sightings.scores[patch] = detection.score
            if detection.score >= STRONG_SCORE and detection == _likeliest(frames, number, detection):
                sightings.strong.append((number, detection))
                if not patch and detection.score >= SURE_SCORE:
                    sightings.glimpses.append(Glimpse(detection.kind, number, tuple(map(float, detection.box))))
    return found


def _mask(frames: Frames, number: int, detection: Detection) -> Array:
    if detection.coarse_mask is None:
        return meant_mask(frames, number, Cue(detection.box), detection.kind)
    return fine_mask(detection.coarse_mask, frames[number].depth.shape)


def _likeliest(frames: Frames, number: int, detection: Detection) -> Detection:
    alike = _alike(frames, number, np.array(detection.box), detection.kind)
    return max(alike, key=lambda found: found.score, default=detection)


def _alike(frames: Frames, number: int, box: Array, kind: str) -> list[Detection]:
    return [found for found in frames.detect(number, kind) if box_overlap(box, np.array(found.box)) > 0.5]


def objects(frames: Frames, sightings: Sightings, known: Sequence[Group]) -> list[Group]:
    """The known groups, perhaps grown or joined, and the new ones that the frames bear out."""
    if not sightings.scores:
        return list(known)
    groups = grouped([*known, *([patch] for patch in sightings.scores)], sightings.kind)
    if more := _second_opinions(frames, [group for group in groups if {*group} <= sightings.scores.keys()], sightings):
        further = sight(frames, {sightings.kind: more})[sightings.kind]
        sightings.looked, sightings.scores = sorted([*sightings.looked, *more]), sightings.scores | further.scores
        groups = grouped([*known, *([patch] for patch in sightings.scores)], sightings.kind)
    old = [group for group in groups if any(patch not in sightings.scores for patch in group)]
    new = [group for group in groups if group not in old and _is_borne_out(frames, group, sightings)]
    new = [follow(frames, group, frames.key_frames, sightings.kind) if len(group) < 3 else group for group in new]
    kept: list[Group] = []
    for group in sorted(new, key=lambda group: -sightings.evidence(group)):
        # Following can show that it is a part of another, which the detector boxed apart.
        if all(share_claimed(pooled(group, 400), other)[0] < 0.7 for other in old + kept):
            kept.append(group)
    new = [group for group in new if group in kept and _has_its_shape(group, sightings.kind)]
    return old + [group for group in new if not _is_other_kind(frames, group, sightings)]


def _second_opinions(frames: Frames, groups: Sequence[Group], sightings: Sightings) -> list[int]:
    """Frames not yet looked at that best show what was detected only once or twice."""
    done = {*sightings.looked, *frames.scene.state.searched.get(sightings.kind, ())}
    chosen: set[int] = set()
    for group in groups if done >= {*frames.key_frames} else ():
        if len(group) < 3 and max(map(sightings.scores.__getitem__, group)) >= STRONG_SCORE:
            points = pooled(group, 400)
            shares = {number: frames[number].sight(points).visible.mean() for number in {*frames.numbers} - done}
            best = sorted(shares, key=lambda number: -shares[number])[:SECOND_OPINIONS]
            chosen |= {number for number in best if shares[number] > 0.3}
    return sorted(chosen)[:: 1 + len(chosen) // MOST_OPINIONS]


def _has_its_shape(group: Group, kind: str) -> bool:
    """A table that is seen from above shows a board."""
    if not vocabulary.has_board(kind):
        return True
    points = pooled(group, 6000)
    top = flat_top(group, points, kind)
    return top.area_m2 > BOARD_M2 if top else all(p.view.position[2] < points[:, 2].max() + 0.2 for p in group)


def _is_borne_out(frames: Frames, group: Group, sightings: Sightings) -> bool:
    """A detection that the other frames of the same place do not repeat is a mistake."""
    points = pooled(group, 400)
    shown = set(frames.showing(points)) & set(sightings.looked) - {patch.frame for patch in group}
    # A frame counts against it by how much of it that frame shows.
    missed = sum(min(1.0, 2 * frames[number].sight(points).visible.mean()) ** 2 for number in shown)
    found, best = sightings.evidence(group), max(sightings.scores[patch] for patch in group)
    return (best >= SURE_SCORE or len(group) >= 3) and found >= (0.25 if found >= 2 else 0.4) * (found + missed)


def _is_other_kind(frames: Frames, group: Group, sightings: Sightings) -> bool:
    """Whether the detector more often calls the same thing something else: the end of a sofa looks like a chair."""
    points, evidence = pooled(group, 1000), defaultdict[str, float](float)
    for number in set(frames.showing(points)) & set(sightings.looked):
        sight, size = frames[number].sight(points), frames[number].depth.shape[::-1]
        pixels = np.column_stack([sight.columns, sight.rows])[sight.visible]
        box = (np.percentile(pixels, [1, 99], axis=0) / size).ravel() if len(pixels) else np.zeros(4)
        alike = sorted(_alike(frames, number, box, sightings.kind))
        for kind, score in {found.kind: found.score for found in alike}.items():
            evidence[kind] += score**4
    own = max(evidence[sightings.kind], sightings.evidence(group))
    return max(evidence.values()) > own
