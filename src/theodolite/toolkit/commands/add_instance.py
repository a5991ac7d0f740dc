"""`add-instance`: points, imagined observers, facings and regions."""

from dataclasses import replace
from typing import Any

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry import polygons
from theodolite.geometry.boxes import Box
from theodolite.geometry.poses import rigid
from theodolite.scene.doubt import Doubt
from theodolite.scene.moving import moved_instance
from theodolite.scene.state import Instance
from theodolite.toolkit import labels, measuring, names, places
from theodolite.toolkit.grammar import Spot
from theodolite.toolkit.observer import oriented, start_of
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import listed, quote

_EXAMPLE = "theo add-instance --name me --at sofa --facing tv"


def add_instance(
    session: Session, name: str, pixel: Spot | None, region: list[str], source: str | None, **given: Any
) -> Reading:
    if region:
        if pixel or any(value not in (None, []) for value in given.values()):
            raise InputError("bad_arguments", "--region takes no position or facing.", "--name N --region A B C")
        instance, told = _region(session, name, region)
    else:
        instance, told = _placed(session, name, pixel, given)
    session.scene.state = session.scene.state.with_instance(replace(instance, note=source or instance.note))
    return Reading(f"{instance.name} {told}.", [{"of": instance.name, "oriented": instance.axes is not None}])


def _placed(session: Session, name: str, pixel: Spot | None, given: dict[str, Any]) -> tuple[Instance, str]:
    old = session.scene.state.find(name)
    start = start_of(session, given, ("view", "at", "at_camera", "at_map"))
    if pixel:
        if given["view"] is None:
            raise InputError(
                "bad_arguments", "--pixel needs --view, the frame that it is in.", "--view 0 --pixel 40%,60%"
            )
        start = places.under(session, pixel._replace(frame=given["view"]))
    elif start is None:
        if not any(value not in (None, []) for value in given.values()):
            raise InputError("bad_arguments", "Neither a position nor a facing was given.", _EXAMPLE)
        start = old = _existing(session, name)
    if old is None:
        _refuse_label(session, name)
    # Moving an observer keeps its facing, unless the new place brings one.
    own = old if old and start.axes is None else start
    facing = replace(start, axes=own.axes, doubt=replace(start.doubt, facing_deg=own.doubt.facing_deg))
    who = oriented(session, facing, given)
    if who is None and (given["turn"] or given["step"]):
        raise InputError("no_facing", f"{name} has no facing to turn or step from.", _EXAMPLE)
    place = who.place if who else start
    if old and old.box.size.any():
        instance = moved_instance(session.scene, old, rigid(np.eye(3), place.box.centre - old.box.centre))
        if not np.array_equal(place.box.centre, old.box.centre):
            # Its masks show where it was. It has been stated to be elsewhere.
            instance = replace(instance, source="stated", views=(), frames=(), same_as=None, motion=None, stays=())
    else:
        point = Box(place.box.centre, np.zeros(3), place.box.axes)
        doubt = Doubt(place.doubt.position_m, place.doubt.faces_m)
        instance = Instance(old.name if old else name, name, "stated", point, doubt=doubt, group=place.group)
    if who is None:
        return instance, f"is now at {start.name}, with no facing"
    instance = replace(instance, axes=who.axes, doubt=replace(instance.doubt, facing_deg=who.doubt_deg))
    as_before = "facing as before" if own is old else "facing the same way"
    words = who.words.replace(f"as seen from {start.name}", f"standing at {start.name}, {as_before}")
    return instance, "is now " + words.replace(f"standing at {instance.name},", "where it was,")


def _refuse_label(session: Session, name: str) -> None:
    """A new point under a label would stand in for the objects that bear it, and be counted among them."""
    if bearers := [other.name for other in labels.labelled(session.scene.state, name) if other.box.size.any()]:
        hint = f"Choose another --name, or move that object with --name {quote(bearers[0])}."
        raise InputError("name_taken", f"{name!r} already means {listed(bearers)}.", hint)


def _existing(session: Session, name: str) -> Instance:
    try:
        return session.scene.state.find(names.one(session, name).name) or names.stored(session, name)
    except InputError as error:
        if error.code != "unknown_name":
            raise
        hint = f"A new one needs a position: theo add-instance --name {quote(name)} --at NAME"
        raise InputError(error.code, error.message, hint) from None


def _region(session: Session, name: str, texts: list[str]) -> tuple[Instance, str]:
    members = [instance for text in texts for instance in names.some(session, text)]
    measuring.require_together(members)
    measuring.require_up(session.scene.state)
    if (old := session.scene.state.find(name)) and old.source not in ("region", "stated"):
        raise InputError("name_taken", f"{name} is already the name of an object.", "Choose another --name.")
    if old is None:
        _refuse_label(session, name)
    outline = polygons.hull(np.vstack([member.box.corners()[:, :2] for member in members]))
    if len(outline) < 3 or polygons.area(outline) < 1e-4:
        raise EvidenceError("no_extent", "These points enclose no floor.", "Give three that are not in a line.")
    floor = np.pad(polygons.filled(outline, 40), ((0, 0), (0, 1))).astype(np.float32)
    edge = max(max(member.doubt.position_m, *member.doubt.faces_m[:4]) for member in members)
    region = Instance(
        name,
        name,
        "region",
        polygons.smallest_box(outline),
        points=session.scene.blobs.add_array(floor),
        outline=outline,
        frames=tuple(sorted({frame for member in members for frame in member.frames})),
        doubt=Doubt(0.0, (edge,) * 4 + (0.0, 0.0)),
        group=members[0].group,
    )
    covered = session.ruler.say(polygons.area(outline), 2)
    return region, f"is now the {covered} of floor round {listed(member.name for member in members)}"
