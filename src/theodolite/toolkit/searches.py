"""What a word is searched for as, and the scene's record of which detector has looked for it where."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from theodolite.perception.segment import choice, vocabulary
from theodolite.perception.segment.choice import Option
from theodolite.scene.state import Instance, SceneState


class Search(NamedTuple):
    kind: str
    label: str  # for what it finds
    frames: frozenset[int]  # those that are still to be looked at


def planned(state: SceneState, text: str, frames: Iterable[int], detector: Option) -> Search | None:
    """None if the detector cannot know the word, and no other has looked for it."""
    word, wanted = vocabulary.singular(text), frozenset(frames)
    if kind := vocabulary.own_kind(text):
        left = wanted - _done(state, kind, detector)
        if detector.any_word or (is_exact(state, text) and not left):
            return Search(kind, word, left)
    if kind := vocabulary.class_of(text):
        return Search(kind, kind if vocabulary.broader_class(text) else word, wanted - _done(state, kind, detector))
    return None


def is_exact(state: SceneState, text: str) -> bool:
    """Whether this very word was looked for, and not the nearest of DETR's classes."""
    return _searcher(state, vocabulary.own_kind(text) or "").any_word


def recorded(state: SceneState, kind: str, frames: Iterable[int], detector: Option) -> SceneState:
    """A search that is shared between two detectors counts as the lesser one's."""
    looked = tuple(sorted({*_done(state, kind, detector), *frames}))
    by = state.searched_by | {kind: detector.name}
    return replace(state, searched=state.searched | {kind: looked}, searched_by=by)


def taken_over(state: SceneState, kind: str) -> SceneState:
    """Readies what DETR found for a detector of any word, to which a "table" is no longer a "dining table"."""
    old = vocabulary.class_of(kind)
    if not old or _searcher(state, old).any_word:
        return state

    def own(one: Instance) -> Instance:
        moves = one.source == "detector" and one.kind == old and vocabulary.own_kind(one.label) != old
        return replace(one, kind=vocabulary.own_kind(one.label)) if moves else one

    instances = tuple(map(own, state.instances))
    # What was dropped stays dropped under both words.
    dropped = tuple({(one.name, one.kind): one for gone in state.dropped for one in (gone, own(gone))}.values())
    if (instances, dropped) == (state.instances, state.dropped):
        return state
    searched = {other: frames for other, frames in state.searched.items() if other != old}
    return replace(state, instances=instances, dropped=dropped, searched=searched)


def _done(state: SceneState, kind: str, detector: Option) -> set[int]:
    """What a lesser detector looked at does not count."""
    return set() if choice.is_better(detector, _searcher(state, kind)) else set(state.searched.get(kind, ()))


def _searcher(state: SceneState, kind: str) -> Option:
    return choice.BEST_FIRST.get(state.searched_by.get(kind, ""), choice.DETR)
