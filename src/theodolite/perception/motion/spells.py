"""An object's views, cut into the spells for which it stood still, and the tag that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from theodolite.perception.motion.witness import testimony
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch
from theodolite.scene.state import Motion

FEW_FRAMES = 3  # with no more, no frame can be outvoted


@dataclass(frozen=True, eq=False)
class Spell:
    patches: list[Patch]  # in the order of their frames
    shown: list[int]  # the frames that show it there
    there: frozenset[int]  # those, and any that show something there after it left or before it came
    gone: frozenset[int]

    @property
    def left(self) -> bool:
        return any(number > self.shown[-1] for number in self.gone)

    @property
    def came(self) -> bool:
        return any(number < self.shown[0] for number in self.gone)


def spells_of(frames: Frames, patches: Sequence[Patch], *, finely: bool = False) -> list[Spell]:
    """With `finely`, for what is known to move, a spell also ends where its masks begin to disagree."""
    runs: list[list[Patch]] = []
    for patch in sorted(patches, key=lambda patch: patch.frame):
        if runs and not any(_parted(frames, earlier, patch, finely) for earlier in runs[-1]):
            runs[-1].append(patch)
        else:
            runs.append([patch])
    spells: list[Spell] = []
    for i, run in enumerate(runs):
        said, first, last = [testimony(frames, patch) for patch in run], run[0].frame, run[-1].frame
        there = frozenset[int]().union(*(one.there for one in said))
        gone = frozenset[int]().union(*(one.gone for one in said))
        ends = {*gone, *spells[-1].shown[-1:]} if spells else {*gone}
        ends |= {later[0].frame for later in runs[i + 1 : i + 2]}
        after = max((number for number in ends if number < first), default=-1)
        before = min((number for number in ends if number > last), default=1 << 30)
        spells.append(Spell(run, sorted(number for number in there if after < number < before), there, gone))
    return spells


def _parted(frames: Frames, earlier: Patch, later: Patch, finely: bool) -> bool:
    gone = testimony(frames, earlier).gone | testimony(frames, later).gone
    if any(earlier.frame <= number <= later.frame for number in gone):
        return True
    if not finely:
        return False
    own, other = (
        sum(map(sum, votes))
        for votes in zip(earlier.judge(later.points[::8]), later.judge(earlier.points[::8]), strict=True)
    )
    return bool(other > 0.2 * (own + other))


def may_follow(earlier: Spell, later: Spell) -> bool:
    """Whether they can be one thing that moved. Each place must have been seen empty, and never both taken at once."""
    first, last = later.patches[0].frame, earlier.patches[-1].frame
    apart = last < first and earlier.shown[-1] < later.patches[-1].frame and later.shown[0] > earlier.patches[0].frame
    at_once = len(set(earlier.shown) & set(later.shown)) > 1
    return apart and not at_once and bool(earlier.gone and later.gone) and (earlier.left or later.came)


def tag(frames: Frames, patches: Sequence[Patch]) -> Motion | None:
    """No one frame can make a thing move: the contradictions must outlast the removal of any."""
    said = {patch.frame: testimony(frames, patch) for patch in patches}
    disputes = [{number, other} for number, one in said.items() for other in one.gone]
    if not disputes:
        return "static" if any(len(one.there) > 1 for one in said.values()) else None
    suspects, spells = set.intersection(*disputes), spells_of(frames, patches)
    if len(spells) > 1 and (not suspects or len(frames.numbers) <= FEW_FRAMES):
        return "moving"
    there = sorted({n for number, one in said.items() if number not in suspects for n in one.there} - suspects)
    if not suspects or (len(spells) == 1 and len(disputes) > 1 and len(spells[0].shown) > 1 and suspects <= {*said}):
        return "moving"  # it was brought in or taken away
    return "static" if there and all(there[0] < number < there[-1] for number in suspects) else None
