"""Puts together again the values that a shell has split, as in `--known 75 cm` or `--at “dining table”`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from theodolite import limits
from theodolite.errors import InputError
from theodolite.toolkit import grammar
from theodolite.toolkit.declare import Arg, Command
from theodolite.toolkit.wording import quote

_FLAG = re.compile(r"--?[a-zA-Z][^\s=]*(=.*)?|--", re.DOTALL)
_CLOSING = {"“": "”“", "„": "“”", "”": "”", "‘": "’‘", "«": "»"}  # a shell takes none of these for a quote
_UNFINISHED = re.compile(r"(?:[:=→]|->)$|:.*,$")
_CONTINUING = re.compile(r"[:=→%,@]|->|\|plane")
_DIAGONAL = re.compile("(north|south) (east|west)|(front|back) (left|right)")
_PLACES = ("bar", "floor", "house", "kitchen", "office", "side", "wall")  # so `--b wall clock` may well mean two
_MOST_WORDS, _MOST_QUOTED = 10, 200  # in one value


def regrouped(command: Command, words: Sequence[str]) -> list[str]:
    """The words that follow a command's name, with each value as one word."""
    limits.CHARACTERS.check(max(map(len, words), default=0), f"A value given to {command.name}")
    args = {arg.flag: arg for arg in command.args if arg.metavar and not arg.positional}
    counts, result = Counter[str](), list[str]()
    for flag, following in _sections(words):
        name, equals, first = flag.partition("=")
        values = following if flag == "--" else list(_unquoted([first] * bool(equals) + following))
        if not (arg := args.get(name)):
            counts[""] += 1
            limits.VALUES.check(counts[""], f"The number of flags given to {command.name}")
            result += [flag, *following] if equals else [flag] * bool(flag) + values
            continue
        if len(values) > 1:
            values = _grouped(command, arg, values)
        counts[name] += len(values) if arg.many else 1
        limits.VALUES.check(counts[name], f"{command.name} {name}")
        result += [f"{name}={values[0]}", *values[1:]] if equals else [name, *values]
    return result


def _sections(words: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each flag, with the words up to the next. The first has "" for its flag."""
    flag, following = "", list[str]()
    for word in words:
        if flag != "--" and _FLAG.fullmatch(word):
            yield flag, following
            flag, following = word, []
        else:
            following.append(word)
    yield flag, following


def _unquoted(words: list[str]) -> Iterator[str]:
    start = 0
    while start < len(words):
        closing = tuple(_CLOSING.get(words[start][:1], ""))
        ends = range(start + 1, min(len(words), start + _MOST_QUOTED) + 1) if closing else ()
        end = next((end for end in ends if words[end - 1][end == start + 1 :].endswith(closing)), 0)
        yield " ".join(words[start:end])[1:-1].strip() if end else words[start]
        start = end or start + 1


def _grouped(command: Command, arg: Arg, words: list[str]) -> list[str]:
    """The flag's values. After a flag that takes one, the rest are the command's own."""
    has_own = any(other.positional for other in command.args)
    if arg.parse in (str, grammar.prompt):
        values = words if has_own and arg.metavar != "NAME" else _names(words)
        if len(values) > 1 and not (arg.many or has_own):
            message = f"{command.name}: {arg.flag} takes one value and was given {len(values)}."
            hint = f"If they are one, quote it: {arg.flag} {quote(' '.join(words))}"
            raise InputError("bad_arguments", message, hint)
        return values
    if not (arg.many or has_own):
        return [" ".join(words)]
    if arg.many and all(_reads(arg, word) for word in words):
        return words
    # The most words that read as one value; but the fewest where a path may follow, which a reader might pass over.
    before_paths = any(other.positional and other.parse is str for other in command.args)
    values, start = list[str](), 0
    while start < len(words) and (arg.many or not values) and len(values) <= limits.VALUES.most:
        ends = range(min(len(words), start + _MOST_WORDS), start, -1)[:: -1 if before_paths else 1]
        end = next((end for end in ends if _reads(arg, " ".join(words[start:end]))), ends[0] if arg.many else start + 1)
        values.append(" ".join(words[start:end]))
        start = end
    return values + words[start:]


def _reads(arg: Arg, text: str) -> bool:
    try:
        arg.parse(text)
    except ValueError:
        return False
    return True


def _names(words: list[str]) -> list[str]:
    """Joins only what could not be two names: `f3: 41%, 62%`, `the sofa`, `dining table`, `north east`."""
    from theodolite.perception.segment.vocabulary import is_thing

    names, last = words[:1], words[0]
    for word in words[1:]:
        first, second = last.lower(), re.sub(r"(_\d+)?(@.*)?$", "", word.lower())
        if (
            first == "the"
            or _UNFINISHED.search(names[-1][-80:])
            or _CONTINUING.match(word)
            or _DIAGONAL.fullmatch(f"{first} {second}")
            or (is_thing(f"{first} {second}") and not is_thing(first) and first not in (*_PLACES, "a", "an"))
        ):
            names[-1] += f" {word}"
        else:
            names.append(word)
        last = word
    return names
