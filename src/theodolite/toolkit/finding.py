"""Searches for a word, and enters what is found in the scene."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from theodolite.errors import EvidenceError
from theodolite.geometry.boxes import Box
from theodolite.perception.motion import linking
from theodolite.perception.motion.still import clear_out
from theodolite.perception.objects.associate import same_object
from theodolite.perception.objects.build import measured, patches_of
from theodolite.perception.objects.frames import Frames
from theodolite.perception.objects.illusions import is_cupboard, is_picture, original_of
from theodolite.perception.objects.patches import Patch
from theodolite.perception.objects.sightings import Sightings, sight
from theodolite.perception.segment import choice, vocabulary
from theodolite.scene.frames import depth_frames, frame_at, key_depth_frames
from theodolite.scene.state import Instance
from theodolite.scene.store import Draft
from theodolite.toolkit import labels, searches
from theodolite.toolkit.grammar import Prompt
from theodolite.toolkit.session import Session
from theodolite.toolkit.unplaced import as_box
from theodolite.toolkit.wording import frame_ranges, listed, with_article

MOST_SEARCHED_FRAMES = 32


def search_for(session: Session, text: str) -> str | None:
    """For a readout that names a label which has not been looked for. Gives its kind, if the detector can know it."""
    refused = choice.fetch_best(session.progress)
    if not (planned := plan(session.scene, Prompt(text, None))):
        return None
    for unsure in carry_out(session, [planned]).values():
        raise unsure
    session.details += [f"Searched the frames for {vocabulary.singular(text)} first."] * bool(planned.frames)
    tell_once(session, refused)
    return planned.kind


def plan(scene: Draft, prompt: Prompt) -> searches.Search | None:
    return searches.planned(scene.state, prompt.text, _frames_for(scene, prompt), choice.at_hand())


def _frames_for(scene: Draft, prompt: Prompt) -> Sequence[int]:
    if prompt.frames is None:
        return key_depth_frames(scene)
    frame_at(scene, prompt.frames[-1])
    numbers = [number for number in depth_frames(scene) if number in prompt.frames]
    if not numbers:
        raise EvidenceError("no_depth", f"There is no depth in {frame_ranges(prompt.frames)}.", "theo frames")
    return numbers[:: 1 + (len(numbers) - 1) // MOST_SEARCHED_FRAMES]


def tell_once(session: Session, refused: dict[choice.Option, str]) -> None:
    if news := [option for option in refused if choice.is_news(option)]:
        missing, used = listed(option.title for option in news), choice.at_hand().title
        limit = "" if choice.at_hand().any_word else " It knows 80 common kinds of thing; box any other."
        session.details.append(f"{used} stands in for {missing}: {refused[news[-1]]}.{limit} See theo doctor.")


def carry_out(session: Session, plans: Sequence[searches.Search]) -> dict[str, EvidenceError]:
    """Gives the kinds of which it cannot be said whether the scene has any."""
    labels: dict[str, str] = {}  # both by kind
    wanted: dict[str, list[int]] = {}
    for kind, label, numbers in plans:
        labels.setdefault(kind, label)
        wanted[kind] = sorted({*wanted.get(kind, ()), *numbers})
        if numbers and choice.at_hand().any_word:
            session.scene.state = searches.taken_over(session.scene.state, kind)
    found: defaultdict[str, list[Sightings]] = defaultdict(list)
    for group in sorted({session.scene.state.frames[n].group or 0 for numbers in wanted.values() for n in numbers}):
        frames = Frames(session.scene, group, session.progress)
        here = {kind: [number for number in numbers if number in frames.numbers] for kind, numbers in wanted.items()}
        for kind, sightings in sight(frames, here).items():
            if sightings.looked:
                _register(session, frames, labels[kind], sightings)
                found[kind].append(sightings)
    return {kind: unsure for kind in found if (unsure := _close_search(session.scene, labels[kind], found[kind]))}


def _register(session: Session, frames: Frames, label: str, sightings: Sightings) -> None:
    scene, kind = session.scene, sightings.kind
    earlier = [one for one in scene.state.instances if one.kind == kind and one.source == "detector"]
    known = {one: patches_of(frames, one) for one in earlier if one.group == frames.group}
    label = earlier[0].label if earlier else label
    for group in linking.objects(frames, sightings, list(known.values())):
        if olds := [one for one, patches in known.items() if set(patches) & set(group)]:
            if len(olds) == 1 and len(group) > len(known[olds[0]]):
                store(session, measured(frames, olds[0], group))
            continue
        new = measured(
            frames, Instance(scene.state.next_name(label), label, "detector", Box.at(np.zeros(3)), kind=kind), group
        )
        if not any(gone.kind == kind and same_object(scene, gone, new) for gone in scene.state.dropped):
            store(session, replace(new, illusion=_mistaken(frames, group, new)))
    alike = [one for one in scene.state.instances if one.kind == kind and one.group == frames.group]
    for one in alike:
        is_new = one.source == "detector" and all(one.name != old.name for old in earlier)
        if is_new and not one.stays and (original := original_of(frames, one, alike)):
            store(session, replace(one, illusion=f"a reflection of {original.name}"))


def _mistaken(frames: Frames, views: Sequence[Patch], new: Instance) -> str:
    if is_picture(views, new.kind or ""):
        return f"a picture of {with_article(new.label)}"
    return "a sideboard or a counter" * is_cupboard(frames, new)


def _close_search(scene: Draft, label: str, found: Sequence[Sightings]) -> EvidenceError | None:
    kind, strong = found[0].kind, next((sightings for sightings in found if sightings.strong), None)
    dropped = any(gone.kind == kind for gone in scene.state.dropped)
    if strong and not dropped and not labels.labelled(scene.state, kind, illusions=True):
        return _unsure(label, strong)
    glimpses = (*scene.state.glimpses, *(glimpse for sightings in found for glimpse in sightings.glimpses))
    scene.state = replace(scene.state, glimpses=tuple(dict.fromkeys(glimpses)))
    looked = (number for sightings in found for number in sightings.looked)
    scene.state = searches.recorded(scene.state, kind, looked, choice.at_hand())
    return None


def _unsure(label: str, sightings: Sightings) -> EvidenceError:
    """Neither "none" nor an instance can be stood behind, so the search is not recorded as done."""
    number, best = max(sightings.strong, key=lambda pair: pair[1].score)
    box = as_box(number, best.box)
    why = "a second look does not bear it out" if sightings.found else "there is no depth on it"
    hint = f"Look: theo frames --view {number}. If it is one: theo segment --name {label.replace(' ', '_')} --box {box}"
    message = f"The detector saw what may be {with_article(label)} in f{number}, but {why}."
    return EvidenceError("unsure", message, hint)


def store(session: Session, instance: Instance) -> Instance:
    """Notes which earlier instance is the same object, so that it is counted once."""
    scene = session.scene
    if not scene.state.find(instance.name):
        twin = next((old for old in scene.state.instances if same_object(scene, old, instance)), None)
        instance = replace(instance, same_as=(twin.same_as or twin.name) if twin else None)
    scene.state = scene.state.with_instance(instance)
    clear_out(scene, instance.group)
    return instance
