"""What a name stands for. Cameras, pixels and the like become instances that are never stored."""

import re
from dataclasses import replace
from difflib import get_close_matches

from theodolite.errors import EvidenceError, InputError
from theodolite.perception.segment import choice, vocabulary
from theodolite.scene.frames import depth_frames, frame_at
from theodolite.scene.state import Instance, SceneState
from theodolite.toolkit import grammar, places, searches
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
    message = f"The detector found no {vocabulary.singular(text)}. {_known(session.scene.state)}"
    raise EvidenceError("none_found", message, pointing_hint(text))


def stored(session: Session, text: str) -> Instance:
    """One instance of the registry, to be changed. Starts no search."""
    text, state = grammar.tidy(text), session.scene.state
    found = [named] if (named := _named(state, text)) else labelled(state, text)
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
    named = _named(state, text)
    if named and not (as_label and (_is_label(state, text) or len(labelled(state, text)) > 1)):
        return [named]
    # A command that fails takes its search back, yet its message may have offered the names that the search gave.
    stem = re.sub(r"[_ ]\d+$", "", text)
    if stem != text and not labelled(state, stem) and (vocabulary.class_of(stem) or choice.at_hand().any_word):
        _searched(session, stem)
        if named := _named(state := session.scene.state, text):
            return [named]
    if kind := _searched(session, text):
        warn_of_illusions(session, text)
        return labelled(session.scene.state, text) or _broader(session, text, kind, as_label)
    if found := labelled(state, text):
        return found
    if named and not vocabulary.class_of(text):
        return [named]
    complete = not state.frames and any(instance.source == "import" for instance in state.instances + state.dropped)
    if complete and (vocabulary.class_of(text) or not (_near(state, text) or _is_no_label(state, text))):
        return []
    raise unknown_name(state, text)


def labelled(state: SceneState, text: str, *, illusions: bool = False) -> list[Instance]:
    """Each object with this label or a synonym of it, once. Imported labels are kept apart as they were given."""
    word, kind = vocabulary.singular(text), vocabulary.same_class(text)
    labels = {instance.label for instance in state.instances}
    same = {label for label in labels if vocabulary.singular(label) == word}
    if kind and not any(instance.label in same and instance.source == "import" for instance in state.instances):
        same |= {label for label in labels if vocabulary.same_class(label) == kind}
    # To a detector of any word, what it found as a "table" need not be a "dining table".
    exact = vocabulary.own_kind(text) if searches.is_exact(state, text) else None
    objects: dict[str, Instance] = {}
    for instance in state.instances:
        if exact and instance.source == "detector" and vocabulary.own_kind(instance.label) != exact:
            continue
        if instance.label in same and (illusions or not instance.illusion):
            objects.setdefault(instance.same_as or instance.name, instance)
    return list(objects.values())


def warn_of_illusions(session: Session, text: str) -> None:
    for one in labelled(session.scene.state, text, illusions=True):
        if one.illusion:
            name = quote(one.name)
            session.warnings.append(
                f"{one.name} looks like {one.illusion}, and was left out. See theo frames --of {name}; "
                f"then theo drop --instance {name}, or if it is real: theo rename --of {name} --to {name}"
            )


def unknown_name(state: SceneState, text: str) -> InputError:
    message = f"Nothing is called {text!r}. {_known(state)}"
    if gone := next((instance for instance in state.dropped if instance.name == text), None):
        return InputError("unknown_name", f"{gone.name} was dropped. {_known(state)}", "theo list-instance")
    is_word = any(frame.depth for frame in state.frames) and not re.search(r"\d$", text)
    findable = is_word and vocabulary.own_kind(text) and choice.at_hand().any_word
    search = f"theo segment --prompt {quote(text)}"
    if near := _near(state, text):
        return InputError(
            "unknown_name", message, f"Did you mean {quote(near)}?" + f" If not: {search}" * bool(findable)
        )
    if findable or not is_word:
        return InputError("unknown_name", message, search if findable else "theo list-instance")
    return InputError("unknown_name", f"{message} The detector does not know that word.", pointing_hint(text))


def _known(state: SceneState) -> str:
    names = [instance.name for instance in state.instances]
    if count := len(plan.walls if (plan := state.focused(0).plan) else ()):
        names.append(f"wall_1 to wall_{count}" if count > 1 else "wall_1")
    if count := len(state.frames):
        names.append(f"camera:f0 to camera:f{count - 1}" if count > 1 else "camera:f0")
    return f"The scene has {listed(names, most=80) or 'no names'}."


def pointing_hint(text: str) -> str:
    name = quote(re.sub(r"\W+", "_", text).strip("_") or "thing")
    return f"Find it with theo frames, then: theo segment --name {name} --box fN:x0%,y0%,x1%,y1%"


def _near(state: SceneState, text: str) -> str | None:
    words = {word for instance in state.instances for word in (instance.name, instance.label)}
    by_plain = {vocabulary.plain(word): word for word in sorted(words)}
    close = get_close_matches(vocabulary.plain(text), by_plain, n=1, cutoff=0.78)
    return by_plain[close[0]] if close else None


def _named(state: SceneState, text: str) -> Instance | None:
    wanted = vocabulary.plain(text)
    like = [instance for instance in state.instances if vocabulary.plain(instance.name) == wanted]
    return state.find(text) or (like[0] if len(like) == 1 else None)


def _is_label(state: SceneState, text: str) -> bool:
    return vocabulary.is_thing(text) or searches.is_exact(state, text)


def _searched(session: Session, text: str) -> str | None:
    """The kind under which the word has been looked for, by now. None if it cannot be, or is taken for a slip."""
    state = session.scene.state
    if not depth_frames(session.scene):
        return None
    frames = [number for number in state.key_frames if state.frames[number].depth]
    search = searches.planned(state, text, frames, choice.at_hand())
    if search and not search.frames:
        return search.kind
    if not vocabulary.class_of(text) and not searches.is_exact(state, text):
        if known := labelled(state, text):
            if not search or all(one.source in ("stated", "region") for one in known):
                return None
        elif _is_slip(state, text):
            return None
    from theodolite.toolkit.commands.segment import search_for

    return search_for(session, text)


def _is_slip(state: SceneState, text: str) -> bool:
    if not vocabulary.own_kind(text) or re.search(r"\d$", text):
        return True
    was_dropped = any(gone.name == text for gone in state.dropped)
    return was_dropped or (bool(_near(state, text)) and not vocabulary.is_thing(text))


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
