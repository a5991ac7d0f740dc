"""Looking up a name or a label among the instances that a scene has, and what to say when there is none."""

import re
from difflib import get_close_matches

from theodolite.errors import InputError
from theodolite.perception.segment import choice, vocabulary
from theodolite.scene.state import Instance, SceneState
from theodolite.toolkit import searches
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import listed, quote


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
    message = f"Nothing is called {text!r}. {known_names(state)}"
    if gone := next((instance for instance in state.dropped if instance.name == text), None):
        return InputError("unknown_name", f"{gone.name} was dropped. {known_names(state)}", "theo list-instance")
    is_word = any(frame.depth for frame in state.frames) and not re.search(r"\d$", text)
    findable = is_word and vocabulary.own_kind(text) and choice.at_hand().any_word
    search = f"theo segment --prompt {quote(text)}"
    if near := near_name(state, text):
        return InputError(
            "unknown_name", message, f"Did you mean {quote(near)}?" + f" If not: {search}" * bool(findable)
        )
    if findable or not is_word:
        return InputError("unknown_name", message, search if findable else "theo list-instance")
    return InputError("unknown_name", f"{message} The detector does not know that word.", pointing_hint(text))


def known_names(state: SceneState) -> str:
    names = [instance.name for instance in state.instances]
    if count := len(plan.walls if (plan := state.focused(0).plan) else ()):
        names.append(f"wall_1 to wall_{count}" if count > 1 else "wall_1")
    if count := len(state.frames):
        names.append(f"camera:f0 to camera:f{count - 1}" if count > 1 else "camera:f0")
    return f"The scene has {listed(names, most=80) or 'no names'}."


def pointing_hint(text: str) -> str:
    name = quote(re.sub(r"\W+", "_", text).strip("_") or "thing")
    return f"Find it with theo frames, then: theo segment --name {name} --box fN:x0%,y0%,x1%,y1%"


def near_name(state: SceneState, text: str) -> str | None:
    words = {word for instance in state.instances for word in (instance.name, instance.label)}
    by_plain = {vocabulary.plain(word): word for word in sorted(words)}
    close = get_close_matches(vocabulary.plain(text), by_plain, n=1, cutoff=0.78)
    return by_plain[close[0]] if close else None


def by_name(state: SceneState, text: str) -> Instance | None:
    wanted = vocabulary.plain(text)
    like = [instance for instance in state.instances if vocabulary.plain(instance.name) == wanted]
    return state.find(text) or (like[0] if len(like) == 1 else None)
