"""`segment`, recalled where the same words were looked for in an equal scene.

The models' results are cached too, but making objects of their masks takes seconds more.
"""

import hashlib
import json
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from theodolite.geometry import Array
from theodolite.perception.cache import remembered
from theodolite.perception.segment import choice, models
from theodolite.scene import manifest
from theodolite.stamp import source_stamp
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session

_CODE = source_stamp()
_SETTINGS = ("THEO_DETECTOR", "THEO_DEVICE", "THEO_SERVER", "THEO_WEIGHTS")


def segment(session: Session, **arguments: Any) -> Reading:
    reading: Reading | None = None

    def search() -> Reading:
        from theodolite.toolkit.commands.segment import segment

        return segment(session, **arguments)

    def first_time() -> list[Array]:
        nonlocal reading
        reading = search()
        return _packed(session, reading)

    if not arguments["prompt"] or not _is_repeatable():
        return search()
    scene = hashlib.sha256(_text(session)).hexdigest()
    key = ("segment", _CODE, scene, arguments, choice.at_hand().name, *map(os.environ.get, _SETTINGS))
    entry = remembered(key, first_time)
    return reading or _recalled(session, entry, search)


def _is_repeatable() -> bool:
    """Not with models that the key does not name: the user's Pi3-MOS, or any that a program put in place of ours."""
    ours = all(type(model).__module__.startswith("theodolite.") for model in models.chosen_models())
    return ours and not os.environ.get("THEO_PI3_MOS")


def _text(session: Session) -> bytes:
    return manifest.dumps(manifest.Manifest(session.scene.state))


def _packed(session: Session, reading: Reading) -> list[Array]:
    """What was said, the new state if there is one, and its new blobs."""
    state = _text(session) if session.scene.changed else b""
    blobs = {name: content for name, content in session.scene.blobs.pending.items() if name.encode() in state}
    said = [choice.at_hand().name, vars(reading), session.details, session.warnings, session.moments, list(blobs)]
    return [np.frombuffer(part, np.uint8) for part in (json.dumps(said).encode(), state, *blobs.values())]


def _recalled(session: Session, entry: list[Array], search: Callable[[], Reading]) -> Reading:
    said, state, *contents = (part.tobytes() for part in entry)
    detector, reading, details, warnings, moments, names = json.loads(said)
    choice.fetch_best(session.progress)  # a better detector may have come within reach
    if choice.at_hand().name != detector:
        return search()
    if state:
        session.scene.state = manifest.loads(state, session.scene.folder / "scene.json").state
    session.scene.blobs.pending |= dict(zip(names, contents, strict=True))
    session.details, session.warnings, session.moments = details, warnings, moments
    return Reading(**reading)
