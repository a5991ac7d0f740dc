"""What a command's function works with, and running one call from start to finish."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from theodolite.errors import EvidenceError, InputError, TheoError
from theodolite.files import write_whole
from theodolite.scene.blobs import content_name
from theodolite.scene.store import Draft, transact
from theodolite.toolkit.calls import Call
from theodolite.toolkit.numbers import Ruler, finish_numbers
from theodolite.toolkit.reading import Reading

# Shows what is being done. It raises if the caller has gone, which abandons the command.
Progress = Callable[[str], None]


class Objection(EvidenceError):
    """The one failure that the journal records, so that it is made only once."""


@dataclass
class Session:
    scene: Draft
    cwd: Path
    progress: Progress
    details: list[str] = field(default_factory=list)  # what was done on the way, such as a search
    warnings: list[str] = field(default_factory=list)
    moment: int | None = None  # the frame that the call is made from
    moments: dict[str, str] = field(default_factory=dict)  # moving instance -> when it was taken, in words
    held: ExitStack = field(default_factory=ExitStack)  # until the command's function ends

    @property
    def ruler(self) -> Ruler:
        return Ruler(self.scene.state.scale)

    def require_scene(self) -> None:
        if not self.scene.base.revision:
            raise InputError("no_scene", f"There is no scene in {self.scene.folder} yet.", "theo recon INPUT")

    def save_picture(self, stem: str, png: bytes) -> str:
        path = self.scene.folder / "pictures" / f"{stem}-{content_name(png, 'png')[-12:]}"
        write_whole(path, png)
        return str(path)


def execute(call: Call, folder: Path, cwd: Path, progress: Progress = lambda _: None) -> Reading:
    """Runs the call on the scene in `folder`. If it raises, the scene is as it was."""
    function = call.command.load()

    def work(draft: Draft) -> Reading:
        view = call.arguments.get("view")
        session = Session(draft, cwd, progress, moment=view if isinstance(view, int) else None)
        if call.command.needs_scene:
            session.require_scene()
        try:
            with session.held:
                reading: Reading = function(session, **call.arguments)
        except Objection as objection:
            draft.journal.append({"time": time.time(), "call": call.argv, **objection.to_json()})
            raise
        reading.command = call.command.name
        finish_numbers(reading, draft.state.scale)
        if session.moments and not reading.images:
            reading.about["moments"] = session.moments
            reading.conclusion = " ".join([reading.conclusion, *session.moments.values()])
        reading.details += session.details
        reading.warnings = list(dict.fromkeys(reading.warnings + session.warnings))
        return reading

    def record(draft: Draft, reading: Reading) -> None:
        progress("")
        told = {name: value for name, value in reading.to_json().items() if name != "id"}
        reading.id = draft.journal.append({"time": time.time(), "call": call.argv, "reading": told})

    try:
        return transact(folder, work, record)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        message = f"{call.command.name} failed: {error.strerror or error}{where}."
        raise TheoError("system", message, "Check the disk's free space and the folder's permissions.") from error
