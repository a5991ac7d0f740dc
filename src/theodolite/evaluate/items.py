"""A question with its pictures, and its key."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from theodolite.errors import InputError


@dataclass(frozen=True)
class Medium:
    """A photo, a video, a capture or a stored scene. Its name can give the answer away."""

    name: str  # as the benchmark has it, and so the same on every machine
    path: Path
    member: str | None = None  # if `path` is a zip file

    def read(self) -> bytes:
        return archive(self.path).read(self.member) if self.member else self.path.read_bytes()


@dataclass(frozen=True)
class Embedded:
    """The pictures in one cell of a Parquet file, which are read only if the question is chosen."""

    path: Path
    column: str
    row: int


@dataclass(frozen=True)
class Item:
    id: str
    question: str  # all that the agent is told
    media: tuple[Medium, ...] | Embedded
    key: str
    metric: str = "choice"  # of `metrics.METRICS`
    category: str = ""
    task: str = ""  # if given, categories are averaged into tasks, and the tasks into the score


def with_options(question: str, options: list[str] | None, lettered: bool = True) -> str:
    lines = options or []
    if not lettered:
        lines = [f"{chr(ord('A') + number)}. {option}" for number, option in enumerate(lines)]
    return "\n".join([question.strip(), *["Options:"] * bool(lines), *lines])


@lru_cache(maxsize=8)
def archive(path: Path) -> ZipFile:
    try:
        return ZipFile(path)
    except BadZipFile as error:
        raise InputError("bad_data", f"{path} is not a whole zip file.", "Download it again.") from error
