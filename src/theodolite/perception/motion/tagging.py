"""Whether an object moved, from what the frames say of its views."""

from collections.abc import Sequence
from itertools import permutations

from theodolite.perception.motion.spells import Spell, lie_apart, spells_of
from theodolite.perception.motion.witness import empty, testimonies, testimony
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch
from theodolite.scene.state import Motion

FEW_FRAMES = 3  # with no more, no frame can be outvoted
SLIVER = 0.05  # of a view's points; so little in empty space can only second another frame's word


def tag(frames: Frames, patches: Sequence[Patch]) -> Motion | None:
    """No one frame can make a thing move: the contradictions must outlast the removal of any."""
    said = {patch.frame: one for patch, one in testimonies(frames, patches).items()}
    if sum(one.stirring for one in said.values()) > 1:
        return "moving"
    disputes = [{number, other} for number, one in said.items() for other in one.gone]
    if not disputes:
        return "static" if any(len(one.there) > 1 for one in said.values()) else None
    if all(min(one.there) < number < max(one.there) for one in said.values() for number in one.gone):
        return None  # it is back in its place, and was found nowhere else
    suspects, spells = set.intersection(*disputes), spells_of(frames, patches)
    if not suspects or (len(spells) > 1 and len(frames.numbers) <= FEW_FRAMES):
        return "moving"
    if _is_seen_elsewhere(frames, spells) or _is_seconded(frames, patches, disputes):
        return "moving"
    there = sorted({n for number, one in said.items() if number not in suspects for n in one.there} - suspects)
    outvoted = there and all(there[0] < number < there[-1] for number in suspects)
    return "static" if outvoted or 3 * len(disputes) <= len(said) else None


def _is_seen_elsewhere(frames: Frames, spells: Sequence[Spell]) -> bool:
    """The one frame that finds it gone shows it at a new place, and others that show it there vouch for that frame."""
    return any(
        all(witness.frame in testimony(frames, patch).gone and lie_apart(patch, witness) for patch in old.patches)
        and len(testimony(frames, witness).there & {patch.frame for patch in new.patches}) > 1
        for old, new in permutations(spells, 2)
        for witness in new.patches
        if len(old.patches) > 1
    )


def _is_seconded(frames: Frames, patches: Sequence[Patch], disputes: Sequence[set[int]]) -> bool:
    """A large thing that moves a little frees a strip and takes another. All who see either must agree on when."""
    strips = [
        (patch.frame, other.frame)
        for patch, other in permutations(patches, 2)
        if empty(frames, other.frame, patch.points[:: 1 + len(patch.points) // 400], patch.frame)[0].mean() >= SLIVER
    ]
    pairs = [*disputes, *map(set, strips)]
    both_ways = len({seen < witness for seen, witness in strips}) == 2
    return both_ways and not set.intersection(*pairs) and max(map(min, pairs)) < min(map(max, pairs))
