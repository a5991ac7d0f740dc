"""Listing and correcting the registry."""

from dataclasses import replace

from theodolite.errors import InputError
from theodolite.scene.state import Instance, View
from theodolite.toolkit import grammar, labels, measuring, names, places
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import counted, frame_ranges, listed, quote


def list_instance(session: Session) -> Reading:
    state = session.scene.state
    instances = [*state.instances]
    rows = [
        {
            "of": instance.name,
            "label": instance.label,
            "source": instance.source,
            "frames": list(instance.frames),
            "oriented": instance.axes is not None,
            "motion": instance.motion,
            "same_as": instance.same_as,
            "note": instance.note,
            "illusion": instance.illusion or None,
        }
        for instance in instances
    ]
    named = f": {listed(instance.name for instance in instances)}" * bool(instances)
    conclusion = f"The scene has {counted(len(state.frames), 'frame')} and {counted(len(rows), 'instance')}{named}."
    details = [_described(instance) for instance in instances]
    if walls := places.walls(session):
        details.append(f"Walls: {listed(wall.name for wall in walls)}.")
    if state.searched:
        details.append(f"Searched for: {listed(sorted(state.searched))}.")
    return Reading(conclusion, rows, "the whole scene", details)


def _described(instance: Instance) -> str:
    facts = [instance.source, *[frame_ranges(instance.frames)] * bool(instance.frames)]
    facts += ["moving"] * bool(instance.stays)
    facts += ["has a facing"] * (instance.axes is not None) + [f"the same object as {instance.same_as}"] * bool(
        instance.same_as
    )
    facts += [f"probably {instance.illusion}"] * bool(instance.illusion)
    return f"{instance.name}: {'; '.join([*facts, *filter(None, [instance.note])])}"


def undo(session: Session) -> Reading:
    before = {instance.name for instance in session.scene.state.instances}
    session.scene.go_back()
    after = {instance.name for instance in session.scene.state.instances}
    changes = [
        f"{word}: {listed(sorted(which))}."
        for word, which in (("Gone", before - after), ("Back", after - before))
        if which
    ]
    return Reading(" ".join(["The last change was taken back.", *changes]), reference="the whole scene")


def drop(session: Session, instance: list[str]) -> Reading:
    told = []
    for old, where in dict.fromkeys([_to_drop(session, text) for text in instance]):
        if not (now := session.scene.state.find(old.name)):
            continue
        kept = tuple(view for view in now.views if where is not None and view.frame != where)
        if kept:
            _store(session, _measured(session, now, kept))
            told.append(f"the view of {old.name} in f{where}")
        else:
            _retire(session, now, found_again=False)
            told.append(old.name)
    return Reading(f"Dropped {listed(told)}.", reference="the whole scene")


def merge(session: Session, of: list[str]) -> Reading:
    first, *others = parts = list(dict.fromkeys(names.stored(session, text) for text in of))
    if not others:
        raise InputError("bad_arguments", "merge takes two or more different instances.", "--of sofa_1 --of sofa_2")
    measuring.require_together(parts)
    from theodolite.perception.objects.build import merged

    for other in others:
        _retire(session, other, found_again=True)
    _store(session, merged(session.scene, parts))
    return Reading(f"{listed(other.name for other in others)} is now part of {first.name}.", [{"of": first.name}])


def split(session: Session, of: str, views: tuple[int, ...]) -> Reading:
    old = names.stored(session, of)
    moved = tuple(view for view in old.views if view.frame in views)
    kept = tuple(view for view in old.views if view.frame not in views)
    if not kept or {view.frame for view in moved} != set(views):
        masked = frame_ranges([view.frame for view in old.views])
        message = f"--views must name some, and not all, of the frames with a mask of {old.name}: {masked}."
        raise InputError("bad_arguments", message, f"theo frames --of {quote(old.name)}")
    new = replace(old, name=session.scene.state.next_name(old.label), axes=None, same_as=None)
    _store(session, _measured(session, old, kept))
    _store(session, _measured(session, new, moved))
    conclusion = f"What {frame_ranges(views)} showed as {old.name} is now {new.name}."
    return Reading(conclusion, [{"of": old.name}, {"of": new.name}])


def rename(session: Session, of: str, to: str) -> Reading:
    old, state = names.stored(session, of), session.scene.state
    if state.find(to) not in (None, old):
        raise InputError("name_taken", f"{to} is the name of another instance.", "Choose another name for --to.")
    twins = (replace(other, same_as=to) if other.same_as == old.name else other for other in state.instances)
    new = replace(old, name=to, illusion="", label=to if old.label == old.name else old.label)
    in_place = tuple(new if other.name == old.name else other for other in twins)
    session.scene.state = replace(state, instances=in_place).with_instance(new)
    return Reading(f"{old.name} is now called {to}.", [{"of": to}])


def _to_drop(session: Session, text: str) -> tuple[Instance, int | None]:
    where, _, name = text.rpartition(":")
    return (_with_view(session, name, _frame(where)), _frame(where)) if where else (names.stored(session, name), None)


def _frame(text: str) -> int:
    try:
        return grammar.frame(text)
    except ValueError as error:
        raise InputError("bad_name", f"{error}.", "Drop an instance by name, or one view as fN:NAME.") from None


def _with_view(session: Session, name: str, frame: int) -> Instance:
    """The one instance of that name or label that has a mask in the frame."""
    state = session.scene.state
    candidates = [] if state.find(name) else labels.labelled(state, name)
    candidates = candidates or [names.stored(session, name)]
    found = [instance for instance in candidates if any(view.frame == frame for view in instance.views)]
    if len(found) != 1:
        masks = (f"{one.name} in {frame_ranges([view.frame for view in one.views])}" for one in candidates)
        message = f"f{frame} holds {counted(len(found), 'mask')} of {name}; the masks are {'; '.join(masks)}."
        raise InputError("unknown_view", message, f"theo frames --of {quote(name)}")
    return found[0]


def _measured(session: Session, instance: Instance, views: tuple[View, ...]) -> Instance:
    from theodolite.perception.objects.build import remeasured

    return remeasured(session.scene, replace(instance, views=views))


def _store(session: Session, instance: Instance) -> None:
    from theodolite.perception.motion.still import clear_out

    session.scene.state = session.scene.state.with_instance(instance)
    clear_out(session.scene, instance.group)


def _retire(session: Session, instance: Instance, *, found_again: bool) -> None:
    """Unless it may be `found_again` as part of another, it is remembered so that no search brings it back."""
    state = session.scene.state.without_instance(instance.name)
    session.scene.state = state if found_again else replace(state, dropped=(*state.dropped, instance))
