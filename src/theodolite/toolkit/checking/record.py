"""The part of the journal that belongs to the question being answered."""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from theodolite.errors import InputError
from theodolite.perception.segment import vocabulary
from theodolite.scene.journal import Entry, Journal
from theodolite.toolkit.calls import parse
from theodolite.toolkit.checking.question import Question
from theodolite.toolkit.reading import Row
from theodolite.toolkit.table import COMMANDS

_MEASURES = {"distance", "side", "depth", "size", "elevation", "count", "room", "order", "route", "motion", "compass"}
_CHANGE_ALL = {"recon", "import", "undo", "floor", "place-camera"}
_CHANGE_SOME = {"segment", "drop", "merge", "split", "rename"}
_MOST_ENTRIES = 500  # that are searched for the question; cited readings are found however old


@dataclass(frozen=True)
class Fact:
    """One row of a reading that still holds."""

    source: str  # the reading's id, or the call if it was made only for the check
    command: str
    row: Row
    about: dict[str, Any]
    cited: bool = False
    warned: bool = False

    @property
    def of(self) -> str:
        return str(self.row.get("of", "the room"))


@dataclass
class Record:
    question: Question | None = None
    answered: bool = False  # already, with nothing measured since: a further answer revises that one
    facts: list[Fact] = field(default_factory=list)  # newest reading first
    objected: list[str] = field(default_factory=list)  # the values, as typed
    observers: dict[str, str] = field(default_factory=dict)  # registered name -> where it stands, in words


def value_and_citations(value: list[str], from_: list[str]) -> tuple[str, list[str]]:
    """From the arguments of `answer`. In `--from r7 2.4`, the flag has taken the value for one more reading."""
    if not value:
        ids = list(takewhile(lambda word: re.fullmatch(r"\[?r\d[\dr\s,\[\]]*", word, re.IGNORECASE), from_))
        value, from_ = from_[len(ids) :], ids
    return " ".join(value), list(dict.fromkeys(re.findall(r"[^\s,\[\]]+", " ".join(from_).lower())))


def read_record(journal: Journal, cited: list[str]) -> Record:
    """Goes back to the `question`, or to an answer after which measuring began anew."""
    record, missing = Record(), set(cited)
    within, measured, all_changed = True, False, False
    changed: set[str] = set()
    for age, entry in enumerate(journal.newest_first()):
        command, reading = entry["call"][0], entry.get("reading")
        if age >= _MOST_ENTRIES and not missing:
            break
        within &= age < _MOST_ENTRIES and not (command == "answer" and reading and measured)
        if not reading:
            if within:
                old = parse(entry["call"], COMMANDS).arguments
                record.objected.append(value_and_citations(old["value"], old["from_"])[0])
            continue
        missing.discard(entry["id"])
        if command == "question" and within:
            record.question, within = Question.read(reading["about"]["text"]), False
        record.answered |= within and command == "answer"
        if command == "add-instance":
            name = reading["rows"][0]["of"]
            record.observers.setdefault(name, reading["conclusion"].partition(" is now ")[2])
            changed.add(_kind(name))
        if command in _MEASURES:
            measured = True
            # Of a thing that moved, the question may mean another moment than the reading's.
            bears = entry["id"] in cited or (within and "moments" not in reading["about"])
            if bears and not all_changed and not changed & _kinds_in(entry):
                _add(record.facts, entry, entry["id"] in cited)
        all_changed |= command in _CHANGE_ALL or any(word.startswith("--known") for word in entry["call"])
        changed |= _kinds_in(entry) if command in _CHANGE_SOME else set()
    if missing:
        hint = "Cite the id in brackets after a conclusion, as in --from r7, or leave --from out."
        raise InputError("unknown_reading", f"This scene has no reading {min(missing)!r}.", hint)
    return record


def _add(facts: list[Fact], entry: Entry, cited: bool) -> None:
    """A row that was measured again gives way to the newer one, which inherits the citation."""
    reading, newer = entry["reading"], len(facts)
    for row in reading["rows"]:
        fact = Fact(entry["id"], reading["command"], row, reading["about"], cited, bool(reading["warnings"]))
        again = [i for i in range(newer) if fact.command != "route" and _subject(facts[i]) == _subject(fact)]
        for i in again:
            facts[i] = replace(facts[i], cited=facts[i].cited or cited)
        facts += [fact] * (not again)


def _subject(fact: Fact) -> tuple[Any, ...]:
    return fact.command, fact.of, *(fact.about.get(key) for key in ("from", "observer", "relative_to"))


def _kinds_in(entry: Entry) -> set[str]:
    words = [*entry["call"][1:], *(str(row.get("of")) for row in entry["reading"]["rows"])]
    return {_kind(part) for word in words if not word.startswith("-") for part in word.split("->")}


def _kind(name: str) -> str:
    """The same for `sofa`, `couch_2`, `f3:sofa_1` and `sofa@f3`."""
    label = re.sub(r"^f\d+:|_\d+$|@.*", "", name)
    return vocabulary.class_of(label) or vocabulary.singular(label)
