"""`segment`: objects by word, or by a box or clicks."""

from theodolite.errors import EvidenceError, InputError
from theodolite.perception.segment import choice, vocabulary
from theodolite.scene.frames import DEPTH_HINT, depth_frames
from theodolite.scene.state import Instance
from theodolite.toolkit import finding, labels, pointing, tracks
from theodolite.toolkit.grammar import Prompt, Spot
from theodolite.toolkit.numbers import Ruler
from theodolite.toolkit.reading import Reading, Row
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import frame_ranges, listed, quote


def segment(session: Session, prompt: list[Prompt], name: str | None, box: Spot | None, point: list[Spot]) -> Reading:
    if bool(prompt) == bool(box or point) or bool(name) == bool(prompt):
        message = "segment takes either --prompt, or --name with --box or --point."
        raise InputError("bad_arguments", message, "theo segment --name cabinet --box f3:10%,40%,35%,80%")
    if not depth_frames(session.scene):
        message = "No frame has depth, so an object cannot be placed or measured."
        raise EvidenceError("no_depth", message, DEPTH_HINT)
    return _by_pointing(session, name, box, point) if name else _by_words(session, prompt)


def _by_pointing(session: Session, name: str, box: Spot | None, points: list[Spot]) -> Reading:
    scene, told = session.scene, ""
    old, new = scene.state.find(name), pointing.pointed_at(session, name, box, points)
    if old and (both := pointing.joined(session, old, new)):
        new = both
    elif old:
        scene.state, told = scene.state.without_instance(name), f" It replaces the other thing that was called {name}."
    new = finding.store(session, new)
    told += f" It is the same object as {new.same_as}." * bool(new.same_as)
    conclusion = f"{name} is {_size(session, new)}, and is in {frame_ranges(new.frames)}.{told}"
    masks = f"Masked in {frame_ranges([view.frame for view in new.views])}. To check: theo frames --of {quote(name)}"
    return Reading(conclusion, [_row(new)], details=[masks])


def _by_words(session: Session, prompts: list[Prompt]) -> Reading:
    refused, plans = choice.fetch_best(session.progress), []
    for prompt in prompts:
        if not (planned := finding.plan(session.scene, prompt)):
            raise _unknown_word(prompt.text)
        plans.append(planned)
    unsure = finding.carry_out(session, plans)
    sentences = []
    shown: dict[str, Instance] = {}
    for prompt, (kind, _, _) in zip(prompts, plans, strict=True):
        word = vocabulary.singular(prompt.text)
        found = labels.labelled(session.scene.state, kind)
        found = [one for one in found if prompt.frames is None or set(one.frames) & set(prompt.frames)]
        shown |= {instance.name: instance for instance in found}
        known_as = f" (the detector knows it only as {kind!r})" if kind == vocabulary.broader_class(word) else ""
        which = f"{len(found)}: {listed(instance.name for instance in found)}" if found else "none"
        labels.warn_of_illusions(session, kind)
        tracks.warn_of_doubles(session, found)
        outcome = "could not confirm one" if kind in unsure else f"found {which}"
        sentences.append(f"Looked for {word}{known_as} and {outcome}.")
    session.warnings += [f"{error.message} {error.hint}" for error in unsure.values()]
    details = [f"{name}: {_size(session, one)}, in {frame_ranges(one.frames)}." for name, one in shown.items()]
    finding.tell_once(session, refused)
    return Reading(" ".join(sentences), list(map(_row, shown.values())), details=details)


def _unknown_word(text: str) -> EvidenceError:
    more = "It takes a few words of English." if choice.at_hand().any_word else "For one that knows more: theo doctor"
    message = f"The detector does not know the word {text!r}, so it cannot look for it. {more}"
    return EvidenceError("unknown_word", message, labels.pointing_hint(text))


def _size(session: Session, instance: Instance) -> str:
    length, width = sorted(instance.box.size[:2], reverse=True)
    say = Ruler(session.scene.state.focused(instance.group).scale).say
    return f"seen as {length:.2f} by {width:.2f} by {say(instance.box.height)} tall{', moving' * bool(instance.stays)}"


def _row(instance: Instance) -> Row:
    return {"of": instance.name, "label": instance.label, "frames": list(instance.frames), "motion": instance.motion}
