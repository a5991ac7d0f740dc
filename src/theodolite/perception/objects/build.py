"""Instances from their views, and back."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry.boxes import upright_box
from theodolite.perception.motion.spells import spells_of
from theodolite.perception.motion.stays import placed, stays_of
from theodolite.perception.motion.tagging import tag
from theodolite.perception.objects.extent import measure
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.patches import Patch, lift
from theodolite.scene.doubt import Doubt
from theodolite.scene.frames import mask_of
from theodolite.scene.state import Instance, Stay, View
from theodolite.scene.store import Draft


def patches_of(frames: Frames, instance: Instance) -> list[Patch]:
    lifted = (lift(frames, view.frame, mask_of(frames.scene, view), pointed=view.pointed) for view in instance.views)
    return list(filter(None, lifted))


def measured(frames: Frames, instance: Instance, patches: Sequence[Patch]) -> Instance:
    """The instance with these views and the extent that they give."""
    blobs, in_order = frames.scene.blobs, sorted(patches, key=lambda patch: patch.frame)
    label, motion = instance.kind or instance.label, tag(frames, in_order)
    if stays := stays_of(frames, in_order, label) if motion == "moving" else ():
        last = stays[-1]
    else:
        extent = measure(frames, in_order, label)
        last = Stay(extent.frames, extent.box, blobs.add_array(extent.points), extent.doubt)
    return replace(
        instance,
        box=last.box,
        points=last.points,
        views=tuple(View(patch.frame, blobs.add_array(patch.mask), patch.pointed) for patch in in_order),
        frames=tuple(number for stay in stays or [last] for number in stay.frames),
        group=frames.group,
        doubt=replace(last.doubt, facing_deg=instance.doubt.facing_deg),
        motion=motion,
        stays=stays,
    )


def remeasured(scene: Draft, instance: Instance) -> Instance:
    frames = Frames(scene, instance.group)
    if not (patches := patches_of(frames, instance)):
        message = f"There is no depth on those views of {instance.name}."
        raise EvidenceError("no_depth", message, f"theo frames --of {instance.name}")
    return measured(frames, instance, patches)


def stays_between(scene: Draft, a: Instance, first: int, b: Instance, last: int) -> tuple[Stay, Stay]:
    """Takes one instance as it was in the first frame, and another as it was in the last, for the same object."""
    frames, spells = Frames(scene, a.group), []
    for instance, number in ((a, first), (b, last)):
        own = spells_of(frames, patches_of(frames, instance), finely=bool(instance.stays))
        spells.append(min(own, key=lambda spell: min(abs(shown - number) for shown in spell.shown)))
    before, after = placed(frames, spells, a.kind or a.label)
    return before, after


def merged(scene: Draft, parts: Sequence[Instance]) -> Instance:
    """The first, grown to hold the others."""
    if all(part.source == "import" for part in parts):
        box = upright_box(np.vstack([part.box.corners() for part in parts]), 0)
        return replace(parts[0], box=box, doubt=Doubt(facing_deg=parts[0].doubt.facing_deg))
    if bare := next((part for part in parts if not part.views), None):
        message = f"{bare.name} has no masks; segmented objects merge with each other, and so do imported boxes."
        raise InputError("bad_arguments", message, f"theo drop --instance {bare.name}")
    # A view that shows one part and not the others must not vote them away, so it takes their pixels too.
    frames, views = Frames(scene, parts[0].group), []
    for number in sorted({view.frame for part in parts for view in part.views}):
        own = [view for part in parts for view in part.views if view.frame == number]
        mask = np.any([mask_of(scene, view) for view in own], axis=0)
        for part in parts:
            if all(view.frame != number for view in part.views) and (not part.stays or number in part.frames):
                depth_map = frames[number]
                mask |= (part.at(number).box.distance(depth_map.point_map()) < 0.01) & (depth_map.depth > 0)
        views.append(View(number, scene.blobs.add_array(mask), any(view.pointed for view in own)))
    return remeasured(scene, replace(parts[0], views=tuple(views)))
