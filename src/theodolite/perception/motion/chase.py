"""Finds a thing that left its place in the frames that it has no mask in."""

from collections.abc import Iterator, Sequence

from theodolite.perception.motion import looks, video
from theodolite.perception.motion.beyond import beyond
from theodolite.perception.motion.spells import Spell, spells_of
from theodolite.perception.motion.spotting import crept, lookalikes, spotted
from theodolite.perception.motion.still import pixels_on
from theodolite.perception.motion.tagging import tag
from theodolite.perception.motion.witness import testimony
from theodolite.perception.objects.follow import follow
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled
from theodolite.perception.objects.patches import Patch, lift


def followed(frames: Frames, patches: list[Patch], label: str) -> list[Patch]:
    """The patches, and more of the same object, whether it moved or not."""
    if track := _track_from(frames, patches, label):
        return track
    found = follow(frames, patches, frames.numbers, label)
    if tag(frames, found) == "moving":
        return _with_ends(frames, chased(frames, found, label), label)
    more = crept(frames, spells_of(frames, found)[0])
    return (more and _track_from(frames, found + more, label)) or found


def _track_from(frames: Frames, patches: list[Patch], label: str) -> list[Patch]:
    """Empty unless it proves to have moved."""
    if not any(testimony(frames, patch).unsettled for patch in patches):
        return []
    track = chased(frames, patches, label)
    return _with_ends(frames, track, label) if tag(frames, track) == "moving" else []


def _with_ends(frames: Frames, track: list[Patch], label: str) -> list[Patch]:
    """And its views where it came from or went to, if no frame saw that place empty."""
    spells = spells_of(frames, track)
    for sense, end in ((-1, spells[0]), (1, spells[-1])):
        if any((number - end.shown[::sense][-1]) * sense > 0 for number in end.gone):
            track = track + beyond(frames, spells, lookalikes(frames, end, sense, label), sense)
    return track


def chased(frames: Frames, patches: Sequence[Patch], label: str, others: Sequence[Patch] = ()) -> list[Patch]:
    """Works outward in time from the frames in which its place is known. `others` are views of other things."""
    found, tried = list(patches), set[int]()
    while True:
        spells = spells_of(frames, found)
        ends = [(end, spell) for spell in spells for end in (spell.shown[0], spell.shown[-1])]
        unknown = [
            n for n in frames.numbers if n not in tried and not any(s.shown[0] <= n <= s.shown[-1] for s in spells)
        ]
        options = [(number, end, spell) for number in unknown for end, spell in ends]
        if not options:
            break
        number, end, spell = min(options, key=lambda option: abs(option[0] - option[1]))
        tried.add(number)
        if spell.left if number > end else spell.came:
            tracked = list(_tracked(frames, spell, end, unknown, number, found))
            found += tracked or spotted(frames, number, spell, found, others)
        elif len(spells) > 1 and len(spell.shown) <= 2:  # it was on its way, and may go on to hide this place
            found += spotted(frames, number, spell, found, others)
    for spell in spells:
        found += follow(frames, spell.patches, spell.shown, label)[len(spell.patches) :]
    return found


def _tracked(
    frames: Frames, spell: Spell, end: int, unknown: list[int], number: int, found: list[Patch]
) -> Iterator[Patch]:
    """Through the video, from a spell's end until the thing is lost or has come to rest."""
    step, run = 1 if number > end else -1, [end]
    while run[-1] + step in unknown and video.runs_on(frames.scene, run[-1], run[-1] + step):
        run.append(run[-1] + step)
    if number not in run:
        return
    masks = [patch.mask for patch in spell.patches if patch.frame == end]
    start = masks[0] if masks else pixels_on(frames[end], pooled(spell.patches, 2000))
    for at, mask in zip(run[1:], video.track(frames, run, start), strict=False):
        patch = lift(frames, at, mask)
        # A tracker may jump to a like thing, which then was in its place all along.
        if not patch or not looks.likeness(frames, found, [patch]) or _stood_by(frames, patch, spell):
            return
        yield patch
        if {at + step, at + 2 * step, at + 3 * step} <= testimony(frames, patch).there:
            return


def _stood_by(frames: Frames, patch: Patch, spell: Spell) -> bool:
    own = sum(other.judge(patch.points)[0].mean() for other in spell.patches)
    return own < 0.1 and any(other.frame in testimony(frames, patch).there for other in spell.patches)
