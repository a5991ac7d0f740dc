"""A question's words, with each thing that the scene knows replaced by a mark such as `@0`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from theodolite.perception.segment import vocabulary
from theodolite.scene.state import SceneState
from theodolite.toolkit.lengths import METRES_PER_UNIT

Thing = frozenset[str]  # the names that a mention may stand for

_TOKEN = re.compile(r"camera:f\d+|\d+\.\d+|\w+|[?.,°]")
_LONGEST_NAME = 5  # words
_RESERVED = {"i", "me", "you", "observer", "floor", "room", "ceiling", "left", "right", "front", "back", "top", "a"}
# Words that any plain question may hold.
_COMMON = {*METRES_PER_UNIT} | set(
    """? . , a about answer approximately are can could do does estimate find following give here how in is it many me
    measure measured measuring my object objects of one please room roughly s scan scene tell the there these this unit
    units video what which you""".split()  # noqa: SIM905
)
# Words that ask for something other than what a reading holds: a sum, a part, an exception, a changed room.
_INDIRECT = re.compile(
    r"\b(?:not|n t|except|excluding|besides|incorrect|false|wrong|least|second|third|differences?|much|times|ratio|"
    r"sum|combined|together|both|average|half|twice|percent|remain\w*|fit|more|less|other|mirror image|reflection|"
    r"seat|arm|armrest|backrest|legs?|handle|drawer|lid|diagonal|perimeter|radius|diameter)\b"
    r"(?! (?:image|photo|picture|view|frame|figure))"
)
_CHANGED_ROOM = re.compile(
    r"\b(?:(?:is|are|was|were|been) (?:moved|pushed|pulled|rotated|turned|raised|lowered|swapped|removed|added|placed)"
    r"|(?:move|push|pull|rotate|turn|raise|lower|swap|remove|add|put|place|stack)(?:e?d)? (?:the |a |another )?@)"
)


class Mentions:
    def __init__(self, text: str, state: SceneState, others: Iterable[tuple[str, str]] = ()) -> None:
        """`others` pairs further words with the name that they stand for."""
        self._names: dict[str, set[str]] = defaultdict(set)
        self._classes: dict[str, set[str]] = defaultdict(set)
        own = [(word, instance.name) for instance in state.instances for word in (instance.name, instance.label)]
        for word, name in (*own, *others):
            self._names[vocabulary.singular(word)].add(name)
            self._classes[vocabulary.same_class(word) or ""].add(name)
        self.things: list[Thing] = []
        self.whole = self._marked(text)
        sentences = re.findall(r"(?:[^?.]|\.(?=\d))+[?.]?", self.whole)
        self.asking = " ".join(one.strip() for one in [s for s in sentences if s.endswith("?")] or sentences)

    def thing(self, text: str) -> Thing:
        """What the whole text names; empty if it is no name."""
        if (word := vocabulary.singular(text)) in _RESERVED:
            return frozenset()
        if re.fullmatch(r"camera:f\d+", word):
            return frozenset([word])
        kind = vocabulary.same_class(word)
        return frozenset(self._names.get(word) or (self._classes.get(kind, set()) if kind else ()))

    def things_in(self, marked: str) -> list[Thing]:
        """In order, each once."""
        return list(dict.fromkeys(self.things[int(number)] for number in re.findall(r"@(\d+)", marked)))

    def has(self, pattern: str) -> bool:
        return bool(re.search(rf"(?<!\w)(?:{pattern})(?!\w)", self.asking))

    def is_plain(self, words: str, marked: str | None = None) -> bool:
        """Whether the question holds nothing but things, common words and these."""
        known = _COMMON | set(words.split())
        return all(word in known or word[0] == "@" for word in (self.asking if marked is None else marked).split())

    @property
    def is_indirect(self) -> bool:
        return bool(_INDIRECT.search(self.asking) or _CHANGED_ROOM.search(self.whole))

    def _marked(self, text: str) -> str:
        tokens, words = _TOKEN.findall(text.lower().replace("(s)", "")), []
        at = 0
        while at < len(tokens):
            word, taken = tokens[at], 1
            for length in range(min(_LONGEST_NAME, len(tokens) - at) * (word not in ("the", "a", "an")), 0, -1):
                if thing := self.thing(" ".join(tokens[at : at + length])):
                    word, taken = f"@{len(self.things)}", length
                    self.things.append(thing)
                    break
            words.append(word)
            at += taken
        return " ".join(words)
