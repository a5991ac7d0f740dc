"""The object that a box or some clicks mean."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from theodolite.errors import EvidenceError
from theodolite.geometry.boxes import Box
from theodolite.perception.motion.chase import followed
from theodolite.perception.objects.associate import overlaps
from theodolite.perception.objects.build import measured, patches_of
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch, lift
from theodolite.perception.objects.pointing import meant_mask
from theodolite.perception.segment import vocabulary
from theodolite.perception.segment.models import Cue
from theodolite.scene.frames import frame_at, require_depth
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, places
from theodolite.toolkit.grammar import Spot
from theodolite.toolkit.session import Session


def pointed_at(session: Session, name: str, box: Spot | None, points: Sequence[Spot]) -> Instance:
    frames = _pointed_frames(session, box, points)
    return _followed(frames, _blank(name, box), _pointed_patches(frames, name, box, points))


def joined(session: Session, old: Instance, new: Instance) -> Instance | None:
    """Followed from what was pointed at for both. None if they are different things."""
    if max(overlaps(session.scene, old, new)) <= 0.2 and not (old.stays and new.stays):
        return None
    frames = Frames(session.scene, new.group, session.progress)
    pointed = {patch.frame: patch for one in (old, new) for patch in patches_of(frames, one) if patch.pointed}
    return _followed(frames, replace(old, source=new.source), list(pointed.values()))


def _pointed_frames(session: Session, box: Spot | None, points: Sequence[Spot]) -> Frames:
    numbers = [spot.frame for spot in filter(None, [box, *points])]
    for number in numbers:
        require_depth(session.scene, number)
    measuring.require_together(cameras := [places.camera(session, number) for number in numbers])
    session.scene.focus_on(cameras[0].group)
    return Frames(session.scene, cameras[0].group, session.progress)


def _pointed_patches(frames: Frames, name: str, box: Spot | None, points: Sequence[Spot]) -> list[Patch]:
    patches = []
    for number in dict.fromkeys(spot.frame for spot in filter(None, [box, *points])):
        frame = frame_at(frames.scene, number)
        shares = {
            spot: tuple(((places.pixels_in(frame, spot) + 0.5) / (frame.width, frame.height)).ravel().tolist())
            for spot in filter(None, [box, *points])
            if spot.frame == number
        }
        cue = Cue(shares.pop(box, None) if box else None, tuple(shares.values()))
        if not (patch := lift(frames, number, meant_mask(frames, number, cue, name), pointed=True)):
            message = f"There is no depth on that object in f{number}: it is too {places.no_depth_cause(frame)}."
            hint = "Point at it in another frame (theo frames), or give theo distance two points beside its ends."
            raise EvidenceError("no_depth", message, hint)
        patches.append(patch)
    return patches


def _blank(name: str, box: Spot | None) -> Instance:
    label = re.sub(r" \d+$", "", vocabulary.plain(name))
    return Instance(name, label, "box" if box else "point", Box.at(np.zeros(3)), kind=vocabulary.class_of(label))


def _followed(frames: Frames, instance: Instance, patches: list[Patch]) -> Instance:
    return measured(frames, instance, followed(frames, patches, instance.label))
