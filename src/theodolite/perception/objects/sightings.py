"""What the detector reports of a class in some frames, masked and lifted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch, lift
from theodolite.perception.objects.pointing import box_overlap, meant_mask
from theodolite.perception.segment.models import Cue, Detection, fine_mask
from theodolite.perception.segment.scores import LEAST_SCORE, STRONG_SCORE, SURE_SCORE
from theodolite.scene.state import Glimpse

DUPLICATE_SHARE = 0.6  # of the smaller of two masks in one frame
MOST_LEADS = 2


@dataclass
class Sightings:
    kind: str
    looked: Sequence[int]
    found: dict[Patch, Detection] = field(default_factory=dict)
    strong: list[tuple[int, Detection]] = field(default_factory=list)  # by frame; they forbid the answer "none"
    glimpses: list[Glimpse] = field(default_factory=list)

    def evidence(self, group: Iterable[Patch]) -> float:
        """About 1 for each sure detection, and little for a doubtful one."""
        return sum(self.found[patch].score ** 4 for patch in group if patch in self.found)

    def glimpsed(self, number: int, detection: Detection) -> None:
        self.glimpses.append(Glimpse(self.kind, number, tuple(map(float, detection.box))))


def sight(frames: Frames, wanted: Mapping[str, Sequence[int]]) -> dict[str, Sightings]:
    """Looks for each class in its frames, a frame at a time, so that none is encoded twice."""
    found = {kind: Sightings(kind, numbers) for kind, numbers in wanted.items()}
    for number in sorted({number for numbers in wanted.values() for number in numbers}):
        frames.look(number, kinds := [kind for kind in wanted if number in wanted[kind]])
        seen = [one for kind in kinds for one in frames.detect(number, kind) if one.kind == kind]
        for detection in sorted((one for one in seen if one.score >= LEAST_SCORE), key=lambda one: -one.score):
            _add(frames, found[detection.kind], number, detection)
    return found


def leads(frames: Frames, sightings: Sightings) -> list[Patch]:
    """Adds the best of the faint detections that are not likelier something else."""
    kind, before = sightings.kind, len(sightings.found)
    faint = [
        (number, one)
        for number in sightings.looked
        for one in frames.detect(number, kind)
        if one.kind == kind and one.score < LEAST_SCORE and _is_likeliest(frames, number, one)
    ]
    for number, detection in sorted(faint, key=lambda pair: -pair[1].score)[:MOST_LEADS]:
        _add(frames, sightings, number, detection)
    return list(sightings.found)[before:]


def alike(detections: Iterable[Detection], box: Array) -> list[Detection]:
    return [found for found in detections if box_overlap(box, np.array(found.box)) > 0.5]


def _add(frames: Frames, sightings: Sightings, number: int, detection: Detection) -> None:
    mask, earlier = _mask(frames, number, detection), [patch.mask for patch in sightings.found if patch.frame == number]
    if any((mask & other).sum() > DUPLICATE_SHARE * min(mask.sum(), other.sum()) for other in earlier):
        return
    if patch := lift(frames, number, mask):
        sightings.found[patch] = detection
    if detection.score >= STRONG_SCORE and _is_likeliest(frames, number, detection):
        sightings.strong.append((number, detection))
        if not patch and detection.score >= SURE_SCORE:
            sightings.glimpsed(number, detection)


def _mask(frames: Frames, number: int, detection: Detection) -> Array:
    if detection.coarse_mask is None:
        return meant_mask(frames, number, Cue(detection.box), detection.kind)
    return fine_mask(detection.coarse_mask, frames[number].depth.shape)


def _is_likeliest(frames: Frames, number: int, detection: Detection) -> bool:
    rivals = alike(frames.detect(number, detection.kind), np.array(detection.box))
    return all(rival.score <= detection.score for rival in rivals)
