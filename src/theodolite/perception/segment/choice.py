"""Which detector searches: the best that this machine has or can get, unless $THEO_DETECTOR names one."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from theodolite.errors import InputError
from theodolite.files import cache_folder, write_whole
from theodolite.perception import hub
from theodolite.perception.remote import served


class Option(NamedTuple):
    name: str  # in $THEO_DETECTOR and in stored scenes
    title: str
    repository: str
    any_word: bool


SAM3 = Option("sam3", "SAM 3", "facebook/sam3", True)
GROUNDING_DINO = Option("grounding-dino", "Grounding DINO", "IDEA-Research/grounding-dino-tiny", True)
DETR = Option("detr", "DETR", "facebook/detr-resnet-50", False)
BEST_FIRST = {option.name: option for option in (SAM3, GROUNDING_DINO, DETR)}


def is_better(option: Option, than: Option) -> bool:
    return list(BEST_FIRST).index(option.name) < list(BEST_FIRST).index(than.name)


def named() -> Option | None:
    name = os.environ.get("THEO_DETECTOR", "").strip().lower().replace("_", "-")
    if name not in ("", "auto", *BEST_FIRST):
        hint = f"Set THEO_DETECTOR to one of auto, {', '.join(BEST_FIRST)}."
        raise InputError("unknown_detector", f"There is no detector {name!r}.", hint)
    return BEST_FIRST.get(name)


def at_hand() -> Option:
    """The one that would search with no more downloads. Readouts ask this, so it needs no PyTorch and no hub."""
    return named() or _at_hand()


@served(heavy=False)
def _at_hand() -> Option:
    if option := named():
        return option
    if hub.find(SAM3.repository) and may_have_gpu() and not (cache_folder() / "no-gpu").exists():
        return SAM3
    return GROUNDING_DINO if hub.find(GROUNDING_DINO.repository) else DETR


def fetch_best(progress: Callable[[str], None]) -> dict[Option, str]:
    """Brings the best detector to hand. Gives the better ones that could not be had, each with the cause."""
    return _fetch(named(), progress)


@served(heavy=False)
def _fetch(asked: Option | None, progress: Callable[[str], None]) -> dict[Option, str]:
    if option := asked or named():
        try:
            hub.provide([option.repository] * option.any_word, progress)
        except hub.Missing as error:
            if option == SAM3:
                error.hint += " Or unset THEO_DETECTOR, to use Grounding DINO or DETR, which need no permission."
            raise
        return {}
    refused = {}
    for option in [SAM3] * _has_gpu() + [GROUNDING_DINO]:
        try:
            hub.provide([option.repository], progress)
            break
        except hub.Missing as error:
            refused[option] = error.cause
    return refused


def is_news(refused: Option) -> bool:
    """True the first time that it is asked of a detector, for this cache."""
    mark = cache_folder() / "refusals" / f"{refused.name}.told"
    if mark.exists():
        return False
    with suppress(OSError):
        write_whole(mark, b"")
    return True


def may_have_gpu() -> bool:
    """By the signs that can be read without loading PyTorch, which takes seconds."""
    if device := os.environ.get("THEO_DEVICE"):
        return not device.startswith("cpu")
    return sys.platform == "darwin" or any(map(shutil.which, ("nvidia-smi", "rocm-smi")))


def _has_gpu() -> bool:
    """A driver that PyTorch cannot use is noted, for `at_hand`."""
    if not may_have_gpu():
        return False
    from theodolite.perception.networks import device

    usable, note = device().type != "cpu", cache_folder() / "no-gpu"
    with suppress(OSError):
        note.unlink() if usable else write_whole(note, b"")
    return usable
