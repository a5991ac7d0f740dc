"""A scene's folder. Readers take no lock; a change becomes visible by one rename of `scene.json`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from theodolite.errors import InputError
from theodolite.files import PARTIAL, staged
from theodolite.scene import manifest
from theodolite.scene.blobs import NAME, Blobs
from theodolite.scene.journal import Journal
from theodolite.scene.manifest import Manifest
from theodolite.scene.state import SceneState

KEPT_REVISIONS = 20
_UNFINISHED = f".scene.json{PARTIAL}"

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
    try:
        result = work(draft)
    except InputError as error:  # others may have made so many changes that the draft's blobs have gone
        if error.code not in ("broken_scene", "nothing_to_undo") or load(folder).revision == draft.base.revision:
            raise
    else:
        if not draft.changed:
            record(draft, result)
            return result
    with FileLock(folder / "scene.lock"):
        latest = load(folder)
        if latest.revision != draft.base.revision:
            draft = Draft(folder, latest)
            result = work(draft)
        with _publishing(draft) if draft.changed else nullcontext():
            record(draft, result)
    return result


def load(folder: Path) -> Manifest:
    path = folder / "scene.json"
    if folder.exists() and not folder.is_dir():
        raise InputError("bad_scene", f"{folder} is a file, and a scene is a folder.", "Choose another --scene.")
    return manifest.load(path) if path.exists() else Manifest(SceneState())


@contextmanager
def _publishing(draft: Draft) -> Iterator[None]:
    """`scene.json` is staged first and renamed last, so its partial file tells that a writer was killed in between."""
    folder, revision = draft.folder, draft.base.revision + 1
    text = manifest.dumps(Manifest(draft.state.focused(0), revision, draft.previous))
    if any(folder.glob(_UNFINISHED)):
        _tidy(folder)
    try:
        with staged(folder / "scene.json", text, durable=True), staged(_history_path(folder, revision), text):
            draft.blobs.flush(set(NAME.findall(text.decode())))
            yield
    except BaseException:
        _tidy(folder)  # on a full disk, this gives the space back
        raise
    if draft.blobs.pending:
        _tidy(folder)
    else:
        with suppress(OSError):
            _history_path(folder, revision - KEPT_REVISIONS - 1).unlink()


def _tidy(folder: Path) -> None:
    """Removes all that neither the scene nor `undo` can reach. It needs the lock, and never fails a command."""
    with suppress(OSError):
        revision = load(folder).revision
        for path in folder.glob(f"history/{'[0-9]' * 6}.json"):
            if int(path.stem) < revision - KEPT_REVISIONS or int(path.stem) == revision + 1:
                path.unlink()
        texts = [path.read_bytes() for path in (*folder.glob("scene.json"), *folder.glob("history/*.json"))]
        Blobs(folder / "blobs").keep_only(set(NAME.findall(b"".join(texts).decode(errors="replace"))))
        for path in (*folder.glob(f"history/{PARTIAL}"), *folder.glob(_UNFINISHED)):
            path.unlink()


def _history_path(folder: Path, revision: int) -> Path:
    return folder / "history" / f"{revision:06d}.json"
