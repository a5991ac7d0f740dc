"""What a name stands for. Cameras, pixels and the like become instances that are never stored."""

import re
from dataclasses import replace

from theodolite.errors import EvidenceError, InputError
from theodolite.perception.segment import choice, vocabulary
from theodolite.scene.frames import depth_frames, frame_at, key_depth_frames
from theodolite.scene.state import Instance, SceneState
from theodolite.toolkit import grammar, places, searches
from theodolite.toolkit.labels import (
    by_name,
    known_names,
    labelled,
    near_name,
    pointing_hint,
    unknown_name,
    warn_of_illusions,
)
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import listed, quote, with_article


def one(session: Session, text: str) -> Instance:
    """The single thing that the text names. Its group comes into focus."""
    found = some(session, text)
    if len(found) > 1:
        message = f"{text!r} could be {listed((instance.name for instance in found), 'or')}."
        hint = f"Use one name, such as {quote(found[0].name)}; theo bev shows where each is."
        raise InputError("ambiguous_name", message, hint)
    session.scene.focus_on(found[0].group)
    return found[0]


def some(session: Session, text: str) -> list[Instance]:
    """All that the text names, and at least one."""
    if found := every(session, text):
        return [places.at_moment(session, instance) for instance in found]
    if not depth_frames(session.scene):
        raise unknown_name(session.scene.state, text)
    message = f"The detector found no {vocabulary.singular(text)}. {known_names(session.scene.state)}"
    raise EvidenceError("none_found", message, pointing_hint(text))


def stored(session: Session, text: str) -> Instance:
    """One instance of the registry, to be changed. Starts no search."""
    text, state = grammar.tidy(text), session.scene.state
    found = [named] if (named := by_name(state, text)) else labelled(state, text)
    if not found:
        raise unknown_name(state, text)
    if len(found) > 1:
        message = f"{text!r} could be {listed((instance.name for instance in found), 'or')}."
        raise InputError("ambiguous_name", message, f"Use one name, such as {quote(found[0].name)}.")
    return found[0]


def every(session: Session, text: str, *, as_label: bool = False) -> list[Instance]:
    """All that the text names. Empty only if they were looked for and none was found.

    An instance's own name wins over a label that is spelt the same, unless `as_label` is set.
    """
    text, state = grammar.tidy(text), session.scene.state
    if not as_label and (exact := state.find(text)):
        return [exact]
    if place := _place(session, text):
        return place
    named = by_name(state, text)
    if named and not (as_label and (_is_label(state, text) or len(labelled(state, text)) > 1)):
        return [named]
    # A command that fails takes its search back, yet its message may have offered the names that the search gave.
    stem = re.sub(r"[_ ]\d+$", "", text)
    if stem != text and not labelled(state, stem) and (vocabulary.class_of(stem) or choice.at_hand().any_word):
        _searched(session, stem)
        if named := by_name(state := session.scene.state, text):
            return [named]
    if kind := _searched(session, text):
        warn_of_illusions(session, text)
        return labelled(session.scene.state, text) or _broader(session, text, kind, as_label)
    if found := labelled(state, text):
        return found
    if named and not vocabulary.class_of(text):
        return [named]
    complete = not state.frames and any(instance.source == "import" for instance in state.instances + state.dropped)
    if complete and (vocabulary.class_of(text) or not (near_name(state, text) or _is_no_label(state, text))):
        return []
    raise unknown_name(state, text)


def _is_label(state: SceneState, text: str) -> bool:
    return vocabulary.is_thing(text) or searches.is_exact(state, text)


def _searched(session: Session, text: str) -> str | None:
    """The kind under which the word has been looked for, by now. None if it cannot be, or is taken for a slip."""
    state = session.scene.state
    if not depth_frames(session.scene):
        return None
    search = searches.planned(state, text, key_depth_frames(session.scene), choice.at_hand())
    if search and not search.frames:
        return search.kind
    if not vocabulary.class_of(text) and not searches.is_exact(state, text):
        if known := labelled(state, text):
            if not search or all(one.source in ("stated", "region") for one in known):
                return None
        elif _is_slip(state, text):
            return None
    from theodolite.toolkit.finding import search_for

    return search_for(session, text)


def _is_slip(state: SceneState, text: str) -> bool:
    if not vocabulary.own_kind(text) or re.search(r"\d$", text):
        return True
    was_dropped = any(gone.name == text for gone in state.dropped)
    return was_dropped or (bool(near_name(state, text)) and not vocabulary.is_thing(text))


def _is_no_label(state: SceneState, text: str) -> bool:
    """A list, a quoted word or "red chair" may well be there, though nothing has that label."""
    if re.search(r"^\W|\d$|^$|[,;]| (and|or|&) ", text):
        return True
    return not vocabulary.is_thing(text) and bool(labelled(state, text.rpartition(" ")[2]))


def _broader(session: Session, text: str, kind: str, counting: bool) -> list[Instance]:
    """The members of the class, for a word that the detector cannot tell from it."""
    found, word = labelled(session.scene.state, kind), vocabulary.singular(text)
    if not found or kind != vocabulary.broader_class(text):
        return found
    names = listed(instance.name for instance in found)
    if counting or len(found) > 1:
        message = f"The detector cannot tell which of {names} is {with_article(word)}; it knows them only as {kind!r}."
        raise EvidenceError("too_narrow", message, f"theo frames --of {quote(kind)}, then use the right ones by name")
    session.warnings.append(f"{names} is the only {kind} and was taken for the {word}. Check: theo frames --of {names}")
    return found


def _place(session: Session, text: str) -> list[Instance] | None:
    """The forms of a name that are not in the registry."""
    lower = text.lower()
    if lower in ("scene", "room"):
        return None if labelled(session.scene.state, text) else [places.room_centre(session)]
    if wall := re.fullmatch(r"wall(?:s|[_ ](\d+))?", lower):
        walls = [] if labelled(session.scene.state, "wall") else places.walls(session)
        return [found for found in walls if wall[1] is None or found.name == f"wall_{wall[1]}"]
    if ":" not in text:
        return None
    where, _, what = (part.strip() for part in text.partition(":"))
    try:
        if where.lower() in ("camera", "camplane"):
            camera = places.camera(session, grammar.frame(what))
            return [replace(camera, name=f"{where.lower()}:f{camera.frames[0]}")]
        if where.lower() in ("bev", "map"):
            return [places.map_point(session, grammar.point(what))]
        number = grammar.frame(where)
        frame_at(session.scene, number)
        if ":" in what:
            raise ValueError("it names more than one frame")
        spot = grammar.spot(text) if re.search("[,%]", what) else None
    except ValueError as error:
        hint = "Names with a colon are camera:fN, camplane:fN, fN:label, fN:x,y, fN:x0,y0,x1,y1 and bev:fN:x,y."
        raise InputError("bad_name", f"{text!r} is not a name: {error}.", hint) from None
    if spot:
        return [places.under(session, spot)]
    found = every(session, what) or some(session, what)
    if shown := [places.view_of(session, instance, number) for instance in found if number in instance.frames]:
        return shown
    message = f"Frame f{number} does not show {listed((instance.name for instance in found), 'or')}."
    raise EvidenceError("not_in_frame", message, f"theo frames --of {quote(what)}")
