"""Every object of some of the detector's classes, each once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from theodolite.perception.objects.associate import Group, grouped
from theodolite.perception.objects.extent import showing
from theodolite.perception.objects.follow import follow
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.patches import Patch, lift
from theodolite.perception.objects.pointing import meant_mask
from theodolite.perception.segment.models import Cue

LEAST_SCORE = 0.6
SURE_SCORE = 0.9
DUPLICATE_SHARE = 0.6  # of the smaller of two masks in one frame


@dataclass
class Sightings:
    """What the detector reported of one class."""

    looked: Sequence[int]
    scores: dict[Patch, float] = field(default_factory=dict)
    depthless: list[int] = field(default_factory=list)  # frames with a sure detection that could not be measured


def sight(frames: Frames, wanted: Mapping[str, Sequence[int]]) -> dict[str, Sightings]:
    """Looks for each class in its frames, a frame at a time, so that none is encoded twice."""
    found = {kind: Sightings(numbers) for kind, numbers in wanted.items()}
    for number in sorted({number for numbers in wanted.values() for number in numbers}):
        for detection in sorted(frames.detect(number), key=lambda detection: -detection.score):
            if detection.score < LEAST_SCORE or number not in wanted.get(detection.kind, ()):
                continue
            sightings, mask = found[detection.kind], meant_mask(frames, number, Cue(detection.box))
            earlier = (patch.mask for patch in sightings.scores if patch.frame == number)
            if any((mask & other).sum() > DUPLICATE_SHARE * min(mask.sum(), other.sum()) for other in earlier):
                continue
            if patch := lift(frames, number, mask):
                sightings.scores[patch] = detection.score
            elif detection.score >= SURE_SCORE:
                sightings.depthless.append(number)
    return found


def objects(frames: Frames, sightings: Sightings, known: Sequence[Group]) -> list[Group]:
    """The known groups, perhaps grown or joined, and the new ones that the frames bear out."""
    if not sightings.scores:
        return list(known)
    found = []
    for group in grouped([*known, *([patch] for patch in sightings.scores)]):
        if any(patch not in sightings.scores for patch in group):
            found.append(group)
        elif _is_borne_out(frames, group, sightings):
            found.append(follow(frames, group, frames.scene.state.key_frames) if len(group) < 3 else group)
    return found


def _is_borne_out(frames: Frames, group: Group, sightings: Sightings) -> bool:
    """A detection that the other frames of the same place do not repeat is a mistake."""
    scores = [sightings.scores[patch] for patch in group]
    points = pooled(group, 400)
    shown = set(showing(frames, points)) & set(sightings.looked) - {patch.frame for patch in group}
    # A frame counts against it by how much of it that frame shows.
    missed = sum(min(1.0, 2 * frames[number].sight(points).visible.mean()) ** 2 for number in shown)
    found = sum(score**4 for score in scores)
    return (max(scores) >= SURE_SCORE or len(scores) >= 3) and found >= 0.25 * (found + missed)
