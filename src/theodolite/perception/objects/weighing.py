"""Whether some detections of one place are a thing of their kind: by the other frames, then by a second look."""

from collections import defaultdict
from dataclasses import dataclass

from theodolite.perception.objects.associate import Group
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.plausible import Size, size_of
from theodolite.perception.objects.second_look import box_in, second_looks
from theodolite.perception.objects.sightings import Sightings, alike
from theodolite.perception.segment.models import Detection
from theodolite.perception.segment.scores import FAINT_SCORE, LEAST_SCORE, STRONG_SCORE, SURE_SCORE

MOST_LOOKS, KEPT_LOOKS = 12, 4  # for one kind; the last are kept for what would else be taken on trust


@dataclass
class Weighing:
    """What it neither accepts nor refutes stays in the sightings, to forbid "none" or to make a count "at least"."""

    frames: Frames
    sightings: Sightings
    looks_left: int = MOST_LOOKS

    def accepts(self, group: Group) -> bool:
        size, own = size_of(self.frames, group), self._detections(group)
        missed, found = self._missed(group), self.sightings.evidence(group)
        outvoted = self._is_other_kind(group, size)
        repeated = not outvoted and found >= (0.25 if found >= 2 else 0.4) * (found + missed)
        if repeated and found >= 2:
            return True
        if not size.suits(self.sightings.kind):
            self._refute(group)
            return False
        if repeated and len(group) >= 3:
            return True
        if outvoted and not any(pair in self.sightings.strong for pair in own):
            return False
        sure = repeated and own[0][1].score >= SURE_SCORE
        if self.looks_left <= (0 if sure else KEPT_LOOKS):
            return sure
        return self._holds_on_second_look(group, size, sure=sure, disputed=missed >= 1 and not sure)

    def _holds_on_second_look(self, group: Group, size: Size, *, sure: bool, disputed: bool) -> bool:
        """One look must agree with what is sure. Else two must, and in two frames if frames have missed it."""
        bar, ayes, scores = LEAST_SCORE if sure and len(group) > 1 else STRONG_SCORE, list[int](), list[float]()
        for number, score in second_looks(self.frames, group, self.sightings, size, others_first=disputed):
            self.looks_left -= 1
            ayes, scores = ayes + [number] * (score >= bar), [*scores, score]
            if len({*ayes} if disputed else ayes) >= (1 if sure else 2):
                return True
            if disputed and len(scores) == 2 and max(scores) < FAINT_SCORE:
                break
        if ayes or (sure and max(scores) >= LEAST_SCORE):
            self.sightings.strong.append(best := self._detections(group)[0])
            self.sightings.glimpsed(*best)
        elif disputed:
            self._refute(group)
        return False

    def _detections(self, group: Group) -> list[tuple[int, Detection]]:
        """With their frames, the best first."""
        return sorted(((patch.frame, self.sightings.found[patch]) for patch in group), key=lambda pair: -pair[1].score)

    def _refute(self, group: Group) -> None:
        own = self._detections(group)
        self.sightings.strong = [pair for pair in self.sightings.strong if pair not in own]

    def _missed(self, group: Group) -> float:
        """The frames that show the place and have no such detection. Each counts by how much of it it shows."""
        frames, points = self.frames, pooled(group, 400)
        shown = set(frames.showing(points)) & set(self.sightings.looked) - {patch.frame for patch in group}
        return float(sum(min(1.0, 2 * frames[number].sight(points).visible.mean()) ** 2 for number in shown))

    def _is_other_kind(self, group: Group, size: Size) -> bool:
        """Whether the detector more often calls it something else that it could be: a sofa's end looks like a chair."""
        frames, kind = self.frames, self.sightings.kind
        points, evidence = pooled(group, 1000), defaultdict[str, float](float)
        for number in set(frames.showing(points)) & set(self.sightings.looked):
            rivals = sorted(alike(frames.detect(number, kind), box_in(frames[number], points)))
            for other, score in {found.kind: found.score for found in rivals if size.suits(found.kind)}.items():
                evidence[other] += score**4
        own = max(evidence[kind], self.sightings.evidence(group))
        return max(evidence.values()) > own
