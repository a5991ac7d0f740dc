"""A scene's folder. Readers take no lock; a change becomes visible by one rename of `scene.json`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from theodolite.errors import InputError
from theodolite.files import staged
from theodolite.scene import manifest
from theodolite.scene.blobs import NAME, Blobs
from theodolite.scene.journal import Journal
from theodolite.scene.manifest import Manifest
from theodolite.scene.state import SceneState

KEPT_REVISIONS = 20

Result = TypeVar("Result")


class Draft:
    """One command's private copy of a scene. Assigning to `state` changes nothing on disk."""

    def __init__(self, folder: Path, base: Manifest) -> None:
        self.folder = folder
        self.base = base
        self.state = self._as_stored = base.state
        self.previous: int | None = base.revision
        self.blobs = Blobs(folder / "blobs")
        self.journal = Journal(folder)

    @property
    def changed(self) -> bool:
        return self.state is not self._as_stored

    def focus_on(self, group: int) -> None:
        """From now on the state's ground, scale, cloud and plan are this group's. That is no change to the scene."""
        changed, self.state = self.changed, self.state.focused(group)
        if not changed:
            self._as_stored = self.state

    def go_back(self) -> None:
        """Takes the state from before the last change. Numbers given out since then stay used."""
        path = _history_path(self.folder, self.base.previous or 0)
        if not self.base.previous or not path.exists():
            message = f"There is no earlier state to go back to; the last {KEPT_REVISIONS} changes are kept."
            raise InputError("nothing_to_undo", message, "theo list-instance")
        earlier = manifest.load(path)
        self.state = replace(earlier.state, last_number=earlier.state.last_number | self.state.last_number)
        self.previous = earlier.previous


def transact(folder: Path, work: Callable[[Draft], Result], record: Callable[[Draft, Result], None]) -> Result:
    """Runs `work` on a draft, then `record`, and stores the draft's state if it changed and neither failed.

    The slow part runs unlocked. If another writer got in meanwhile, `work` runs again on the newer state, under the
    lock, so no write is lost and none waits for ever.
    """
    draft = Draft(folder, load(folder))
    result = work(draft)
    if not draft.changed:
        record(draft, result)
        return result
    with FileLock(folder / "scene.lock"):
        latest = load(folder)
        if latest.revision != draft.base.revision:
            draft = Draft(folder, latest)
            result = work(draft)
        with _publishing(draft):
            record(draft, result)
    return result


def load(folder: Path) -> Manifest:
    path = folder / "scene.json"
    if folder.exists() and not folder.is_dir():
        raise InputError("bad_scene", f"{folder} is a file, and a scene is a folder.", "Choose another --scene.")
    if not path.exists():
        return Manifest(SceneState())
    stat = path.stat()
    return _parsed(path, stat.st_ino, stat.st_mtime_ns, stat.st_size)


@lru_cache(maxsize=16)
def _parsed(path: Path, *_version: int) -> Manifest:
    return manifest.load(path)


@contextmanager
def _publishing(draft: Draft) -> Iterator[None]:
    folder, revision = draft.folder, draft.base.revision + 1
    text = manifest.dumps(Manifest(draft.state.focused(0), revision, draft.previous))
    draft.blobs.flush(set(NAME.findall(text.decode())))
    with staged(_history_path(folder, revision), text), staged(folder / "scene.json", text, durable=True):
        yield
    _history_path(folder, revision - KEPT_REVISIONS - 1).unlink(missing_ok=True)
    if draft.blobs.pending:
        kept = [path.read_text() for path in (folder / "history").glob("*.json")]
        draft.blobs.keep_only(set(NAME.findall("".join(kept))))


def _history_path(folder: Path, revision: int) -> Path:
    return folder / "history" / f"{revision:06d}.json"
