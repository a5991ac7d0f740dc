"""`segment`: objects by word, or by a box or clicks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry.boxes import Box
from theodolite.perception.objects import search
from theodolite.perception.objects.associate import overlaps, same_object
from theodolite.perception.objects.build import measured, patches_of
from theodolite.perception.objects.follow import follow
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.illusions import is_picture, original_of
from theodolite.perception.objects.patches import Patch, lift
from theodolite.perception.objects.pointing import meant_mask
from theodolite.perception.segment import choice, vocabulary
from theodolite.perception.segment.models import Cue
from theodolite.scene.frames import DEPTH_HINT, depth_frames, depth_map, frame_at
from theodolite.scene.state import Instance
from theodolite.scene.store import Draft
from theodolite.toolkit import measuring, names, places, searches
from theodolite.toolkit.grammar import Prompt, Spot
from theodolite.toolkit.numbers import Ruler
from theodolite.toolkit.reading import Reading, Row
from theodolite.toolkit.session import Session
from theodolite.toolkit.unplaced import as_box
from theodolite.toolkit.wording import frame_ranges, listed, quote, with_article

MOST_SEARCHED_FRAMES = 32
_NOWHERE = Box.at(np.zeros(3))


def segment(session: Session, prompt: list[Prompt], name: str | None, box: Spot | None, point: list[Spot]) -> Reading:
    if bool(prompt) == bool(box or point) or bool(name) == bool(prompt):
        message = "segment takes either --prompt, or --name with --box or --point."
        raise InputError("bad_arguments", message, "theo segment --name cabinet --box f3:10%,40%,35%,80%")
    if not depth_frames(session.scene):
        message = "No frame has depth, so an object cannot be placed or measured."
        raise EvidenceError("no_depth", message, DEPTH_HINT)
    return _by_pointing(session, name, box, point) if name else _by_words(session, prompt)


def search_for(session: Session, text: str) -> str | None:
    """For a readout that names a label which has not been looked for. Gives its kind, if the detector can know it."""
    refused = choice.fetch_best(session.progress)
    if not (planned := _planned(session.scene, Prompt(text, None))):
        return None
    for unsure in _search(session, [planned]).values():
        raise unsure
    session.details += [f"Searched the frames for {vocabulary.singular(text)} first."] * bool(planned.frames)
    _tell_once(session, refused)
    return planned.kind


def pointed_at(session: Session, name: str, box: Spot | None, points: Sequence[Spot]) -> Instance:
    frames = _pointed_frames(session, box, points)
    return _followed(frames, _blank(name, box), _pointed_patches(frames, name, box, points))


def _by_pointing(session: Session, name: str, box: Spot | None, points: list[Spot]) -> Reading:
    scene, frames = session.scene, _pointed_frames(session, box, points)
    old, patches = scene.state.find(name), _pointed_patches(frames, name, box, points)
    new = _followed(frames, _blank(name, box), patches)
    told = ""
    if old and max(overlaps(scene, old, new)) > 0.2:
        kept = [p for p in patches_of(frames, old) if p.pointed and all(p.frame != q.frame for q in patches)]
        new = _followed(frames, replace(old, source=new.source), kept + patches)
    elif old:
        scene.state, told = scene.state.without_instance(name), f" It replaces the other thing that was called {name}."
    new = _store(session, new)
    told += f" It is the same object as {new.same_as}." * bool(new.same_as)
    conclusion = f"{name} is {_size(session, new)}, and is in {frame_ranges(new.frames)}.{told}"
    masks = f"Masked in {frame_ranges([view.frame for view in new.views])}. To check: theo frames --of {quote(name)}"
    return Reading(conclusion, [_row(new)], details=[masks])


def _pointed_frames(session: Session, box: Spot | None, points: Sequence[Spot]) -> Frames:
    numbers = [spot.frame for spot in filter(None, [box, *points])]
    for number in numbers:
        depth_map(session.scene, number)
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
            raise EvidenceError("no_depth", message, "Point at it in another frame: theo frames")
        patches.append(patch)
    return patches


def _blank(name: str, box: Spot | None) -> Instance:
    label = re.sub(r" \d+$", "", vocabulary.plain(name))
    return Instance(name, label, "box" if box else "point", _NOWHERE, kind=vocabulary.class_of(label))


def _followed(frames: Frames, instance: Instance, patches: list[Patch]) -> Instance:
    return measured(frames, instance, follow(frames, patches, frames.numbers, instance.label))


def _by_words(session: Session, prompts: list[Prompt]) -> Reading:
    refused, plans = choice.fetch_best(session.progress), []
    for prompt in prompts:
        if not (planned := _planned(session.scene, prompt)):
            raise _unknown_word(prompt.text)
        plans.append(planned)
    unsure = _search(session, plans)
    sentences = []
    shown: dict[str, Instance] = {}
    for prompt, (kind, _, _) in zip(prompts, plans, strict=True):
        word = vocabulary.singular(prompt.text)
        found = names.labelled(session.scene.state, kind)
        found = [one for one in found if prompt.frames is None or set(one.frames) & set(prompt.frames)]
        shown |= {instance.name: instance for instance in found}
        known_as = f" (the detector knows it only as {kind!r})" if kind == vocabulary.broader_class(word) else ""
        which = f"{len(found)}: {listed(instance.name for instance in found)}" if found else "none"
        names.warn_of_illusions(session, kind)
        outcome = "could not confirm one" if kind in unsure else f"found {which}"
        sentences.append(f"Looked for {word}{known_as} and {outcome}.")
    session.warnings += [f"{error.message} {error.hint}" for error in unsure.values()]
    details = [f"{name}: {_size(session, one)}, in {frame_ranges(one.frames)}." for name, one in shown.items()]
    _tell_once(session, refused)
    return Reading(" ".join(sentences), list(map(_row, shown.values())), details=details)


def _planned(scene: Draft, prompt: Prompt) -> searches.Search | None:
    return searches.planned(scene.state, prompt.text, _frames_for(scene, prompt), choice.at_hand())


def _unknown_word(text: str) -> EvidenceError:
    more = "It takes a few words of English." if choice.at_hand().any_word else "For one that knows more: theo doctor"
    message = f"The detector does not know the word {text!r}, so it cannot look for it. {more}"
    return EvidenceError("unknown_word", message, names.pointing_hint(text))


def _tell_once(session: Session, refused: dict[choice.Option, str]) -> None:
    if news := [option for option in refused if choice.is_news(option)]:
        missing, used = listed(option.title for option in news), choice.at_hand().title
        session.details.append(f"{used} stands in for {missing}: {refused[news[-1]]}. See theo doctor.")


def _search(session: Session, plans: Sequence[searches.Search]) -> dict[str, EvidenceError]:
    """Gives the kinds of which it cannot be said whether the scene has any."""
    labels: dict[str, str] = {}  # both by kind
    wanted: dict[str, list[int]] = {}
    for kind, label, numbers in plans:
        labels.setdefault(kind, label)
        wanted[kind] = sorted({*wanted.get(kind, ()), *numbers})
        if numbers and choice.at_hand().any_word:
            session.scene.state = searches.taken_over(session.scene.state, kind)
    found: defaultdict[str, list[search.Sightings]] = defaultdict(list)
    for group in sorted({session.scene.state.frames[n].group or 0 for numbers in wanted.values() for n in numbers}):
        frames = Frames(session.scene, group, session.progress)
        here = {kind: [number for number in numbers if number in frames.numbers] for kind, numbers in wanted.items()}
        for kind, sightings in search.sight(frames, here).items():
            if sightings.looked:
                _register(session, frames, labels[kind], sightings)
                found[kind].append(sightings)
    return {kind: unsure for kind in found if (unsure := _close_search(session.scene, labels[kind], found[kind]))}


def _frames_for(scene: Draft, prompt: Prompt) -> Sequence[int]:
    if prompt.frames is None:
        return [number for number in depth_frames(scene) if number in scene.state.key_frames]
    frame_at(scene, prompt.frames[-1])
    numbers = [number for number in depth_frames(scene) if number in prompt.frames]
    if not numbers:
        raise EvidenceError("no_depth", f"There is no depth in {frame_ranges(prompt.frames)}.", "theo frames")
    return numbers[:: 1 + (len(numbers) - 1) // MOST_SEARCHED_FRAMES]


def _register(session: Session, frames: Frames, label: str, sightings: search.Sightings) -> None:
    scene, kind = session.scene, sightings.kind
    earlier = [one for one in scene.state.instances if one.kind == kind and one.source == "detector"]
    known = {one: patches_of(frames, one) for one in earlier if one.group == frames.group}
    label = earlier[0].label if earlier else label
    for group in search.objects(frames, sightings, list(known.values())):
        if olds := [one for one, patches in known.items() if set(patches) & set(group)]:
            if len(olds) == 1 and len(group) > len(known[olds[0]]):
                _store(session, measured(frames, olds[0], group))
            continue
        new = measured(frames, Instance(scene.state.next_name(label), label, "detector", _NOWHERE, kind=kind), group)
        if not any(gone.kind == kind and same_object(scene, gone, new) for gone in scene.state.dropped):
            _store(session, replace(new, illusion=f"a picture of {with_article(label)}" * is_picture(group, kind)))
    alike = [one for one in scene.state.instances if one.kind == kind and one.group == frames.group]
    for one in alike:
        is_new = one.source == "detector" and all(one.name != old.name for old in earlier)
        if is_new and (original := original_of(frames, one, alike)):
            _store(session, replace(one, illusion=f"a reflection of {original.name}"))


def _close_search(scene: Draft, label: str, found: Sequence[search.Sightings]) -> EvidenceError | None:
    kind, strong = found[0].kind, next((sightings for sightings in found if sightings.strong), None)
    dropped = any(gone.kind == kind for gone in scene.state.dropped)
    if strong and not dropped and not names.labelled(scene.state, kind, illusions=True):
        return _unsure(label, strong)
    glimpses = (*scene.state.glimpses, *(glimpse for sightings in found for glimpse in sightings.glimpses))
    scene.state = replace(scene.state, glimpses=tuple(dict.fromkeys(glimpses)))
    looked = (number for sightings in found for number in sightings.looked)
    scene.state = searches.recorded(scene.state, kind, looked, choice.at_hand())
    return None


def _unsure(label: str, sightings: search.Sightings) -> EvidenceError:
    """Neither "none" nor an instance can be stood behind, so the search is not recorded as done."""
    number, best = max(sightings.strong, key=lambda pair: pair[1].score)
    box = as_box(number, best.box)
    why = "the other frames do not bear it out" if sightings.scores else "there is no depth on it"
    hint = f"Look: theo frames --view {number}. If it is one: theo segment --name {label.replace(' ', '_')} --box {box}"
    message = f"The detector saw what may be {with_article(label)} in f{number}, but {why}."
    return EvidenceError("unsure", message, hint)


def _store(session: Session, instance: Instance) -> Instance:
    """Notes which earlier instance is the same object, so that it is counted once."""
    scene = session.scene
    if not scene.state.find(instance.name):
        twin = next((old for old in scene.state.instances if same_object(scene, old, instance)), None)
        instance = replace(instance, same_as=(twin.same_as or twin.name) if twin else None)
    scene.state = scene.state.with_instance(instance)
    return instance


def _size(session: Session, instance: Instance) -> str:
    length, width = sorted(instance.box.size[:2], reverse=True)
    say = Ruler(session.scene.state.focused(instance.group).scale).say
    return f"seen as {length:.2f} by {width:.2f} by {say(instance.box.height)} tall"


def _row(instance: Instance) -> Row:
    motion = "static" if len(instance.views) > 1 else None  # its views agree on where it is
    return {"of": instance.name, "label": instance.label, "frames": list(instance.frames), "motion": motion}
