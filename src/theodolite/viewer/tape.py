"""A measurement between two names: the reading of `distance`, and where to draw it."""

from dataclasses import dataclass
from pathlib import Path

from theodolite.api import Scene
from theodolite.geometry import Array
from theodolite.scene import store
from theodolite.toolkit import measuring, names
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session


@dataclass(frozen=True, eq=False)
class Tape:
    argv: list[str]
    reading: Reading
    ends: tuple[Array, Array]  # the nearest points
    label: str  # the gap, as the reading says it


def looking_at(folder: Path) -> Session:
    """The scene as it is now. Nothing that is done to it is stored."""
    return Session(store.Draft(folder, store.load(folder)), folder, lambda _: None)


def measure(folder: Path, a: str, b: str) -> Tape:
    argv = ["distance", "--a", a, "--b", b]
    reading, session = Scene(folder).run(argv), looking_at(folder)
    start, end = names.one(session, a), names.one(session, b)
    label = session.ruler.say(measuring.gap(session.scene, start, end))
    return Tape(argv, reading, measuring.nearest_points(session.scene, start, end), label)
