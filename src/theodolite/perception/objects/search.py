"""Every object of one of the detector's classes, each once."""

from collections.abc import Sequence

from theodolite.perception.objects.associate import Group, grouped
from theodolite.perception.objects.follow import follow
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.fuse import pooled, share_claimed
from theodolite.perception.objects.plausible import has_its_shape
from theodolite.perception.objects.sightings import Sightings, leads
from theodolite.perception.objects.weighing import Weighing


def objects(frames: Frames, sightings: Sightings, known: Sequence[Group], moving: Sequence[Group]) -> list[Group]:
    """The known groups, perhaps grown or joined, and the new ones that the frames bear out."""
    kind, weighing = sightings.kind, Weighing(frames, sightings)
    groups = grouped([*known, *([patch] for patch in sightings.found)], kind) if sightings.found else list(known)
    kept = [group for group in groups if any(patch not in sightings.found for patch in group)]

    def weigh(new: Sequence[Group]) -> None:
        for group in sorted(new, key=lambda group: -sightings.evidence(group)):
            if not _is_part(group, kept) and weighing.accepts(group):
                # Following can show that it is a part of another, which the detector boxed apart.
                whole = follow(frames, group, frames.key_frames, kind) if len(group) < 3 else group
                if not _is_part(whole, kept) and has_its_shape(frames, whole, kind):
                    kept.append(whole)

    weigh([group for group in groups if group not in kept])
    if not kept and not moving and (faint := leads(frames, sightings)):
        weigh(grouped([[patch] for patch in faint], kind))
    places = {patch: place for place, patch in enumerate(sightings.found)}  # things are numbered as they were met
    return sorted(kept, key=lambda group: min(places.get(patch, len(places)) for patch in group))


def _is_part(group: Group, others: Sequence[Group]) -> bool:
    """Of one of the others or of several, as when a box takes in a row of chairs."""
    views = [patch for other in others for patch in other]
    return bool(views) and share_claimed(pooled(group, 400), views)[0] >= 0.7
