"""`export`: the scene as a file for other programs."""

import os
import pkgutil
import re
from pathlib import Path

from theodolite.errors import InputError
from theodolite.files import clear_abandoned, write_whole
from theodolite.toolkit import measuring
from theodolite.toolkit.box_file import GENERATOR
from theodolite.toolkit.exports.exhibit import exhibit
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import counted

_FORMATS = {".ply": ("models:ply", "+z"), ".glb": ("models:glb", "+y"), ".json": ("boxes:boxes", "+z")}  # writer, up
_OURS = re.compile(rb"generator\W+" + GENERATOR.encode())


def export(session: Session, file: str, frame: int | None) -> Reading:
    path = session.cwd / os.path.expanduser(file)
    if (ending := path.suffix.lower()) not in _FORMATS:
        message = f"The ending of {file!r} is not .ply, .glb or .json."
        raise InputError("unknown_format", message, "theo export room.glb")
    if path.exists() and not _replaceable(path):
        message = f"{path} is there already, and is not an earlier export."
        raise InputError("file_exists", message, "Choose another name, or remove it first.")
    shown, (writer, up) = exhibit(session, frame), _FORMATS[ending]
    content = pkgutil.resolve_name(f"theodolite.toolkit.exports.{writer}")(shown)
    clear_abandoned(path.resolve())
    write_whole(path.resolve(), content)

    held = shown.in_words(cloud=ending == ".glb")
    if ending == ".ply":
        held = counted(len(shown.points), "point") if len(shown.points) else "the boxes as a mesh"
    units = "in metres" if shown.metric else "in units of unknown length"
    upright = f"with {up} up" if measuring.has_up(shown.state) else "with up unknown"
    row = {"file": str(path), "format": ending[1:], "bytes": len(content)}
    return Reading(f"Wrote {path}: {held}, {units}, {upright}.", [row], details=shown.left_out())


def _replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as old:
        start = old.read(2**16)
    return not start or bool(_OURS.search(start))
