"""Matches a capture's streams by frame number. They need not be equally long: recording may stop between two writes."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from theodolite.capture.files import listed, names_in
from theodolite.errors import InputError

IMAGE = r"\.(?:jpe?g|png|pgm)"


def numbered(names: Iterable[str], pattern: str) -> dict[int, str]:
    """The names that match, by the frame number that stands at the pattern's #."""
    form = re.compile(pattern.replace("#", r"(\d{1,18})"), re.IGNORECASE)
    return {int(match[1]): match[0] for match in map(form.fullmatch, sorted(names)) if match}


def numbered_files(folder: Path, pattern: str) -> dict[int, Path]:
    return {number: folder / name for number, name in numbered(names_in(folder), pattern).items()}


def whole_frames(source: Path, streams: Mapping[str, Collection[int]]) -> tuple[list[int], tuple[str, ...]]:
    """The numbers that every stream has, in order, and a note on the others."""
    present = {name: set(numbers) for name, numbers in streams.items()}
    whole, every = set.intersection(*present.values()), set.union(*present.values())
    counts = listed([f"{len(numbers)} with {name}" for name, numbers in present.items()])
    if not whole:
        message = f"No frame of {source} is whole: there are {counts}."
        raise InputError("no_frames", message, "Copy the capture from its source again.")
    note = f"Skipped {len(every) - len(whole)} of the {len(every)} frames as incomplete: there are {counts}."
    return sorted(whole), (note,) if whole != every else ()


def absent_note(absent: Sequence[str], count: int) -> list[str]:
    note = f"Skipped {len(absent)} of the {count} listed frames, whose images are absent: {listed(absent)}."
    return [note] if absent else []
